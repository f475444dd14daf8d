import type { Blocker } from "../../flux/fault.ts";
import { isApplier, isRelease } from "../../flux/kinds.ts";
import { refKey, sameRef, toRef } from "../../incident/ref.ts";
import { incidentsHolding } from "../incidents/members.ts";
import type { End, IncidentState } from "../store/incident.ts";
import type { FluxObject } from "../store/object.ts";
import type { Store } from "../store/store.ts";
import type { Standing } from "../store/trouble.ts";
import type { Walk } from "./follow.ts";

/** Whether an incident is about something else than the object itself. */
export function isForeign(incident: IncidentState | undefined, { ref }: FluxObject): boolean {
  return !sameRef(incident?.finding.reporter?.ref, ref);
}

/** An object that fails only on waiters is held by whatever holds them. Gives a guess only where a placement found that nothing can. */
export function throughWaiters(walk: Walk, object: FluxObject, { behind }: Standing): End | undefined {
  const holders = new Set(walk.waiters.flatMap((waiter) => incidentsHolding(walk.store, waiter)));
  const ids = [...holders].filter((incident) => isForeign(incident, object)).map(({ id }) => id);
  for (const id of ids.length === 0 && behind?.id ? [behind.id] : ids) walk.joins.push({ id, guess: true, inferred: true });
  return ids.length === 0 ? behind?.end : undefined;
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
