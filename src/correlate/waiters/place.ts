import { isKustomization, refKey } from "../../incident/ref.ts";
import { earliest, SECOND_MS } from "../../incident/time.ts";
import { incidentsHolding } from "../incidents/members.ts";
import { dependenciesOf } from "../roots/follow.ts";
import { type FluxObject, isWaiter } from "../store/object.ts";
import type { Store } from "../store/store.ts";
import { WAVE_MS } from "../store/timings.ts";
import { movedLately, noteMoves } from "./clocks.ts";
import { explainWaits } from "./explain.ts";
import { readGraph } from "./graph.ts";
import { possibleHolders, runners } from "./holders.ts";
import { openStuck } from "./long-waits.ts";
import { applyVerdicts } from "./membership.ts";
import { placeParents } from "./parents.ts";
import type { Due } from "./verdicts.ts";
import { inferredVerdict, runnerVerdict, statedVerdicts } from "./verdicts.ts";
import { reviseWaitRoots } from "./wait-incidents.ts";

/** A placement holds ingest up, so a large one is followed by a rest in proportion to its waiters and its holders. */
const REST_MS = { waiter: 0.5, holder: 200 };

/** The objects to look at. Those that are placed are needed when an incident has changed, and as links of a chain. */
function objectsInView(store: Store): FluxObject[] {
  const pending = store.objects.all(store.set("pending").keys());
  const lasts = pending.some((object) => isWaiter(object) && store.now - object.wait.since >= WAVE_MS);
  return store.state.placeAll || lasts ? [...new Set([...pending, ...store.objects.all(store.set("placed").keys())])] : pending;
}

function sortIntoSets(store: Store, objects: FluxObject[]): void {
  for (const object of objects) {
    const placed = object.wait !== undefined && incidentsHolding(store, object).length > 0;
    const pending = !placed && (object.wait !== undefined || movedLately(store, object));
    for (const [name, isIn] of [
      ["placed", placed],
      ["pending", pending],
    ] as const) {
      if (isIn) store.set(name).put(refKey(object.ref), 1);
      else store.set(name).delete(refKey(object.ref));
    }
  }
}

/** Works out who waits for which incident, and opens one for a wait that has lasted too long. */
export function placeWaiters(store: Store): void {
  const { state, now } = store;
  let nextAt: number | undefined;
  const due: Due = (at) => {
    if (at > now) nextAt = earliest(nextAt, at);
    return at <= now;
  };
  applyVerdicts(
    store,
    runners(store).map((runner) => [runner, runnerVerdict(store, runner, due)]),
  );
  const objects = objectsInView(store);
  state.placeAll = undefined;
  state.placeAt = undefined;

  const waiters = objects.filter(isWaiter);
  const { stated = [], unstated = [] } = Object.groupBy(waiters, (waiter) =>
    dependenciesOf(waiter).length > 0 ? "stated" : "unstated",
  );
  const graph = readGraph(store);
  const movedAt = noteMoves(store, graph, waiters, [...new Set([...objects, ...runners(store)])]);
  const linkable = waiters.filter(({ ref }) => isKustomization(ref));
  const holders = unstated.length > 0 ? possibleHolders(store, linkable) : [];
  const restMs = objects.length * REST_MS.waiter + holders.length * REST_MS.holder;
  state.restUntil = restMs > SECOND_MS ? now + Math.min(Math.ceil(restMs), WAVE_MS) : undefined;

  const explained = explainWaits(store, holders, linkable, graph);
  for (const waiter of stated) explained.delete(waiter);
  const inferred = new Map(
    [...explained].map(([waiter, explanation]) => [
      waiter,
      inferredVerdict(store, waiter, explanation, movedAt.get(waiter) ?? 0, due),
    ]),
  );
  applyVerdicts(store, inferred);
  applyVerdicts(store, statedVerdicts(store, stated));
  // A placed waiter whose verdict was put off has to be in view again.
  if ([...inferred].some(([waiter, verdict]) => !verdict && incidentsHolding(store, waiter).length > 0)) state.placeAll = true;

  const unexplained = waiters.filter((waiter) => incidentsHolding(store, waiter).length === 0);
  applyVerdicts(store, openStuck(store, unexplained, explained, due));
  reviseWaitRoots(store, waiters, due);
  sortIntoSets(store, objects);
  placeParents(store);
  store.wake("placeAt", nextAt && Math.max(nextAt, now + SECOND_MS));
}
