import { findHazards } from "../../advice/check.ts";
import { type Policy, policyFor } from "../../config.ts";
import { Engine, type Outlook } from "../../correlate/engine.ts";
import { profilesOf } from "../../destinations/destinations.ts";
import { buildDigest, type Digest } from "../../digest/digest.ts";
import { type Input, inputTime } from "../../flux/recording.ts";
import type { Snapshot } from "../../flux/snapshot.ts";
import type { Commit } from "../../incident/commit.ts";
import { leadingHazards, worstHazard } from "../../incident/hazard.ts";
import { type Incident, summarize } from "../../incident/incident.ts";
import { Problem } from "../../incident/problem.ts";
import { DAY_MS, EARLIEST_TIME, earliest, MINUTE_MS, SECOND_MS } from "../../incident/time.ts";
import type { Entry } from "../../incident/timeline.ts";
import { Notifier } from "../../notify/notifier.ts";
import { SLACK } from "../../notify/settings.ts";
import { MapRows, type Rows } from "../../rows/rows.ts";
import { type SentElsewhere, type SentToSlack, sentElsewhere, sentToSlack } from "./replayed-messages.ts";

const RUN_ON_MS = 10 * MINUTE_MS;

export interface Replayed {
  incidents: Incident[];
  slack: SentToSlack[];
  /** What the policy's other destinations would get. */
  elsewhere: SentElsewhere[];
  digest: Digest;
  commits: Commit[];
}

/** The engine and the decisions on whom to tell, joined as the two Durable Objects join them, on a clock that inputs move. */
export class Replayer {
  readonly incidents = new Map<string, Incident>();
  readonly timelines = new Map<string, Map<string, Entry>>();
  readonly slack: SentToSlack[] = [];
  readonly elsewhere: SentElsewhere[] = [];
  readonly #cluster: string;
  readonly #rows: Rows;
  readonly #notifier: Notifier;
  #policy: Policy;
  #startedAt: number | undefined;
  #snapshot: Snapshot | undefined;
  #now = 0;
  #tickAt: number | undefined;
  #publishAt: number | undefined;
  #notifyAt: number | undefined;
  #tidyAt = 0;

  constructor(policy: Policy, { cluster = "prod", rows = new MapRows() }: { cluster?: string; rows?: Rows } = {}) {
    this.#cluster = cluster;
    this.#policy = policyFor(policy, cluster);
    this.#rows = rows;
    this.#notifier = new Notifier({ rows: new MapRows(), settingsFor: () => this.#policy, destinations: profilesOf(policy) });
  }

  /** A new one each time, as after an eviction. */
  get #engine(): Engine {
    return new Engine({ rows: this.#rows, cluster: this.#cluster, settings: this.#policy });
  }

  #expect({ wakeAt, changed }: Outlook): void {
    this.#tickAt = wakeAt;
    this.#publishAt = changed ? (this.#publishAt ?? this.#now + SECOND_MS) : undefined;
  }

  #publish(): void {
    const changes = this.#engine.changes(this.#now);
    for (const { incident, entries } of changes) {
      this.incidents.set(incident.id, incident);
      this.#note([incident.id], entries);
      this.#notifier.observe(incident, this.#now);
    }
    const outlook = this.#engine.markDelivered(changes, this.#now);
    this.#expect(outlook);
    this.#notifyAt = this.#now;
  }

  #note(ids: string[], entries: Entry[]): void {
    for (const id of ids) {
      const timeline = this.timelines.get(id) ?? new Map<string, Entry>();
      this.timelines.set(id, timeline);
      for (const entry of entries) timeline.set(entry.key, entry);
    }
  }

  #notify(): void {
    const now = this.#now;
    const { outboxes } = this.#notifier;
    if (now >= this.#tidyAt) {
      this.#notifier.tidy(now);
      this.#tidyAt = now + DAY_MS;
    }
    for (const outbox of outboxes) {
      for (let call = outbox.next(now); call && call.method !== "find"; call = outbox.next(now)) {
        if (outbox.profile.name === SLACK) this.slack.push(sentToSlack(call, now));
        else this.elsewhere.push(sentElsewhere(outbox.profile, call, now));
        const delivery = outbox.succeeded(call, undefined, now);
        if (delivery) this.#note(delivery.incidents, [delivery.entry]);
      }
    }
    this.#notifyAt = earliest(...outboxes.map((outbox) => outbox.wakeAt()));
  }

  /** Does all that comes due up to a time. */
  advance(to: number): void {
    for (let at = this.#dueAt(); at !== undefined && at <= to; at = this.#dueAt()) {
      this.#now = Math.max(this.#now, at);
      if (at === this.#tickAt) this.#expect(this.#engine.tick(this.#now));
      else if (at === this.#publishAt) this.#publish();
      else this.#notify();
    }
    this.#now = Math.max(this.#now, to);
  }

  #dueAt(): number | undefined {
    return earliest(this.#tickAt, this.#publishAt, this.#notifyAt);
  }

  /** Takes an input at its own time, or now if that has passed. */
  take(input: Input, at: number = inputTime(input)): void {
    this.#startedAt ??= at;
    this.advance(at);
    try {
      this.#expect(this.#engine.ingest(input, this.#now));
      if (input.type === "snapshot") this.#snapshot = input.snapshot;
    } catch (error) {
      // The service refuses a snapshot that is older than the last, and goes on.
      if (!(error instanceof Problem && error.status === 409)) throw error;
    }
  }

  /** Lets the clock run on. The end of a recording is not a silent cluster. */
  finish(): Replayed {
    this.#policy = { ...this.#policy, silentAfter: Number.MAX_SAFE_INTEGER / 2 };
    this.advance(this.#now + RUN_ON_MS);
    const posted = new Set([...this.slack, ...this.elsewhere].flatMap(({ incidents }) => incidents));
    const incidents = [...this.incidents.values()].map((incident) => ({ ...incident, posted: posted.has(incident.id) }));
    const starts = [
      this.#startedAt ?? 0,
      ...incidents.flatMap(({ startedAt, openedAt }) => [startedAt, openedAt].map(Date.parse)),
    ];
    const from = starts.reduce((first, at) => (at >= EARLIEST_TIME ? Math.min(first, at) : first), this.#now);
    const period = { from, to: this.#now };
    const commits = this.#engine.commits(this.#now);
    const digest = buildDigest(incidents.map(summarize), {
      week: null,
      period,
      previous: { from, to: from },
      now: this.#now,
      commits: commits.summaries("all").flatMap(([, each]) => each),
      hazard: this.#snapshot && worstHazard([[this.#cluster, leadingHazards(findHazards(this.#snapshot))]]),
    });
    return { incidents, slack: this.slack, elsewhere: this.elsewhere, digest, commits: commits.list().items };
  }
}
