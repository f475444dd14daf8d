import { isRelease } from "../../flux/kinds.ts";
import { isKustomization, type Ref, refKey, sameRef } from "../../incident/ref.ts";
import { earliest, SECOND_MS } from "../../incident/time.ts";
import { incidentsHolding, membersOf, setUndecided, touchIncidents } from "../incidents/members.ts";
import { moveOn } from "../incidents/moving-on.ts";
import { record, wasChanged } from "../incidents/verdict.ts";
import { dependenciesOf } from "../roots/follow.ts";
import type { IncidentState } from "../store/incident.ts";
import type { FluxObject } from "../store/object.ts";
import type { Store } from "../store/store.ts";
import { BURST_MS, HELD_UP_MS, REPEAT_MS, SLOW_RUN_MS, WAVE_MS } from "../store/timings.ts";
import type { Order, Wait } from "../store/trouble.ts";
import { restartClock } from "../store/trouble.ts";
import { compareOrder } from "./order.ts";
import { noteUnready } from "./runs.ts";

const MAX_CHANGED = 200;

function noteWaitNews(store: Store, placeAt: number): void {
  store.wake("placeAt", Math.max(placeAt, store.now + SECOND_MS));
  store.wake("expireAt", store.now + 2 * REPEAT_MS);
}

/** A Kustomization has moved on. The next placement starts the clocks of those that may have waited for it. */
export function noteMove(store: Store, object: FluxObject, at: number): void {
  store.set("pending").put(refKey(object.ref), 1);
  noteWaitNews(store, at + WAVE_MS);
}

/** Says whether the event shows that the wait really goes on, and is not one whose end was lost. */
function noteRepeat(store: Store, wait: Wait, at: number, revision: string | undefined): boolean {
  const isNewer = wait.revision !== revision;
  if (isNewer) wait.laterRevisions = Math.min(2, (wait.laterRevisions ?? 0) + 1);
  if (at - wait.since < Math.min(WAVE_MS, store.settings.stuckAfter) || (isNewer && !store.seesProgress)) return false;
  // At a newer revision it may be just that commit's wave, so it takes a third event or the wave's end to believe it.
  const repeats = !isNewer || wait.laterRevisions === 2;
  wait.confirmedAt = earliest(wait.confirmedAt, store.now + (repeats ? BURST_MS : HELD_UP_MS));
  wait.repeated ||= repeats || undefined;
  return repeats;
}

export function startWait(
  store: Store,
  object: FluxObject,
  order: Order,
  revision: string | undefined,
  on: Ref | undefined,
): void {
  const key = refKey(object.ref);
  if (object.run && compareOrder(order, object.run.last) <= 0) return;
  const before = object.wait;
  if (before && compareOrder(order, before.last) <= 0) return;
  // Flux repeats a wait, and one repeat may be lost.
  const recent = before !== undefined && order.at - before.last.at < 2 * REPEAT_MS + WAVE_MS;
  // After a long gap the end of the old wait was lost, unless an incident accounts for it. Without heartbeats every end is.
  const continues = store.seesProgress
    ? recent || (before && object.heldBy)
    : recent && (before.repeated || before.revision === revision);
  noteUnready(object, order.at, revision);
  if (before && !continues) dropWait(store, object, order.at);
  object.wait ??= { since: order.at, last: order, firstRevision: revision };
  const { wait } = object;
  const repeats = continues && noteRepeat(store, wait, order.at, revision);
  if (on && wait.on && !sameRef(on, wait.on)) restartClock(wait, store.find(wait.on)?.ok?.at ?? 0);
  // A run that a new revision cancelled goes on after a short wait. One that keeps waiting is over.
  if (repeats) dropRun(store, object);
  Object.assign(wait, { last: order, revision, on: on ?? wait.on });
  // One that an incident still holds through a Kustomization needs no new look. Any other may by now be stuck, or wrongly placed.
  const settled = incidentsHolding(store, object).some(
    ({ episode }) => !episode.releasedAt && (episode.blocking || !isKustomization(object.ref)),
  );
  if (continues && !settled) {
    store.set("pending").put(key, 1);
    store.wake("placeAt", store.now + (repeats ? BURST_MS : WAVE_MS));
  }
  if (continues) return;
  // A wave begins, and will overwrite what the last one showed.
  if (isKustomization(object.ref)) store.wake("learnAt", store.now + SECOND_MS);
  store.set("pending").put(key, 1);
  noteWaitNews(store, dependenciesOf(object).length > 0 && store.set("open").keys(1).length > 0 ? order.at : order.at + WAVE_MS);
}

