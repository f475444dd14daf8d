// Holdup's answers are held against a simulated cluster's truth. A failing test names its scenario, delivery and seed.
import { describe, expect, test } from "vitest";
import { Replayer } from "../../src/cli/diagnosing/replayer.ts";
import { Engine } from "../../src/correlate/engine.ts";
import { MapRows } from "../../src/rows/rows.ts";
import { DELIVERIES } from "../simulator/deliveries.ts";
import { SCENARIOS } from "../simulator/scenarios.ts";
import { arrivalsOf, inputOf } from "../simulator/simulate.ts";
import { World } from "../simulator/world.ts";
import { SECOND } from "../support/flux.ts";
import { policy } from "../support/timetable.ts";
import { CommitTruth } from "./truth.ts";

/** The truth is looked at once a second, and is sure of an apply only after two more. */
const EARLY_MS = 4 * SECOND;

/** A minute, after an event that is 15 s late. */
const LATE_MS = 75 * SECOND;

/** A scenario, a delivery, and its seeds. */
const RUNS = [
  ["healthy", "noisy", [1, 2]],
  ["single", "noisy", [1, 2, 3, 4]],
  ["single", "snapshots", [1]],
  ["together", "noisy", [4]],
  ["overlapping", "noisy", [3, 5]],
];

describe.each(RUNS)("%s %s", (scenario, delivery, seeds) => {
  test.each(seeds)("no commit is live early or late: seed %i", (seed) => {
    const world = new World(seed, { snapshots: DELIVERIES[delivery].snapshots });
    // In half of the clusters, every third Kustomization does not wait for what it applies.
    for (const [index, { spec }] of world.cluster.kustomizations.entries())
      if (seed % 2 === 0 && index % 3 === 2) spec.wait = false;
    const { commits } = new CommitTruth(world.cluster);
    SCENARIOS[scenario](world);

    const rows = new MapRows();
    const replayer = new Replayer(policy(), { rows });
    const ask = (commit, at, isLive) => ({
      at,
      act() {
        const reader = new Engine({ rows, cluster: "prod", settings: policy() }).commits(at);
        const status = reader.find(commit.revision.split(":")[1])?.status;
        expect(status === "live", `${commit.revision} is ${status} at ${new Date(at).toISOString()}`).toBe(isLive);
      },
    });
    const steps = [
      ...arrivalsOf(world, delivery).map(({ line, at }) => ({ at, act: () => replayer.take(inputOf(line), at) })),
      ...commits.flatMap((commit) => [ask(commit, commit.takenAt - EARLY_MS, false), ask(commit, commit.wellAt + LATE_MS, true)]),
    ];
    expect(commits.length).toBeGreaterThan(0);
    expect(commits.filter(({ wellAt }) => !wellAt)).toHaveLength(0);
    for (const { at, act } of steps.sort((a, b) => a.at - b.at)) {
      replayer.advance(at);
      act();
    }
  });
});
