// A failing test names its run: `npm run simulate -- show SCENARIO DELIVERY SEED` tells what happened in it.
import { describe, expect, test } from "vitest";
import { Replayer } from "../../src/cli/diagnosing/replayer.ts";
import { heartbeat, MINUTE, passes, SECOND } from "../support/flux.ts";
import { sqlRows } from "../support/sqlite.ts";
import { policy } from "../support/timetable.ts";
import { arrivalsOf, inputOf, judge, stage } from "./simulate.ts";
import { World } from "./world.ts";

/** A scenario, a delivery, and how many seeds. */
const RUNS = [
  ["healthy", "noisy", 4],
  ["healthy", "lossy", 2],
  ["single", "noisy", 10],
  ["single", "no-heartbeat", 4],
  ["single", "errors-only", 4],
  ["single", "snapshots", 2],
  ["together", "noisy", 6],
  ["chronic", "noisy", 4],
  ["overlapping", "noisy", 3],
  ["overlapping", "snapshots", 1],
  ["routine", "noisy", 2],
  ["routine", "snapshots", 1],
  ["badCommit", "noisy", 8],
  ["badCommit", "snapshots", 2],
  ["masked", "noisy", 8],
  ["masked", "snapshots", 2],
  ["unchecked", "noisy", 2],
  ["starved", "noisy", 2],
  ["starved", "snapshots", 1],
  ["livedIn", "noisy", 2],
];

const seeds = (count) => Array.from({ length: count }, (_, index) => index + 1);

describe.each(RUNS)("%s %s", (scenario, delivery, count) => {
  test.each(seeds(count))("%i", (seed) => {
    const staged = stage(scenario, delivery, seed);
    expect(staged.world.cluster.events.length).toBeGreaterThan(10);
    expect(judge(staged).breaches).toEqual([]);
  });
});

describe("the invariants catch a Holdup that has been lied to", () => {
  const broken = (rewrite) => {
    const world = new World(1, { each: () => ({ type: "plain", timeoutMs: 2 * MINUTE }) });
    world.pass(10);
    const fault = world.break(["crash"]);
    world.pass(40);
    world.repair(fault);
    world.pass(20);
    const arrivals = arrivalsOf(world, "clean").map(({ line, at }) => ({ line: rewrite(line, at, fault), at }));
    return judge({ world, delivery: "clean", arrivals }).breaches.map(({ invariant }) => invariant);
  };
  const reworded = (line, { severity, reason, message }) => ({ ...line, severity, reason, message });

  test("with the truth, none breaks", () => {
    expect(broken((line) => line)).toEqual([]);
  });

  test("when every error is sent as a success", () => {
    const isBad = ({ severity, reason }) => severity === "error" || reason === "DependencyNotReady";
    const names = broken((line) => (isBad(line) ? reworded(line, heartbeat("any", "a")) : line));
    expect(names).toContain("no commit is live while something that it changed is broken");
  });

  test("when all that follows the fault is sent as something that it does not know", () => {
    const unknown = { severity: "info", reason: "Noted", message: "Nothing of interest" };
    const names = broken((line, at, { startedAt }) => (at >= startedAt - SECOND ? reworded(line, unknown) : line));
    expect(names).toContain("every new fault notifies");
  });

  test("when a check is said to pass after its first error", () => {
    const lie = (line) => reworded(line, passes("any", "a"));
    const names = broken((line, at, { errors }) => (line.severity === "error" && at > errors[0].at ? lie(line) : line));
    expect(names).toContain("nothing broken is shown recovered");
  });
});

test("a wait behind a release's missing values joins their incident, beside a chronic fault", () => {
  expect(judge(stage("chronic", "noisy", 122)).breaches).toEqual([]);
});

test.each([
  ["an ended incident keeps a waiter that later gets an incident of its own", "overlapping", "noisy", 626102],
  ["a standstill goes on when the one free worker is taken by another long check", "starved", "snapshots", 626217],
  ["waiters that are only queued get no message beside the standstill's", "starved", "snapshots", 626250],
  ["an incident merges where its root went, not into another that its parent fails on", "chronic", "snapshots", 167764],
])("%s", (_, scenario, delivery, seed) => {
  expect(judge(stage(scenario, delivery, seed)).breaches).toEqual([]);
});

test.each(seeds(3))("the Map store and the SQL store agree, and a repeat changes nothing: together lossy %i", (seed) => {
  const { arrivals, world } = stage("together", "lossy", seed);
  const { rows, dump } = sqlRows();
  const [once, twice] = [new Replayer(policy()), new Replayer(policy(), { rows })];
  for (const { line, at } of arrivals) {
    once.take(inputOf(line), at);
    twice.take(inputOf(line), at);
    if (line.severity !== "error" && !world.random.chance(0.1)) continue;
    const before = dump();
    twice.take(inputOf(line), at);
    expect(dump()).toBe(before);
  }
  expect(twice.finish()).toEqual(once.finish());
});