/** The incidents that hold an object and are about nothing but a long wait. */
function waitIncidentsOf(store: Store, { heldBy = [] }: FluxObject): IncidentState[] {
  return store.incidents.all(heldBy).filter(({ finding }) => finding.kind === "wait");
}

function dropWait(store: Store, object: FluxObject, at: number, seen = true): void {
  if (!object.wait) return;
  const key = refKey(object.ref);
  const { since, firstRevision: revision } = object.wait;
  for (const incident of waitIncidentsOf(store, object)) {
    // A wait with no visible cause that ends soon after a Kustomization was created was probably a wait for that one.
    const { createdAt = 0 } = store.state;
    const supplied = seen && createdAt > since + BURST_MS && at - createdAt <= store.settings.stuckAfter;
    if (supplied || wasChanged(store, object, { since, revision })) record(incident, "changed");
  }
  setUndecided(store, object, []);
  object.wait = undefined;
  store.set("placed").delete(key);
  // One that has moved on stays in view, for those that may have waited for it.
  if (!seen || !isKustomization(object.ref)) store.set("pending").delete(key);
  if (!object.run) moveOn(store, object, at, seen);
}

function dropRun(store: Store, object: FluxObject): void {
  if (object.run && isRelease(object.ref)) touchIncidents(store, object);
  if (object.run) store.set("running").delete(refKey(object.ref));
  object.run = undefined;
}

/** An input shows that the object is past its dependencies. A wait that began after that input goes on. */
export function endWait(store: Store, object: FluxObject, order: Order): void {
  const { wait } = object;
  if (!wait || order.at < wait.since) return;
  if (compareOrder(order, wait.last) < 0) {
    const { last, revision, on, among } = wait;
    object.wait = { since: last.at, last, revision, firstRevision: revision, on, among };
    return;
  }
  dropWait(store, object, order.at);
  if (isKustomization(object.ref) && !object.failure) noteMove(store, object, order.at);
}

/** The object is at work on a revision, and has changed these objects. */
export function startRun(store: Store, object: FluxObject, order: Order, revision: string | undefined, changed: Ref[]): void {
  const blockedSince = Math.min(object.wait?.since ?? order.at, order.at);
  noteUnready(object, order.at, revision);
  endWait(store, object, order);
  object.run ??= { since: order.at, blockedSince, last: order, revision, changed: [] };
  const { run } = object;
  run.last = compareOrder(order, run.last) > 0 ? order : run.last;
  run.changed = [...new Map([...run.changed, ...changed].map((ref) => [refKey(ref), ref])).values()].slice(0, MAX_CHANGED);
  // A failing release that is at work again is neither rolled back nor given up.
  if (isRelease(object.ref)) touchIncidents(store, object);
  if (!isKustomization(object.ref)) return;
  store.set("running").put(refKey(object.ref), 1);
  store.wake("standstillAt", store.now + store.settings.stuckAfter);
  noteWaitNews(store, order.at + SLOW_RUN_MS);
}

/** The object has reached an outcome, good or bad. A run or a wait that began after it goes on. */
export function finishRun(store: Store, object: FluxObject, order: Order): void {
  const { run } = object;
  if (run && compareOrder(order, run.last) < 0) return;
  dropRun(store, object);
  endWait(store, object, order);
  if (run && !object.wait) moveOn(store, object, order.at);
}

/** Ends a wait and a run whose end was never seen, which is no recovery. */
export function abandon(store: Store, object: FluxObject, at: number): void {
  if (object.deletedAt) for (const incident of waitIncidentsOf(store, object)) record(incident, "member-deleted");
  dropRun(store, object);
  dropWait(store, object, at, false);
  moveOn(store, object, at, false);
}

/** A release has succeeded. Its owner's run has made progress, and the releases that waited for it go on without a word. */
export function noteReleaseDone(store: Store, { ref, owner }: FluxObject, at: number): void {
  const run = store.find(owner)?.run;
  if (run) run.movedAt = Math.max(run.movedAt ?? at, at);
  const incident = store.ifOpen(store.roots.get(refKey(ref)));
  // An incident whose health check waited for this release says that it has succeeded.
  if (incident) store.touch(incident);
  if (incident?.finding.kind !== "wait") return;
  for (const waiter of store.objects.all(membersOf(store, incident.id, "waiting").keys()))
    if (!isKustomization(waiter.ref) && (waiter.wait?.last.at ?? at) < at) dropWait(store, waiter, at);
}
