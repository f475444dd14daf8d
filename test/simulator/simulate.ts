import { Replayer } from "../../src/cli/diagnosing/replayer.ts";
import { Store } from "../../src/correlate/store/store.ts";
import { projectSnapshot } from "../../src/flux/snapshot.ts";
import { MapRows } from "../../src/rows/rows.ts";
import { policy } from "../support/timetable.ts";
import { DELIVERIES } from "./deliveries.ts";
import { INVARIANTS } from "./invariants/index.ts";
import { SCENARIOS } from "./scenarios.ts";
import { View } from "./view.ts";
import { World } from "./world.ts";

/** What a world sends, in order of arrival: the `line` of a recording, and the time `at` which Holdup gets it. */
export function arrivalsOf(world, delivery) {
  const events = DELIVERIES[delivery].deliver(world.cluster.events, world.random).map(({ event, at }) => ({ line: event, at }));
  const snapshots = world.snapshots.map((line) => ({ line, at: Date.parse(line.observedAt) + 1000 }));
  return [...events, ...snapshots].sort((a, b) => a.at - b.at);
}

export function stage(scenario, delivery, seed) {
  const { shape, play } = SCENARIOS[scenario];
  const world = new World(seed, { ...shape, snapshots: DELIVERIES[delivery].snapshots });
  play(world);
  return { world, delivery, arrivals: arrivalsOf(world, delivery) };
}

export const inputOf = (line) =>
  line.items ? { type: "snapshot", snapshot: projectSnapshot(line) } : { type: "event", event: line };

/** Plays the arrivals to Holdup, and calls `look` at each minute with a view of it beside the truth. Gives the last view. */
export function watch({ world, delivery, arrivals }, look) {
  const options = { rows: new MapRows(), cluster: "prod", settings: policy() };
  const replayer = new Replayer(options.settings, options);
  const view = new View(world, replayer, DELIVERIES[delivery], (now) => new Store(options, now));
  let next = 0;
  for (const minute of world.minutes) {
    for (; arrivals[next]?.at <= minute.at; next++) replayer.take(inputOf(arrivals[next].line), arrivals[next].at);
    replayer.advance(minute.at);
    view.moveTo(minute);
    look(view);
  }
  return view;
}

/** Gives the first moment of each breach of an invariant. */
export function judge(staged, names = Object.keys(INVARIANTS)) {
  const breaches = new Map();
  const chosen = names.filter((name) => INVARIANTS[name].applies?.(DELIVERIES[staged.delivery]) ?? true);
  const look = (view) => {
    for (const name of chosen) {
      const { check, graceMinutes = 0, atEnd } = INVARIANTS[name];
      if (atEnd && !view.isAtEnd) continue;
      for (const text of view.lasting(name, [...check(view)], graceMinutes))
        if (!breaches.has(text)) breaches.set(text, { invariant: name, at: new Date(view.now).toISOString(), text });
    }
  };
  const view = watch(staged, look);
  return { breaches: [...breaches.values()], view };
}
