import { dependenciesOf } from "../roots/follow.ts";
import { type FluxObject, notReadySince, type Waiter } from "../store/object.ts";
import type { Store } from "../store/store.ts";
import { HELD_UP_MS, SAME_RUN_MS, WAVE_MS } from "../store/timings.ts";
import { stillSince } from "../store/trouble.ts";
import type { MayWaitFor } from "./graph.ts";
import type { Holder } from "./holders.ts";
import { lastGoodStart } from "./independence.ts";

/** Past this many, the objects of one step of a chain are not asked one by one, and only the time of a good run rules them out. */
const MAX_PAIRED = 200;

/** What can explain one wait. */
export interface Explanation {
  /** What it may be counted for. With one, that is the link. With several, it waits on one of them. */
  pool: Holder[];
  /** What could explain it, but is not known to. That never keeps a wait from being told. */
  doubtful: Holder[];
  /** All that a chain which is not ruled out leads to. */
  reachable: Holder[];
}

function ranWellSince(waiter: FluxObject, since: number): boolean {
  return (lastGoodStart(waiter) ?? 0) > since + SAME_RUN_MS;
}

/** The waiters from which a chain of links that are not ruled out leads to the holder, through waiters alone. */
function reach({ blocking, unseen }: Holder, waiters: Waiter[], mayWaitFor: MayWaitFor): Set<Waiter> {
  const waitsUnseen = (waiter: Waiter): boolean =>
    dependenciesOf(waiter).length === 0 &&
    unseen.some(({ since, object }) => (object ? mayWaitFor(waiter, object) : !ranWellSince(waiter, since)));
  const first = new Set(blocking);
  // What a waiter fails on itself holds it only through another Kustomization.
  const reached = new Set(waiters.filter((waiter) => (first.has(waiter) && !waiter.failure) || waitsUnseen(waiter)));
  let rest = waiters.filter((waiter) => !reached.has(waiter));
  for (let step = [...first.union(reached)]; step.length > 0 && rest.length > 0; ) {
    const others = step;
    const latest = others.reduce((last, other) => Math.max(last, notReadySince(other) ?? 0), 0);
    const next = rest.filter((waiter) =>
      others.length > MAX_PAIRED ? !ranWellSince(waiter, latest) : others.some((other) => mayWaitFor(waiter, other)),
    );
    for (const waiter of next) reached.add(waiter);
    rest = rest.filter((waiter) => !reached.has(waiter));
    step = next;
  }
  return reached;
}

/**
 * Whether a chain to the holder may be believed. It may where the waiter's past was there to rule it out, and did not.
 * One that is new, or has a new spec, could be waiting for anything, so only a failure of about its own age explains it.
 */
function isBelieved(store: Store, { incident, heardAt, unowned }: Holder, waiter: Waiter): boolean {
  if (unowned) return false;
  // Without heartbeats no waiter has a past, and no wait is told by itself.
  if (!store.seesProgress && !store.errorsOnly) return true;
  if (dependenciesOf(waiter).length > 0 || (incident && waiter.heldBy?.includes(incident.id))) return true;
  return lastGoodStart(waiter) !== undefined || waiter.wait.since <= heardAt + store.settings.stuckAfter;
}

/** What began after a wait had stalled is not what it stalled on, unless the wait rode on into the next commit or the start is not known. */
function mayBeLate({ incident, weak, from, blocking }: Holder, { wait, heldBy }: Waiter): boolean {
  if (!incident || weak || heldBy?.length) return false;
  const nextCommit = wait.revision !== wait.firstRevision && from <= wait.since + HELD_UP_MS + WAVE_MS;
  return nextCommit || blocking.some(({ ok, createdAt }) => !ok && !createdAt);
}

function choose(waiter: Waiter, reachable: Holder[], believed: Set<Holder>): Explanation {
  const { wait } = waiter;
  const open = reachable.filter(({ over }) => !over);
  // A wait that went on at a new revision may be a second wait, after a lost success.
  const stalledAt = Math.max(stillSince(wait), waiter.heldBy?.length ? 0 : (waiter.unreadySince ?? 0));
  const timely = open.filter(({ from }) => from <= stalledAt + WAVE_MS);
  const fitting = timely.some((holder) => believed.has(holder)) ? timely : open.filter((holder) => mayBeLate(holder, waiter));
  const known = fitting.filter((holder) => believed.has(holder));
  if (known.length === 0) return { pool: [], doubtful: timely, reachable };
  // An old failure of the waiter's own source stays a rival of a new failure. That of another source does not.
  const failureKnown = known.some(({ weak }) => !weak);
  const isRival = (holder: Holder): boolean =>
    believed.has(holder) || holder.blocking.some(({ revision }) => revision === wait.revision);
  const pool = failureKnown ? fitting.filter((holder) => !holder.weak && isRival(holder)) : known;
  return { pool, doubtful: timely.filter((holder) => !believed.has(holder)), reachable };
}

/** Works out what can explain each of the waits. A chain runs only through the waiters that are given. */
export function explainWaits(
  store: Store,
  holders: Holder[],
  waiters: Waiter[],
  mayWaitFor: MayWaitFor,
): Map<Waiter, Explanation> {
  const found = new Map(waiters.map((waiter) => [waiter, { reachable: [] as Holder[], believed: new Set<Holder>() }]));
  for (const holder of holders) {
    const reached = [...reach(holder, waiters, mayWaitFor)];
    const credible = reached.filter((waiter) => isBelieved(store, holder, waiter));
    for (const waiter of reached) found.get(waiter)?.reachable.push(holder);
    for (const waiter of credible.length === reached.length ? reached : reach(holder, credible, mayWaitFor))
      found.get(waiter)?.believed.add(holder);
  }
  return new Map([...found].map(([waiter, { reachable, believed }]) => [waiter, choose(waiter, reachable, believed)]));
}
