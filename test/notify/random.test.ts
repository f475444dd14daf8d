import fc from "fast-check";
import { expect, test } from "vitest";
import { profilesOf } from "../../src/destinations/destinations.ts";
import { iso } from "../../src/incident/time.ts";
import { Refusal } from "../../src/notify/destination.ts";
import { Notifier } from "../../src/notify/notifier.ts";
import { MapRows } from "../../src/rows/rows.ts";
import { TYPES } from "../destinations/servers.ts";
import * as f from "../support/flux.ts";
import { play, policy } from "../support/timetable.ts";

const [WEB] = play([["0:00", f.timesOut("web", "a", f.MINUTE, "Deployment/apps/web")]]).incidents;
const POLICY = policy({
  destinations: Object.fromEntries(TYPES.map((type) => [type, { type }])),
  routes: [{ minHeld: 5, channel: "C0BIG", continue: true }, { to: ["slack", ...TYPES] }],
});

const rooted = (name) => ({ root: { ...WEB.root, name }, blockers: [{ ...WEB.root, name }] });

/** What can happen to an open incident. */
const CHANGES = {
  resolves: (_, at) => ({ status: "resolved", recovery: "fixed", resolvedAt: at }),
  merges: () => ({ status: "merged" }),
  grows: ({ heldCount }) => ({ heldCount: heldCount + 5 }),
  isRevised: ({ root }) => rooted(`${root.name}-db`),
  isAcknowledged: (_, at) => ({ acknowledged: { by: "oncall", at } }),
};

/** The notifier with all seven destinations, which fail as they are told to. */
class Fleet {
  now = f.START;
  notifier = new Notifier({ rows: new MapRows(), settingsFor: () => POLICY, destinations: profilesOf(POLICY) });
  incidents = new Map();
  slackKeys = [];
  /** By destination and thread: whether it shows a fault. */
  on = new Map();

  change(place, changes) {
    const before = this.incidents.get(place);
    const incident = { ...before, ...changes, version: (before?.version ?? 0) + 1, updatedAt: iso(this.now) };
    this.incidents.set(place, incident);
    this.notifier.observe(incident, this.now);
  }

  #call(outbox, fault) {
    const { name, editsInPlace, finds, knowsKeys } = outbox.profile;
    const call = outbox.next(this.now);
    if (!call) return;
    const receipt = { channel: call.channel ?? "", ts: call.key };
    if (fault === "later" || fault === "unsure") return outbox.failed(call, new Refusal("away", fault), this.now);
    if (call.method === "find") return outbox.succeeded(call, this.slackKeys.includes(call.key) ? receipt : undefined, this.now);
    if (finds && call.method !== "update") this.slackKeys.push(call.key);
    const shows = editsInPlace ? call.incidents.some(({ status }) => status === "open") : call.firing;
    if (!editsInPlace || call.method !== "reply") this.on.set(`${name} ${call.threadId}`, shows);
    if (fault === "answer lost" && (finds || knowsKeys)) outbox.failed(call, new Refusal("no_answer", "unsure"), this.now);
    else outbox.succeeded(call, receipt, this.now);
  }

  wait(ms, faults = []) {
    const [end, { outboxes }] = [this.now + ms, this.notifier];
    for (const left = [...faults]; this.now < end; ) {
      for (const outbox of outboxes) if (outbox.wakeAt() <= this.now) this.#call(outbox, left.pop());
      this.now = Math.max(this.now, Math.min(end, ...outboxes.map((outbox) => outbox.wakeAt() ?? end)));
    }
  }

  get destinationsOn() {
    return new Set([...this.on].filter(([, shows]) => shows).map(([key]) => key.split(" ")[0]));
  }
}

const step = fc.record({
  cluster: fc.constantFrom("one", "two", "three"),
  name: fc.constantFrom(..."aaabbcdefg"),
  change: fc.constantFrom(...Object.keys(CHANGES)),
  waitMs: fc.constantFrom(0, f.SECOND, 40 * f.SECOND, 5 * f.MINUTE),
  faults: fc.array(fc.constantFrom("none", "later", "unsure", "answer lost")),
});

test("whatever happens and whichever calls fail, what is open is told, every alert ends, and Slack gets nothing twice", () => {
  const holds = (steps) => {
    const fleet = new Fleet();
    for (const [index, { cluster, name, change, waitMs, faults }] of steps.entries()) {
      const [place, at] = [`${cluster} ${name}`, iso(fleet.now)];
      const before = fleet.incidents.get(place);
      const opened = { status: "open", openedAt: at, resolvedAt: null, recovery: null, acknowledged: undefined, heldCount: 1 };
      if (before?.status === "open") fleet.change(place, CHANGES[change](before, at));
      else if (before?.status === "resolved") fleet.change(place, { ...opened, episodeCount: before.episodeCount + 1 });
      else fleet.change(place, { ...WEB, ...rooted(name), ...opened, id: `i${index}`, cluster });
      fleet.wait(waitMs, faults);
    }
    fleet.wait(f.HOUR);
    const open = [...fleet.incidents].filter(([, { status }]) => status === "open");
    if (open.length > 0) expect(fleet.destinationsOn.size).toBe(7);
    for (const [place, incident] of open) fleet.change(place, CHANGES.resolves(incident, iso(fleet.now)));
    fleet.wait(6 * f.HOUR);
    expect([...fleet.destinationsOn]).toEqual([]);
    expect(fleet.slackKeys).toEqual([...new Set(fleet.slackKeys)]);
    expect(fleet.notifier.outboxes.flatMap(({ threads }) => threads.tables.tracked.keys())).toEqual([]);
  };
  fc.assert(fc.property(fc.array(step, { minLength: 20, maxLength: 30 }), holds), { seed: 1, numRuns: 25 });
});
