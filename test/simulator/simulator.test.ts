// A failing test names its run: `npm run simulate -- show SCENARIO DELIVERY SEED` tells what happened in it.
import { describe, expect, test } from "vitest";
import { Replayer } from "../../src/cli/diagnosing/replayer.ts";
import { sqlRows } from "../support/sqlite.ts";
import { policy } from "../support/timetable.ts";
import { inputOf, judge, stage } from "./simulate.ts";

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
];

const seeds = (count) => Array.from({ length: count }, (_, index) => index + 1);

describe.each(RUNS)("%s %s", (scenario, delivery, count) => {
  test.each(seeds(count))("%i", (seed) => {
    const staged = stage(scenario, delivery, seed);
    expect(staged.world.cluster.events.length).toBeGreaterThan(10);
    expect(judge(staged).breaches).toEqual([]);
  });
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
