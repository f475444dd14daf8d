import type { Blocker } from "../../flux/fault.ts";
import { isApplier, isRelease } from "../../flux/kinds.ts";
import { refKey, sameRef, toRef } from "../../incident/ref.ts";
import type { End } from "../store/incident.ts";
import type { FluxObject, Waiter } from "../store/object.ts";
import type { Store } from "../store/store.ts";
import { HELD_UP_MS, WAVE_PAUSE_MS } from "../store/timings.ts";
import { type Standing, stillSince } from "../store/trouble.ts";
import { explainWaits } from "../waiters/explain.ts";
import { guessAt, type Join, type Walk } from "../waiters/follow.ts";
import { readGraph } from "../waiters/graph.ts";
import { possibleHolders } from "../waiters/holders.ts";

/** An object that fails only on waiters is held by whatever holds them. Gives a guess only where nothing can. */
export function throughWaiters(walk: Walk, object: FluxObject, failure: Standing, fresh: boolean): End | undefined {
  const { store, waiters } = walk;
  const foreign = (id: string | undefined): boolean => !sameRef(store.incidents.get(id)?.finding.reporter?.ref, object.ref);
  const holders = [...new Set(waiters.flatMap(({ heldBy }) => heldBy ?? []))].filter((id) => foreign(id) && store.ifOpen(id));
  const join = (id: string): Join => ({ id, guess: true, inferred: true });
  walk.joins.push(...holders.map(join));
  // Waiters that have just been let go are on their way. Those that still wait are placed by the next placement.
  const letGoAt = ({ heldBy = [], wait }: FluxObject): number =>
    Math.max(
      ...store.incidents.all(heldBy).map(({ episode }) => episode.releasedAt ?? 0),
      wait && stillSince(wait) - wait.since >= HELD_UP_MS ? stillSince(wait) : 0,
    );
  const unwinding = waiters.some((waiter) => letGoAt(waiter) >= failure.lastAt - HELD_UP_MS);
  if (holders.length > 0 || unwinding || !(fresh || store.errorsOnly)) return undefined;

  const listed = waiters.map((waiter) =>
    waiter.wait ? waiter : { ...waiter, wait: { since: failure.since, last: { at: failure.since, version: 0 } } },
  ) as Waiter[];
  const oldest = listed.reduce((first, waiter) => (waiter.wait.since < first.wait.since ? waiter : first));
  const others = possibleHolders(store, listed).filter(({ incident, runner }) => foreign(incident?.id) && runner !== object);
  const pool = explainWaits(store, others, listed, readGraph(store)).get(oldest)?.pool ?? [];
  const only = pool.length === 1 ? pool[0] : undefined;
  if (only?.incident) walk.joins.push(join(only.incident.id));
  if (pool.some(({ incident }) => incident)) return undefined;
  // A check that ran out in the middle of a commit's wave is a failure only if the next one leads nowhere too.
  const inWave = failure.lastAt - oldest.wait.since < WAVE_PAUSE_MS && !store.errorsOnly;
  if (inWave && (failure.timeouts < 2 || object.failsIn?.some(({ guess }) => !guess))) return undefined;
  return only?.suspect ?? guessAt(oldest.ref, [oldest.ref], "dependency-not-ready", "unknown");
}

/** With errors alone, a waiter is an object that is not ready and has sent nothing. */
export function silentWaiters(store: Store, object: FluxObject, blockers: Blocker[]): FluxObject[] {
  if (!store.errorsOnly) return [];
  // A release may wait for one that fails. If it does not, its own error will come and part them.
  const unplaced = !object.failsIn?.length || store.set("fails-on-waiters").get(refKey(object.ref));
  const releaseFails =
    unplaced &&
    blockers.some(isRelease) &&
    store.openIncidents().some(({ finding }) => finding.reporter && isRelease(finding.reporter.ref));
  const mayWait = (blocker: Blocker): boolean =>
    blocker.status !== "Failed" && Boolean(isApplier(blocker) || (isRelease(blocker) && releaseFails));
  return blockers.every(mayWait) ? blockers.map((ref) => ({ ref: toRef(ref), knownAt: 0 })) : [];
}
