import { isRelease } from "../../flux/kinds.ts";
import { refKey } from "../../incident/ref.ts";
import { dependenciesOf } from "../roots/follow.ts";
import type { FluxObject, Waiter } from "../store/object.ts";
import type { Store } from "../store/store.ts";
import { BURST_MS, HELD_UP_MS, WAVE_MS } from "../store/timings.ts";
import { restartClock, stillSince } from "../store/trouble.ts";
import type { MayWaitFor } from "./graph.ts";

// A wait is stuck when it has stood still for `stuckAfter`. Its clock starts again whenever a possible dependency moves on,
// that is, becomes ready or gets past its own dependencies.

/** In a wave of thousands, the latest moves are enough to show that it goes on. */
const MAX_MOVES = 200;

/** An object got past its dependencies, or became ready, at `at`. It had not been ready since `from`. */
interface Move {
  object: FluxObject;
  from: number;
  at: number;
}

function latestMove(object: FluxObject): Move | undefined {
  const { run, unready, ok, ref } = object;
  if (run && run.blockedSince < run.since) return { object, from: run.blockedSince, at: run.since };
  // A release speaks only when it has finished an action, and does not say when that began.
  if (isRelease(ref)) return ok && { object, from: 0, at: ok.at };
  return unready && { object, from: unready.from, at: unready.to };
}

/** One that has just moved on stays in view for two waves, so that the clocks of its dependents are started again. */
export function movedLately(store: Store, object: FluxObject): boolean {
  return store.now - (object.unready?.to ?? 0) < 2 * WAVE_MS;
}

/**
 * Whether the object that moved on may be what the waiter was waiting for. That needs it to have been unready ever since the
 * wait began, so the short waits of later commits put nothing off. After a short time of being unready, it must also be a stated
 * dependency or have the waiter's source.
 */
function restartsClock({ object, from, at }: Move, { wait }: Waiter, stated: boolean): boolean {
  const isNew = object.createdAt !== undefined && from <= object.createdAt + BURST_MS;
  if (isNew || at - from >= HELD_UP_MS) return from <= stillSince(wait) + WAVE_MS;
  const sameSource = object.revision === wait.revision || object.revision === wait.firstRevision;
  return from <= wait.since + WAVE_MS && (stated || sameSource);
}

/** Brings each waiter's clock up to date. Gives, for each, when anything that it may wait for last moved, in any wave. */
export function noteMoves(store: Store, mayWaitFor: MayWaitFor, waiters: Waiter[], others: FluxObject[]): Map<Waiter, number> {
  const latestFirst = (objects: FluxObject[]): Move[] =>
    objects.flatMap((object) => latestMove(object) ?? []).sort((a, b) => b.at - a.at);
  const recent = latestFirst(others).slice(0, MAX_MOVES);
  const movedAt = new Map<Waiter, number>();
  for (const waiter of waiters) {
    const { wait, heldBy = [] } = waiter;
    for (const { status, episode } of store.incidents.all(heldBy))
      if (status === "resolved") restartClock(wait, episode.resolvedAt ?? 0);
    // While an incident holds the waiter, its clock stands. Started again, it would let failures that came later fit the wait too.
    const placed = heldBy.flatMap((id) => store.ifOpen(id) ?? []);
    if (placed.some(({ finding, episode }) => finding.kind === "wait" || !episode.releasedAt)) continue;
    const stated = dependenciesOf(waiter);
    for (const move of stated.length > 0 ? latestFirst(store.objects.all(stated.map(refKey))) : recent) {
      if (move.at <= stillSince(wait)) break;
      if (!mayWaitFor(waiter, move.object)) continue;
      if (!movedAt.has(waiter)) movedAt.set(waiter, move.at);
      if (restartsClock(move, waiter, stated.length > 0)) restartClock(wait, move.at);
    }
  }
  return movedAt;
}
