import { dependenciesOf } from "../roots/follow.ts";
import { type FluxObject, notReadySince, type Waiter } from "../store/object.ts";
import type { Store } from "../store/store.ts";
import { HELD_UP_MS, SAME_RUN_MS, WAVE_MS } from "../store/timings.ts";
import { stillSince } from "../store/trouble.ts";
import type { MayWaitFor } from "./graph.ts";
import type { Holder } from "./holders.ts";
import { lastGoodStart, specChangedAt } from "./independence.ts";

// Flux does not say what a Kustomization waits for. For each waiter, this finds the open incidents and the unfinished runs
// that could be the reason: those to which a chain of possible dependencies leads, and whose timing fits.

/** To compare every waiter with more objects than this takes too long. Then a waiter is ruled out only by a good run after they all became unready. */
const MAX_PAIRED = 200;

/** What can explain one wait. */
export interface Explanation {
  /** The holders that are believed. If there is one, the waiter is counted for it. If there are several, it is undecided. */
  pool: Holder[];
  /** The holders that fit in time and are not believed. A message names them, and the wait still gets an incident of its own. */
  doubtful: Holder[];
  /** Every holder to which a chain of possible dependencies leads, whatever its timing. */
  reachable: Holder[];
}

function ranWellSince(waiter: FluxObject, since: number): boolean {
  return (lastGoodStart(waiter) ?? 0) > since + SAME_RUN_MS;
}

/** The waiters that may depend on the holder, directly or through other waiters. */
function reach({ blocking, unseen }: Holder, waiters: Waiter[], mayWaitFor: MayWaitFor): Set<Waiter> {
  const waitsUnseen = (waiter: Waiter): boolean =>
    dependenciesOf(waiter).length === 0 &&
    unseen.some(({ since, object }) => (object ? mayWaitFor(waiter, object) : !ranWellSince(waiter, since)));
  const first = new Set(blocking);
  // A Kustomization that fails and then waits is not waiting for its own failure, unless another Kustomization is in between.
  const reached = new Set(waiters.filter((waiter) => (first.has(waiter) && !waiter.failure) || waitsUnseen(waiter)));
  // One that began to wait well after the waiter did is not what it waits for.
  const isLink = (waiter: Waiter, other: FluxObject): boolean =>
    mayWaitFor(waiter, other) && (first.has(other) || (other.wait?.since ?? 0) <= stillSince(waiter.wait) + HELD_UP_MS);
  let rest = waiters.filter((waiter) => !reached.has(waiter));
  for (let step = [...first.union(reached)]; step.length > 0 && rest.length > 0; ) {
    const others = step;
    const latest = others.reduce((last, other) => Math.max(last, notReadySince(other) ?? 0), 0);
    const next = rest.filter((waiter) =>
      others.length > MAX_PAIRED ? !ranWellSince(waiter, latest) : others.some((other) => isLink(waiter, other)),
    );
    for (const waiter of next) reached.add(waiter);
    rest = rest.filter((waiter) => !reached.has(waiter));
    step = next;
  }
  return reached;
}

/**
 * Whether it counts for something that the dependency has not been ruled out. It does for a waiter that has run well before,
 * since that run could have ruled it out. One that is new, or has a new spec, could be waiting for anything, so it is believed
 * only of a failure that began at about the same time.
 */
function isBelieved(store: Store, { incident, heardAt, unowned }: Holder, waiter: Waiter): boolean {
  if (unowned) return false;
  // Without heartbeats no good run is ever seen, and a wait gets no incident of its own, so nothing is lost by believing.
  if (!store.seesProgress && !store.errorsOnly) return true;
  if (dependenciesOf(waiter).length > 0 || (incident && waiter.heldBy?.includes(incident.id))) return true;
  return (
    lastGoodStart(waiter) !== undefined ||
    Math.max(waiter.wait.since, specChangedAt(waiter)) <= heardAt + store.settings.stuckAfter
  );
}

/**
 * Whether a failure that seems to have begun after the wait can still be its reason. It can if the wait went on into the
 * commit that brought the failure, or if Holdup never saw the failing Kustomization well and so does not know when it began.
 */
function mayBeLate({ incident, weak, from, blocking }: Holder, { wait, heldBy }: Waiter): boolean {
  if (!incident || weak || heldBy?.length) return false;
  const nextCommit = wait.revision !== wait.firstRevision && from <= wait.since + HELD_UP_MS + WAVE_MS;
  return nextCommit || blocking.some(({ ok, createdAt }) => !ok && !createdAt);
}

function choose(waiter: Waiter, reachable: Holder[], believed: Set<Holder>): Explanation {
  const { wait } = waiter;
  // If the waiter's success was lost, its wait at a new revision is a new one, and later failures fit it too.
  const stalledAt = Math.max(stillSince(wait), waiter.heldBy?.length ? 0 : (waiter.unreadySince ?? 0));
  const timely = reachable.filter(({ from }) => from <= stalledAt + WAVE_MS);
  const fitting = timely.some((holder) => believed.has(holder))
    ? timely
    : reachable.filter((holder) => mayBeLate(holder, waiter));
  const known = fitting.filter((holder) => believed.has(holder));
  if (known.length === 0) return { pool: [], doubtful: timely, reachable };
  // Beside a failure that is believed, one that is not stays a candidate only if it has the waiter's source.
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
