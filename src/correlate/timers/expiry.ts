import { natureOf } from "../../flux/faults/table.ts";
import { isRelease } from "../../flux/kinds.ts";
import { isKustomization, refLabel } from "../../incident/ref.ts";
import { earliest, HOUR_MS, MINUTE_MS } from "../../incident/time.ts";
import { span } from "../../incident/words.ts";
import { releasesUsing } from "../commits/releases.ts";
import { dropIncident } from "../incidents/lifecycle.ts";
import { membersOf } from "../incidents/members.ts";
import { addEntry } from "../incidents/timeline.ts";
import { markGivenUp } from "../objects/fail.ts";
import { clearFailure, dropFaults } from "../objects/recover.ts";
import { abandon } from "../objects/wait.ts";
import { lookBy, nextLookAt, takeDue } from "../store/agenda.ts";
import { lastHeard } from "../store/heard.ts";
import { type FluxObject, notReadySince } from "../store/object.ts";
import type { Store } from "../store/store.ts";
import {
  CHANGE_TO_ERROR_MS,
  HELM_TIMEOUT_MS,
  LONGEST_BACK_OFF_MS,
  REPEAT_MS,
  SILENT_CYCLES,
  UNKNOWN_INTERVAL_MS,
} from "../store/timings.ts";
import type { Standing } from "../store/trouble.ts";
import { standingOf } from "../store/trouble.ts";

/** How often an object in trouble speaks. One that Flux does not retry has no cycle. */
function cycleOf(store: Store, object: FluxObject): number | undefined {
  const { ref, failure, run, intervalMs, longestCheckMs = 0, longestRunMs = 0 } = object;
  if (failure?.untestedAt) return HELM_TIMEOUT_MS;
  if (failure?.fault.stalled || (failure && isRelease(ref) && (failure.fault.inAction || failure.fault.inCheck)))
    return undefined;
  if (!isKustomization(ref)) return failure ? LONGEST_BACK_OFF_MS + (failure.fault.durationMs ?? 0) : 2 * REPEAT_MS;
  if (!failure && !run && !store.seesProgress) return REPEAT_MS;
  // A check that has not ended yet may run for as long as its timeout, which is not known.
  const checkMs = Math.max(longestCheckMs, longestRunMs, run && !longestCheckMs ? UNKNOWN_INTERVAL_MS : 0);
  return Math.max(REPEAT_MS, (intervalMs ?? UNKNOWN_INTERVAL_MS) + checkMs);
}

/** When anything last showed the object. The time in which the whole cluster was silent does not count. */
function lastShown({ state }: Store, { heardAt, knownAt, sight, missedSnapshots }: FluxObject): number {
  const seenAt = sight && !missedSnapshots ? (state.snapshot?.receivedAt ?? 0) : 0;
  return Math.max(heardAt ?? knownAt, state.resumedAt ?? 0, seenAt);
}

function giveUp(store: Store, object: FluxObject, silentMs: number, closedAs: "silent" | "stale"): void {
  const { now } = store;
  // Where the rest of its incident was seen to recover, it probably recovered with them.
  const released = store.incidents.all(object.failsIn?.map(({ id }) => id) ?? []).map(({ episode }) => episode.releasedAt ?? 0);
  const recoveredAt = Math.max(0, ...released);
  const at = closedAs === "silent" && recoveredAt > (object.failure?.lastAt ?? now) ? recoveredAt : now;
  for (const incident of store.incidents.all(object.heldBy ?? [])) incident.episode.closedAs = closedAs;
  abandon(store, object, now);
  clearFailure(store, object, at, (incident) => {
    incident.episode.closedAs = closedAs;
    const text = `${refLabel(object.ref)} has said nothing for ${span(silentMs)}.`;
    addEntry(store, incident, { at: now, type: "closed", object: object.ref, text });
  });
}

/** Flux has given up on a failed Helm action when a retry would have begun, and would have ended too. */
function noteStall(store: Store, object: FluxObject): number | undefined {
  const { ref, failure } = object;
  if (failure?.untestedAt) return undefined;
  if (!failure?.fault.inAction || failure.givenUp || !isRelease(ref) || (object.sight && store.hasSnapshots)) return undefined;
  const { fault, lastAt, since, rolledBack, retried } = failure;
  const tookMs = fault.durationMs ?? (fault.inCheck ? Math.min(lastAt - since, CHANGE_TO_ERROR_MS) : 0);
  // A release that timed out, and did not say after how long, is allowed a generous timeout.
  const retryMs =
    (rolledBack || retried ? LONGEST_BACK_OFF_MS : REPEAT_MS) +
    Math.max(tookMs, HELM_TIMEOUT_MS * (fault.timedOut && !tookMs ? 4 : 1));
  const dueAt = Math.max(object.heardAt ?? 0, store.state.resumedAt ?? 0) + retryMs;
  if (dueAt <= store.now) markGivenUp(store, object);
  return dueAt > store.now ? dueAt : undefined;
}

/** Whether anything that still speaks waits for a stalled object, or fails on it. */
function isAwaited(store: Store, { failsIn = [] }: FluxObject): boolean {
  return failsIn.some(({ id }) =>
    store.objects
      .all((["failing", "waiting"] as const).flatMap((role) => membersOf(store, id, role).keys()))
      .filter(({ failsIn: links = [], heldBy = [] }) => heldBy.includes(id) || links.some((link) => link.id === id))
      .some((member) => notReadySince(member) !== undefined && cycleOf(store, member) !== undefined),
  );
}

