import type { ControllerName } from "../../flux/controllers.ts";
import { isRelease } from "../../flux/kinds.ts";
import { isKustomization, isKustomizationKey, refKey } from "../../incident/ref.ts";
import { earliest } from "../../incident/time.ts";
import { nextCommitAt, unspokenSince } from "../commits/origins.ts";
import { fluxController } from "../store/controllers.ts";
import type { FluxObject } from "../store/object.ts";
import { notReadySince } from "../store/object.ts";
import type { Store } from "../store/store.ts";
import { BURST_MS, SLOW_RUN_MS } from "../store/timings.ts";
import type { Failure } from "../store/trouble.ts";
import { allowanceFor } from "../waiters/long-waits.ts";

// What is due to run in a controller and has not, and what may hold its workers.

/** What holds a controller's workers, and what is due to run, each with the time since which it has been. */
export interface Backlog {
  name: ControllerName;
  holders: FluxObject[];
  standing: Map<FluxObject, number>;
  /** When the controller last began or ended a run. */
  movedAt: number;
  /** The holders are enough to take every worker. */
  isFull: boolean;
}

/** One that has timed out tries again without a word, and then holds a worker for as long again. */
function inChecks(store: Store): FluxObject[] {
  const isLong = ({ fault }: Failure): boolean =>
    Boolean(fault.timedOut) && (fault.durationMs ?? 0) > store.settings.stuckAfter + BURST_MS;
  const keys = new Set([...store.set("running").keys(), ...store.set("failing").keys()]);
  return store.objects
    .all([...keys].filter(isKustomizationKey))
    .filter(({ run, wait, failure, sight }) => !sight?.suspended && (run || (!wait && failure && isLong(failure))));
}

export function isActive({ deletedAt, sight }: FluxObject): boolean {
  return !deletedAt && !sight?.suspended;
}

/** When its latest good run became due. The first at a revision has been since the oldest commit that it took. */
function lastRunDueAt(store: Store, { ok, firstRun, progress: { sources, applied } = {} }: FluxObject): number {
  const isFirst = ok?.runAt === firstRun?.from && applied?.after;
  return (isFirst && nextCommitAt(store, sources, [applied.after])) || (ok?.runAt ?? 0);
}

/** `silent`: the cluster has said nothing for so long that missed intervals count, whatever holds the workers. */
export function kustomizeQueue(store: Store, silent: boolean): Backlog | undefined {
  const name = "kustomize-controller";
  const { ref, workers } = fluxController(store, name);
  const holders = inChecks(store);
  if (holders.length < workers && !store.state.unanswered && !store.state.standstill) return undefined;
  const all = store.objects.scan().filter((object) => isKustomization(object.ref) && isActive(object));
  const held = new Set(holders.map(({ ref }) => refKey(ref)));
  const others = all.filter(({ ref }) => !held.has(refKey(ref)));
  const lastOf = (objects: FluxObject[]): number =>
    objects.reduce((last, { lastAt = 0, run }) => Math.max(last, lastAt, run?.since ?? 0), 0);
  const allRun = holders.every(({ run }) => run);
  // A run that ended after the last of them began had a worker of its own.
  const isFull = holders.length >= workers && (!allRun || lastOf(others) <= lastOf(holders) + SLOW_RUN_MS);
  const movedAt = lastOf(all);
  // The queue is served in order. One that was due well before another that has run is suspended or gone, unless that run
  // was all that got through in a standstill.
  const servedAt = others.reduce((last, object) => Math.max(last, lastRunDueAt(store, object)), 0) - store.settings.stuckAfter;
  const { since = servedAt, resolvedAt = 0 } = store.incidents.get(store.roots.get(refKey(ref)))?.episode ?? {};
  const servedUntil = isFull ? Math.min(servedAt, resolvedAt > servedAt ? since : servedAt) : movedAt;
  const byInterval = isFull && (allRun || silent) && store.state.sendsHeartbeats;
  const standing = others.flatMap((object): [FluxObject, number][] => {
    const { ok, intervalMs } = object;
    const nextRunAt = byInterval && ok && intervalMs && !notReadySince(object) ? ok.at + intervalMs : undefined;
    const dueAt = earliest(unspokenSince(store, object), nextRunAt);
    return dueAt !== undefined && dueAt >= servedUntil ? [[object, dueAt]] : [];
  });
  return { name, holders, standing: new Map(standing), movedAt, isFull };
}

/** A release says nothing when it begins or is queued, so only snapshots show this. */
export function helmQueue(store: Store): Backlog | undefined {
  const name = "helm-controller";
  if (!store.hasSnapshots) return undefined;
  const all = store.objects.scan().filter((object) => isRelease(object.ref) && isActive(object));
  const holders = all.filter(({ run }) => run);
  const standing = all.flatMap((object): [FluxObject, number][] =>
    object.sight?.unobservedSince && !notReadySince(object) ? [[object, object.sight.unobservedSince]] : [],
  );
  const movedAt = all.reduce((last, { lastAt = 0, run }) => Math.max(last, lastAt, run?.since ?? 0), 0);
  const isFull = holders.length >= fluxController(store, name).workers;
  return { name, holders, standing: new Map(isFull ? standing : []), movedAt, isFull };
}

/** When the queue will have stood still for too long. One object that says nothing may only be suspended, unless the workers are taken. */
export function stuckAt(store: Store, { holders, standing, movedAt, isFull }: Backlog): number | undefined {
  if (standing.size < (isFull ? 1 : 2)) return undefined;
  const firstDueAt = [...standing.values()].reduce((first, at) => Math.min(first, at));
  const allowedUntil = earliest(...holders.map((holder) => (holder.run ? holder.run.since + allowanceFor(store, holder) : 0)));
  // A check whose timeout is as long as `stuckAfter` gets a moment to say that it has ended.
  return Math.max(Math.max(firstDueAt, movedAt) + store.settings.stuckAfter + BURST_MS, isFull ? (allowedUntil ?? 0) : 0);
}
