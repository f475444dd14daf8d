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
  ["a guessed root that Flux confirms stays, and a further blocker notifies", "masked", "noisy", 300175],
  ["a second fault of one release notifies, though it has the same cause", "masked", "snapshots", 300241],
  ["a victim of an outage that was shown as waiting is no news when it times out", "masked", "snapshots", 167845],
  ["a wait that becomes a failure of the same Kustomization notifies", "overlapping", "clean", 370451],
  ["a failure that takes the place of a missing dependency notifies", "livedIn", "snapshots", 350569],
  ["a fix whose list of changes comes late is not told as a flake", "starved", "snapshots", 300199],
  ["a reset of the branch is a fix", "badCommit", "noisy", 350169],
  ["new values are the fix of a release whose owner is not known", "badCommit", "noisy", 370607],
  ["a child that a parent lists in the middle of a wave gets no incident", "overlapping", "snapshots", 300282],
  ["nor does one that the parent lists beside its other faults", "chronic", "noisy", 310159],
  ["a child's success counts though its parent's comes first", "badCommit", "noisy", 380694],
  ["an incident whose root has recovered lets go of a waiter that still waits", "overlapping", "noisy", 300480],
  ["a waiter that is let go gets time to move on", "livedIn", "noisy", 350195],
  ["a waiter that is left behind a mended cycle gets an incident of its own", "overlapping", "snapshots", 370187],
  ["a build that fails stays failed while its Kustomization waits", "chronic", "noisy", 330102],
  ["a wait keeps its incident beside a failure that is not believed", "overlapping", "noisy", 320357],
  ["an outage stays open behind another outage", "overlapping", "snapshots", 300656],
  ["a run that got through late does not show that the queue moves", "starved", "noisy", 300353],
  ["a standstill goes on while a waiter passes through the one free worker", "starved", "snapshots", 380246],
  ["a release that begins to wait during a standstill is told", "livedIn", "noisy", 350019],
  ["two runs that end in one second rule out no dependency", "livedIn", "clean", 360172],
  ["nothing is learned from waits whose end is never sent", "healthy", "no-heartbeat", 330154],
  ["a release's upgrade pays for a chart whose event comes after it", "routine", "noisy", 300492],
  ["a check that passed before a release's upgrade does not cover it", "livedIn", "noisy", 330010],
  ["a check that is dropped by another source's commit is no recovery", "unchecked", "noisy", 390068],
  ["a release that gets past one fault and meets another notifies", "masked", "noisy", 390243],
  ["a check that waits for a new chart joins the incident of the release that uses it", "badCommit", "noisy", 390968],
  ["a child that has only just moved on is no suspect", "livedIn", "noisy", 391005],
  ["a cycle is told though one of its members has failed before", "overlapping", "snapshots", 390592],
  ["an outage that is over ends for a victim that now waits", "overlapping", "noisy", 390482],
  ["a chain does not run through one that began to wait much later", "livedIn", "noisy", 400168],
  ["a silent parent still counts while a child of another source fails", "livedIn", "noisy", 400740],
  ["a reset is seen though the next commit is heard of first", "badCommit", "snapshots", 420063],
  ["a release whose chart has just recovered gets no incident", "overlapping", "noisy", 410172],
  ["a missing dependency outranks a child that a parent merely lists", "livedIn", "snapshots", 410134],
  ["queued waiters get no message before the standstill's", "starved", "snapshots", 410254],
])("%s", (_, scenario, delivery, seed) => {
  expect(judge(stage(scenario, delivery, seed)).breaches).toEqual([]);
});

test("a Kustomization that lets its interval go by may be checking a failing release, so a wait behind it gets no second message", () => {
  const { slack } = judge(stage("single", "noisy", 370470)).view.replayer;
  expect(slack.filter(({ method }) => method === "post")).toHaveLength(1);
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
