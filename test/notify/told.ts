import { profilesOf } from "../../src/destinations/destinations.ts";
import { plainText } from "../../src/destinations/text.ts";
import { Notifier } from "../../src/notify/notifier.ts";
import { MapRows } from "../../src/rows/rows.ts";
import * as f from "../support/flux.ts";
import { play, policy } from "../support/timetable.ts";

const [BUILD] = play([["0:00", f.buildFails("apps", "a")]]).incidents;
const [WEB] = play([["0:00", f.timesOut("web", "a", f.MINUTE, "Deployment/apps/web")]]).incidents;

export const deployment = (name) => ({ kind: "Deployment", namespace: "apps", name });

class CountedRows extends MapRows {
  buckets = new Set();
  reads = 0;

  get(bucket, key) {
    this.reads++;
    return super.get(bucket, key);
  }

  put(bucket, key, value) {
    this.buckets.add(bucket);
    super.put(bucket, key, value);
  }

  get size() {
    return [...this.buckets].reduce((sum, bucket) => sum + this.list(bucket).length, 0);
  }
}

/** The notifier alone, told of incidents by the test. Every call succeeds. */
export class Told {
  rows = new CountedRows();
  now = f.START;
  sent = [];
  #notifier;
  #incidents = new Map();

  constructor(settings?) {
    const all = policy(settings);
    this.#notifier = new Notifier({ rows: this.rows, settingsFor: () => all, destinations: profilesOf(all) });
  }

  observe(incident) {
    this.#incidents.set(incident.id, incident);
    this.#notifier.observe(incident, this.now);
    return incident;
  }

  open(id, { cluster = "prod", name = "apps", ...evidence } = {}) {
    const at = new Date(this.now).toISOString();
    const root = { ...BUILD.root, name };
    const episodes = [{ ...BUILD.episodes[0], startedAt: at }];
    return this.observe({
      ...BUILD,
      id,
      cluster,
      root,
      blockers: [root],
      episodes,
      openedAt: at,
      updatedAt: at,
      evidence: { ...BUILD.evidence, ...evidence },
    });
  }

  /** An incident about a Deployment, with any fields laid over it. */
  fails(id, { name = "web", evidence, ...fields } = {}) {
    const [at, root] = [new Date(this.now).toISOString(), deployment(name)];
    const times = { openedAt: at, updatedAt: at, episodes: [{ ...WEB.episodes[0], startedAt: at }] };
    return this.observe({ ...WEB, id, root, blockers: [root], ...times, ...fields, evidence: { ...WEB.evidence, ...evidence } });
  }

  /** A later state of an incident, from the one that was last observed. */
  change(id, { evidence, ...fields }) {
    const before = this.#incidents.get(id);
    const updatedAt = new Date(this.now).toISOString();
    return this.observe({
      ...before,
      version: before.version + 1,
      updatedAt,
      ...fields,
      evidence: { ...before.evidence, ...evidence },
    });
  }

  reopen(id, fields = {}) {
    const { episodeCount } = this.#incidents.get(id);
    const openedAt = new Date(this.now).toISOString();
    this.change(id, { status: "open", resolvedAt: null, recovery: null, openedAt, episodeCount: episodeCount + 1, ...fields });
  }

  silence(match, ms) {
    const [startsAt, endsAt] = [this.now, this.now + ms].map((time) => new Date(time).toISOString());
    this.#notifier.storedSilences.put(endsAt, { ...match, id: endsAt, author: "oncall", reason: "a move", startsAt, endsAt });
    this.#notifier.reconsider(this.now);
  }

  /** The posts and replies that a destination has had since this was last asked. */
  notified(to = "slack") {
    const calls = this.sent.filter((call) => call.to === to && call.method !== "update" && !call.seen);
    return calls.map((call) => Object.assign(call, { seen: true }));
  }

  end(incident) {
    const at = new Date(this.now).toISOString();
    this.observe({
      ...this.#incidents.get(incident.id),
      version: this.#incidents.get(incident.id).version + 1,
      status: "resolved",
      recovery: "fixed",
      resolvedAt: at,
      updatedAt: at,
    });
  }

  wait(ms) {
    const [end, { outboxes }] = [this.now + ms, this.#notifier];
    for (;;) {
      this.now = Math.max(this.now, Math.min(end, ...outboxes.map((outbox) => outbox.wakeAt() ?? end)));
      if (this.now === end) break;
      for (const outbox of outboxes) {
        const call = outbox.next(this.now);
        if (!call) continue;
        this.sent.push({
          ...call,
          to: outbox.profile.name,
          text: `${call.content.headline}\n${plainText(call.content)}`,
          minutes: (this.now - f.START) / f.MINUTE,
          hours: Math.floor((this.now - f.START) / f.HOUR),
          ids: call.incidents.map(({ id }) => id).sort(),
        });
        outbox.succeeded(call, undefined, this.now);
      }
    }
    this.#notifier.tidy(this.now);
  }

  for(reason) {
    return this.sent.filter((call) => call.reason === reason);
  }
}
