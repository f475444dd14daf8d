import { Replayer } from "../../src/cli/diagnosing/replayer.ts";
import { MapRows } from "../../src/rows/rows.ts";
import { HOUR } from "../support/flux.ts";
import { processorMs } from "../support/processor.ts";
import { policy } from "../support/timetable.ts";
import { BASIC_FAULTS, isLeaf, LOUD } from "./faults/basic.ts";
import { arrivalsOf, inputOf } from "./simulate.ts";
import { World } from "./world.ts";

// These two would leave the cluster with no apps.
const KINDS = Object.keys(BASIC_FAULTS).filter((kind) => kind !== "pruned" && kind !== "deletedByHand");

/** Rows that know how many they are, and how large. */
export class MeasuredRows extends MapRows {
  sizes = new Map();

  put(bucket, key, value) {
    this.sizes.set(`${bucket} ${key}`, value.length);
    super.put(bucket, key, value);
  }

  delete(bucket, key) {
    this.sizes.delete(`${bucket} ${key}`);
    super.delete(bucket, key);
  }

  get bytes() {
    return [...this.sizes.values()].reduce((sum, size) => sum + size, 0);
  }
}

/** Deletes by hand what the last days' faults added, so that the cluster keeps its size, and forgets the truth about them. */
function tidy(world) {
  const { cluster } = world;
  const isOver = ({ repairedAt, feltAt }) => repairedAt && feltAt < cluster.now - 2 * HOUR;
  // A newcomer that a later fault has struck is left for another day.
  const isBusy = ({ kind, victims }) =>
    kind === "newcomer" && world.faults.some((fault) => !isOver(fault) && fault.victims.includes(victims[0]));
  const { over = [], rest = [] } = Object.groupBy(world.faults, (fault) => (isOver(fault) && !isBusy(fault) ? "over" : "rest"));
  world.faults = rest;
  for (const { kind, victims } of over) if (kind === "releaseWaits" || kind === "newcomer") cluster.remove(victims[0]);
  world.minutes = [];
  cluster.events = [];
  for (const source of cluster.sources.values()) source.commits = [];
}

/**
 * A cluster of one size, with one app broken for good, a dozen commits and a few faults a day. Yields each day's number of
 * `events`, the `ms` that Holdup took for them, and the engine's `rows`.
 */
export function* longLife(days, { delivery, apps }) {
  const world = new World(1, { apps, sources: 2 });
  const rows = new MeasuredRows();
  const replayer = new Replayer(policy(), { rows });
  world.break(LOUD, isLeaf);
  world.bot(30, 210);
  world.trouble({ gap: [120, 600], length: [20, 180], kinds: [...KINDS, "preview", "preview", "preview"] });
  for (let day = 0; day < days; day++) {
    world.pass(24 * 60);
    const arrivals = arrivalsOf(world, delivery);
    const start = processorMs();
    for (const { line, at } of arrivals) replayer.take(inputOf(line), at);
    yield { events: arrivals.length, ms: processorMs() - start, rows, replayer };
    tidy(world);
  }
}
