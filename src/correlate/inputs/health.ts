import { finishesSilently, isApplier, isRelease } from "../../flux/kinds.ts";
import type { Reading } from "../../flux/read-event.ts";
import { isKustomization, refLabel, sameRef } from "../../incident/ref.ts";
import { noteRelease } from "../incidents/moving-on.ts";
import { addEntry } from "../incidents/timeline.ts";
import { cameAfter, record, recordFor } from "../incidents/verdict.ts";
import { fail } from "../objects/fail.ts";
import { isLate } from "../objects/order.ts";
import { cancel, recover, recoverAwaited, recoverFrom, relinkObjects } from "../objects/recover.ts";
import { remove } from "../objects/remove.ts";
import { noteGoodRun, noteRevision } from "../objects/runs.ts";
import { detailOf } from "../objects/standing.ts";
import { endWait, finishRun, noteMove, noteReleaseDone, startRun, startWait } from "../objects/wait.ts";
import { noteResolved } from "../roots/dns.ts";
import { lookBy } from "../store/agenda.ts";
import { type FluxObject, longestRunOf } from "../store/object.ts";
import type { Store } from "../store/store.ts";
import { BURST_MS, HELM_TIMEOUT_MS, SAME_RUN_MS } from "../store/timings.ts";
import type { Order } from "../store/trouble.ts";
import { standingOf } from "../store/trouble.ts";
import { noteLateRecovery } from "./by-hand.ts";

/** A run that outlasted a fault says nothing of how long a good run takes. */
function noteRun(object: FluxObject, runMs: number | undefined, at: number, early: boolean): void {
  if (runMs === undefined || (!early && (object.failure || at - runMs < (object.ended?.at ?? 0)))) return;
  if (runMs < longestRunOf(object, at)) return;
  object.longestRunMs = Math.round(runMs);
  object.longestRunAt = at;
}

function succeed(store: Store, object: FluxObject, order: Order, revision: string | undefined, runMs: number | undefined): void {
  const { at } = order;
  const { ref, ok } = object;
  noteRun(object, runMs, at, object.failure?.early === "wait");
  // A run ends with two events. The next one, at a new revision, can end in the same second.
  const runAt = Math.round(Math.min(at - (runMs ?? 0), ok?.at === at && ok.revision === revision ? ok.runAt : at));
  if (isKustomization(ref) && noteGoodRun(store, object, revision, runAt, at)) noteMove(store, object, at);
  object.decided = order;
  object.ok = { at, runAt, revision };
  relinkObjects(store, noteResolved(store, object, at));
  recover(store, object, at, revision);
  noteLateRecovery(store, object, ok);
  finishRun(store, object, order);
  if (isRelease(ref)) noteReleaseDone(store, object, at);
}

/** A parent's check has ended a failure, and the success that let it pass arrives only now. */
function creditLateSuccess(store: Store, { ref, failure, ended }: FluxObject, at: number): void {
  if (failure || !ended || at > ended.at || at < ended.at - BURST_MS) return;
  for (const incident of store.incidents.all(ended.ids).filter(({ episode }) => episode.since <= at)) {
    noteRelease(store, incident, at);
    if (sameRef(incident.finding.root, ref)) record(incident, "root-well");
  }
}

/** Lets an event decide its object's health, unless a later one already has. */
export function decideHealth(
  store: Store,
  object: FluxObject,
  reading: Reading,
  order: Order,
  revision: string | undefined,
): void {
  const { at } = order;
  const goesOn = ["waiting", "applied"].includes(reading.type) || (reading.type === "cancelled" && isKustomization(object.ref));
  const late = isLate(order, object.decided, !goesOn);
  if (reading.type === "failed" && late) {
    const { failure, ended } = object;
    if (failure && at >= failure.since && detailOf(reading.fault) > detailOf(failure.fault))
      fail(store, object, { fault: reading.fault, at, revision, repeat: true });
    for (const incident of store.incidents.all(!failure && ended && at >= ended.since ? ended.ids : [])) {
      addEntry(store, incident, {
        at,
        type: "failure",
        object: object.ref,
        text: `${refLabel(object.ref)}: ${reading.fault.line}`,
      });
    }
  }
  // The end of the same run may have come first.
  if (reading.type === "passed" && (object.failure ? !late : Math.abs(at - (object.ended?.at ?? 0)) <= SAME_RUN_MS))
    recordFor(store, object, "check-passed");
  if (late && reading.type === "reconciled") creditLateSuccess(store, object, at);
  if (late) return;
  if (isApplier(object.ref)) object.revision = revision ?? object.revision;
  noteRevision(object, revision, at);
  if (reading.type === "passed") recoverAwaited(store, object, at);
  // An upgrade that succeeds says nothing of the tests that follow it. After a change to its spec, none may follow.
  const { failure } = object;
  if (reading.type === "succeeded" && !reading.tested && failure && standingOf(failure).some(({ fault }) => fault.inTest)) {
    if (cameAfter(object.reconfigured, failure)) failure.untestedAt = store.now;
    lookBy(store, object, store.now + 2 * HELM_TIMEOUT_MS);
    return;
  }
  switch (reading.type) {
    case "failed":
      if (reading.fault.blip && Math.abs(at - (object.cancelledAt ?? 0)) <= SAME_RUN_MS) break;
      object.decided = order;
      fail(
        store,
        object,
        { fault: reading.fault, at, revision: revision ?? object.revision },
        object.run?.blockedSince ?? object.wait?.since,
      );
      finishRun(store, object, order);
      break;
    case "waiting":
      startWait(store, object, order, revision, reading.on);
      break;
    case "applied":
      // Its run ends with no event, so this list is all that shows that it got past its dependencies and could apply.
      if (finishesSilently(object.ref)) {
        endWait(store, object, order);
        const beforeCheck = standingOf(failure).filter(({ fault }) => !fault.inCheck);
        if (beforeCheck.length === standingOf(failure).length) recover(store, object, at, revision);
        else recoverFrom(store, object, beforeCheck, at, revision);
        break;
      }
      startRun(
        store,
        object,
        order,
        revision,
        reading.changes.flatMap(({ ref, action }) => (action === "deleted" ? [] : ref)),
      );
      break;
    case "deleted":
      remove(store, object, at);
      break;
    case "reconciled":
    case "passed":
    case "succeeded":
    case "fetched":
      succeed(store, object, order, revision, "runMs" in reading ? reading.runMs : undefined);
      break;
    case "cancelled":
      // A Kustomization whose check is cancelled was past its dependencies, and will check again at the new revision.
      if (isKustomization(object.ref)) startRun(store, object, order, revision, []);
      else cancel(store, object, at);
      break;
    case "rolled-back":
    case "nothing":
      break;
  }
}