/**
 * An outage behind a fault that may last is no longer tried, and most pass. It is closed after three cycles, with no
 * recovery seen. Behind another outage it stays, since it will soon be tried again.
 */
function expireMasked(store: Store, object: FluxObject, cycleMs: number): number | undefined {
  if (object.failure && natureOf(object.failure.fault) === "outage") return undefined;
  const outages = standingOf(object.failure).filter(({ masked, fault }) => masked && natureOf(fault) === "outage");
  const dueAt = ({ lastAt }: Standing): number => lastAt + SILENT_CYCLES * cycleMs;
  const { over = [], rest = [] } = Object.groupBy(outages, (each) => (dueAt(each) <= store.now ? "over" : "rest"));
  dropFaults(store, object, over, store.now, ({ episode }) => {
    episode.closedAs = "silent";
  });
  return earliest(...rest.map(dueAt));
}

/**
 * Gives up on an object that has been silent for three of its own cycles, or that nobody has heard of for `staleAfter`.
 * Gives the next time to look at it.
 */
function expireObject(store: Store, object: FluxObject, talkedSince: (time: number) => boolean): number | undefined {
  const { now, state, settings } = store;
  const cycleMs = cycleOf(store, object);
  // A stalled object says nothing. It is there for as long as the Kustomization that applies it runs on without pruning it.
  // But a release that was rolled back and then changed may have been told to run what it runs, and then says nothing either.
  const { failure, reconfigured, progress } = object;
  const mayBeInSync =
    failure?.rolledBack && [reconfigured, progress?.pulls?.at(-1)].some((change) => (change?.at ?? 0) > failure.lastAt);
  const owner =
    cycleMs === undefined && !mayBeInSync ? store.find(object.owner ?? releasesUsing(store, object.ref)[0]?.owner) : undefined;
  const shownAt = Math.max(lastShown(store, object), owner && !owner.deletedAt ? (owner.heardAt ?? 0) : 0);
  const staleAt = shownAt + settings.staleAfter;
  const silentAt = cycleMs === undefined ? staleAt : shownAt + SILENT_CYCLES * cycleMs;
  // Nothing is closed while the whole cluster is silent, or while the controller runs nothing.
  const isHeard = state.silentIncident === undefined && !store.ifOpen(state.standstill);
  if (isHeard && cycleMs !== undefined && silentAt <= now && talkedSince(Math.max(shownAt, now - cycleMs)))
    giveUp(store, object, now - shownAt, "silent");
  else if (isHeard && staleAt <= now && (cycleMs !== undefined || !isAwaited(store, object)))
    giveUp(store, object, now - shownAt, "stale");
  else {
    const dueAt = Math.min(silentAt, staleAt);
    const maskedAt = expireMasked(store, object, cycleMs ?? LONGEST_BACK_OFF_MS);
    return earliest(dueAt > now ? dueAt : now + (cycleMs ?? 2 * HOUR_MS) / 2, noteStall(store, object), maskedAt);
  }
  return undefined;
}

function expireObjects(store: Store): number | undefined {
  const { state } = store;
  let heardAt: number | undefined;
  const talkedSince = (time: number): boolean => {
    if ((state.heardAt ?? 0) <= time) heardAt ??= lastHeard(store, store.objects.scan());
    return (heardAt ?? state.heardAt ?? 0) > time;
  };
  const keys = [...(["pending", "placed", "running"] as const), ...(state.hasAgenda ? [] : (["failing"] as const))].flatMap(
    (name) => store.set(name).keys(),
  );
  state.hasAgenda = true;
  let nextAt: number | undefined;
  for (const object of new Set([...takeDue(store), ...store.objects.all(keys)])) {
    if (notReadySince(object) === undefined || (object.failure?.bypassed && !object.wait && !object.run)) continue;
    const dueAt = expireObject(store, object, talkedSince);
    if (dueAt !== undefined && object.failure) lookBy(store, object, dueAt);
    else nextAt = earliest(nextAt, dueAt);
  }
  return earliest(nextAt, nextLookAt(store));
}

/** An incident that snapshots alone keep open has nothing to go on once they have stopped. */
function expireSighted(store: Store): number | undefined {
  const { now, state } = store;
  if (!state.snapshot || state.silentIncident) return undefined;
  const dueAt = Math.max(state.snapshot.receivedAt, state.resumedAt ?? 0) + store.settings.staleAfter;
  if (dueAt > now) return dueAt;
  for (const { id, episode } of store.openIncidents()) {
    if (episode.wellSnapshots === undefined) continue;
    Object.assign(episode, { wellSnapshots: undefined, closedAs: "stale" });
    store.lostMembers.set(id, { at: now });
  }
  return undefined;
}

/** Ends what has gone quiet, and drops the incidents that can no longer reopen. */
export function expire(store: Store): void {
  const { now, state } = store;
  for (const [id, at] of Object.entries(state.ending ?? {})) store.lostMembers.set(id, { at });
  state.ending = undefined;
  let nextAt = earliest(expireObjects(store), expireSighted(store));
  for (const [id, endedAt] of store.ended.entries()) {
    // An episode's error can arrive a long health check after it began.
    const dueAt = endedAt + store.settings.reopenWithin + 2 * UNKNOWN_INTERVAL_MS;
    const incident = dueAt <= now && !store.set("outbox").get(id) ? store.incidents.get(id) : undefined;
    if (incident) dropIncident(store, incident);
    else nextAt = earliest(nextAt, dueAt > now ? dueAt : now + HOUR_MS);
  }
  state.expireAt = nextAt && Math.max(nextAt, now + MINUTE_MS);
}
