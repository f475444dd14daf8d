// SEEDS=2000 runs it for longer, and SEED=17 runs one seed. A failing test has its seed in its name.
import { describe, expect, test } from "vitest";
import { Replayer } from "../../src/cli/replayer.ts";
import { refKey } from "../../src/incident/ref.ts";
import { disturbed } from "../support/random.ts";
import { sqlRows } from "../support/sqlite.ts";
import { held, policy } from "../support/timetable.ts";
import { quietScenario, scenario } from "./scenario.ts";

const seeds = process.env.SEED
  ? [Number(process.env.SEED)]
  : Array.from({ length: Number(process.env.SEEDS ?? 40) }, (_, index) => index + 1);

/** The replayer makes a new engine for every step, so each step is also a restart. */
function run(arrivals, { rows, afterEach } = {}) {
  const replayer = new Replayer(policy(), { rows });
  for (const { event, at } of arrivals) {
    replayer.take({ type: "event", event }, at);
    const roots = [...replayer.incidents.values()].filter(({ status }) => status === "open").map(({ root }) => refKey(root));
    if (new Set(roots).size < roots.length) expect.fail(`Two open incidents have one root: ${roots}`);
    afterEach?.(replayer, event, at);
  }
  return replayer.finish();
}

describe.each(seeds)("seed %i", (seed) => {
  test("a healthy cluster gets no post", () => {
    const { events, random } = scenario(seed, 0);
    expect(events.length).toBeGreaterThan(10);
    expect(run(disturbed(events, random, { drop: 0.02 })).slack).toEqual([]);
  });

  test.each([1, 2])("%i faults get one post each, with the right root, and hold only what they can", (count) => {
    const { events, faults, random } = scenario(seed, count);
    const { incidents, slack } = run(disturbed(events, random));
    const posted = incidents.filter(({ posted }) => posted);
    expect(posted.map(({ root }) => refKey(root)).sort()).toEqual(faults.map(({ root }) => root).sort());
    for (const { root, mayHold, name } of faults) {
      const incident = posted.find((each) => refKey(each.root) === root);
      expect(mayHold).toEqual(expect.arrayContaining(held(incident)));
      // A parent may have passed its check just before its children began to wait.
      const mustHold = mayHold.filter(
        (each) => each !== "parent" || events.some((event) => event.severity === "error" && event.involvedObject.name === each),
      );
      if (count === 1 && name) expect(held(incident)).toEqual(expect.arrayContaining(mustHold));
      if (name) expect(incident.recovery).toBe("fixed");
      expect(slack.filter((sent) => sent.method !== "update" && sent.incidents.includes(incident.id)).length).toBeLessThanOrEqual(
        3,
      );
    }
  });

  test.each([
    ["errors only", (event) => event.severity === "error"],
    ["no heartbeats", (event) => event.reason !== "ReconciliationSucceeded"],
  ])("with %s, faults still get one post each, with the right root", (_, sent) => {
    const { events, faults, random } = scenario(seed, 1 + (seed % 2));
    const posted = run(disturbed(events.filter(sent), random)).incidents.filter(({ posted }) => posted);
    expect(posted.map(({ root }) => refKey(root)).sort()).toEqual(faults.map(({ root }) => root).sort());
  });

  test.each(["flake", "missing dependency"])("quiet faults get one post: a %s", (fault) => {
    const { events, name, mayHold, random } = quietScenario(seed, fault);
    const { incidents, slack } = run(disturbed(events, random));
    const posted = incidents.filter(({ posted }) => posted);
    const expected =
      fault === "flake"
        ? { root: { kind: "Deployment", name }, recovery: "self-healed" }
        : { cause: "dependency-not-ready", status: "resolved" };
    expect(posted).toMatchObject([expected]);
    expect(mayHold).toEqual(expect.arrayContaining([posted[0].root.name, ...held(posted[0])]));
    expect(slack.filter(({ method }) => method !== "update").length).toBeLessThanOrEqual(3);
  });

  test("everything resolves once all has recovered, though events are lost", () => {
    const { events, random } = scenario(seed, 2);
    const { incidents } = run(disturbed(events, random, { drop: 0.05 }));
    expect(incidents.filter(({ status }) => status === "open").map(({ root }) => refKey(root))).toEqual([]);
  });

  test("the Map store and the SQL store agree, and a repeat changes nothing", () => {
    const { events, random } = scenario(seed, 2);
    const arrivals = disturbed(events, random, { drop: 0.05 });
    const { rows, dump } = sqlRows();
    const repeat = (replayer, event, at) => {
      if (event.severity !== "error" && !random.chance(0.1)) return;
      const before = dump();
      replayer.take({ type: "event", event }, at);
      expect(dump()).toBe(before);
    };
    expect(run(arrivals, { rows, afterEach: repeat })).toEqual(run(arrivals));
  });
});
