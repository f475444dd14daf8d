import { isKustomization, type Ref, refKey } from "../incident/ref.ts";
import { MINUTE_MS, SECOND_MS } from "../incident/time.ts";
import { wasChanged } from "./fixes.ts";
import { dependenciesOf } from "./follow.ts";
import type { Ledger } from "./ledger.ts";
import { moveOn } from "./members.ts";
import type { FluxObject, Order } from "./state.ts";

const MAX_CHANGED = 200;

/** Flux repeats a wait every five minutes, and one repeat may be lost. */
const REPEAT_WITHIN_MS = 11 * MINUTE_MS;

export function compareOrder(a: Order, b: Order): number {
  return a.at - b.at || a.version - b.version;
}

function stir(ledger: Ledger, sweepAt: number): void {
  // Whole seconds, so that a burst of events rewrites the cluster's row once.
  ledger.state.stirredAt = ledger.now - (ledger.now % SECOND_MS);
  ledger.wake("sweepAt", Math.max(sweepAt, ledger.now + SECOND_MS));
  ledger.wake("auditAt", ledger.now + 15 * MINUTE_MS);
}

/**
 * A waiter has moved on, or a blocker has recovered. `stuckSince` is when it began to wait or to block. A short run that
 * has finished may have blocked nobody, so it is `minor`: those that did wait for it soon move on themselves.
 */
export function noteProgress(ledger: Ledger, at: number, stuckSince: number = at, minor = false): void {
  const { state, quietMs } = ledger;
  state.progressAt = Math.max(state.progressAt ?? at, at);
  const released = at - stuckSince >= 3 * quietMs;
  if (released) state.releaseAt = Math.max(state.releaseAt ?? at, at);
  if (released || !minor) state.movedAt = Math.max(state.movedAt ?? at, at);
  stir(ledger, at + quietMs);
}

export function startWait(
  ledger: Ledger,
  object: FluxObject,
  order: Order,
  revision: string | undefined,
  on: Ref | undefined,
): void {
  const key = refKey(object.ref);
  if (object.run && compareOrder(order, object.run.last) <= 0) return;
  const before = object.wait;
  if (before && compareOrder(order, before.last) <= 0) return;
  const recent = before !== undefined && order.at - before.last.at < REPEAT_WITHIN_MS;
  // After a long gap the end of the old wait was lost, unless an incident accounts for it. Without heartbeats every end is.
  const continues = ledger.seesProgress
    ? recent || (before && object.heldBy)
    : recent && (before.repeated || before.revision === revision);
  if (before && !continues) dropWait(ledger, object, order.at);
  object.wait ??= { since: order.at, last: order, firstRevision: revision };
  const { wait } = object;
  const repeats =
    continues &&
    !wait.repeated &&
    wait.revision === revision &&
    order.at - wait.since >= Math.min(MINUTE_MS, ledger.settings.stuckAfter);
  Object.assign(wait, { last: order, revision, on: on ?? wait.on, repeated: wait.repeated || repeats || undefined });
  // A run that a new revision cancelled goes on after a short wait. One that keeps waiting is over.
  if (repeats) dropRun(ledger, object);
  if (repeats) ledger.wake("sweepAt", ledger.now + SECOND_MS);
  if (continues) return;
  ledger.set("pending").put(key, 1);
  stir(ledger, dependenciesOf(object).length > 0 && ledger.set("open").keys(1).length > 0 ? order.at : order.at + ledger.quietMs);
}

export function dropWait(ledger: Ledger, object: FluxObject, at: number): void {
  if (!object.wait) return;
  const key = refKey(object.ref);
  const { since, firstRevision: revision } = object.wait;
  for (const { finding, episode } of ledger.incidents.all(object.heldBy ?? [])) {
    if (finding.kind === "wait" && wasChanged(ledger, object, { since, revision })) episode.fixed = true;
  }
  object.wait = undefined;
  ledger.set("pending").delete(key);
  ledger.set("placed").delete(key);
  if (!object.run) moveOn(ledger, object, at);
}

function dropRun(ledger: Ledger, object: FluxObject): void {
  if (object.run) ledger.set("running").delete(refKey(object.ref));
  object.run = undefined;
}

/** An input shows that the object is past its dependencies. A wait that began after that input goes on. */
function endWait(ledger: Ledger, object: FluxObject, order: Order): void {
  const { wait } = object;
  if (!wait || order.at < wait.since) return;
  if (compareOrder(order, wait.last) < 0) {
    wait.since = wait.last.at;
    return;
  }
  dropWait(ledger, object, order.at);
  if (isKustomization(object.ref) && !object.failure) noteProgress(ledger, order.at, wait.since);
}

/** The object is at work on a revision, and has changed these objects. */
export function startRun(ledger: Ledger, object: FluxObject, order: Order, revision: string | undefined, changed: Ref[]): void {
  const blockedSince = Math.min(object.wait?.since ?? order.at, order.at);
  endWait(ledger, object, order);
  object.run ??= { since: order.at, blockedSince, last: order, revision, changed: [] };
  const { run } = object;
  run.last = compareOrder(order, run.last) > 0 ? order : run.last;
  run.changed = [...new Map([...run.changed, ...changed].map((ref) => [refKey(ref), ref])).values()].slice(0, MAX_CHANGED);
  if (!isKustomization(object.ref)) return;
  ledger.set("running").put(refKey(object.ref), 1);
  stir(ledger, order.at + ledger.settings.settle);
}

/** The object has reached an outcome, good or bad. A run or a wait that began after it goes on. */
export function finishRun(ledger: Ledger, object: FluxObject, order: Order): void {
  const { run } = object;
  if (run && compareOrder(order, run.last) < 0) return;
  dropRun(ledger, object);
  endWait(ledger, object, order);
  if (run && !object.wait) moveOn(ledger, object, order.at);
}

/** Ends a wait and a run whose end was never seen. */
export function abandon(ledger: Ledger, object: FluxObject, at: number): void {
  const waits = ledger.incidents.all(object.heldBy ?? []).filter(({ finding }) => finding.kind === "wait");
  const recovered = waits.map(({ episode }) => episode.recovered);
  dropRun(ledger, object);
  dropWait(ledger, object, at);
  moveOn(ledger, object, at);
  waits.forEach(({ episode }, index) => {
    episode.recovered = recovered[index];
    if (object.deletedAt) episode.removed ??= "member";
  });
}
