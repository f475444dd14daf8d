import type { FluxObject } from "../store/object.ts";
import { notReadySince } from "../store/object.ts";
import type { Store } from "../store/store.ts";
import { REPEAT_MS, SAME_RUN_MS, SHORTEST_INTERVAL_SHARE, SLOW_RUN_MS, WAVE_MS } from "../store/timings.ts";

// What is kept of a Kustomization's runs, for the dependency graph to be learned from.

/** The time of the latest input that showed the object not ready. */
export function lastSeenUnready({ failure, run, wait }: FluxObject): number {
  return Math.max(failure?.lastAt ?? 0, run?.last.at ?? 0, wait?.last.at ?? 0);
}

/** An outcome that comes an interval after the last that was known may be that of the routine run after a lost success. */
function isPrompt({ intervalMs = REPEAT_MS }: FluxObject, runStart: number, knownAt: number): boolean {
  return runStart - knownAt < intervalMs * SHORTEST_INTERVAL_SHARE;
}

/**
 * An input shows the object not ready since `start`. That continues an earlier such time only where no success can have
 * been lost in between, since what the graph learns from it is never taken back.
 */
export function noteUnready(object: FluxObject, start: number, revision: string | undefined): void {
  const { failure, wait, run, unreadySince } = object;
  const sameRevision = (wait ?? run)?.revision === revision;
  const repeatsWait = wait && sameRevision && start - wait.last.at < REPEAT_MS + WAVE_MS;
  const continues =
    failure ?? (wait?.repeated || repeatsWait || (sameRevision && isPrompt(object, start, lastSeenUnready(object))));
  object.unreadySince = continues && unreadySince !== undefined ? Math.min(unreadySince, start) : start;
}

/** The object has spoken of a revision, in any event. */
export function noteRevision({ firstRun }: FluxObject, revision: string | undefined, at: number): void {
  if (firstRun && revision && revision !== firstRun.revision) firstRun.leftAt ??= at;
}

/** Keeps what a success shows, before it clears the object's failure, wait and run. Says whether it ends a time of not being ready. */
export function noteGoodRun(store: Store, object: FluxObject, revision: string | undefined, from: number, to: number): boolean {
  const { firstRun } = object;
  const seenAt = lastSeenUnready(object);
  // The end of a routine run can arrive after the first word of the next revision, and is then no return to the old one.
  const isFirst = !firstRun || (firstRun.leftAt && (revision !== firstRun.revision || from > firstRun.leftAt));
  if (revision && isFirst) {
    const commit = store.commits.get(revision);
    const knownAt = Math.max(seenAt, object.ok?.at ?? 0, commit?.at ?? 0);
    // It may have applied the revision before Holdup began to listen.
    const predatesHoldup = !firstRun && !object.createdAt && (!commit || commit.unannounced);
    object.firstRun = {
      revision,
      from,
      to,
      startBefore: object.ok?.runAt,
      doubtful: predatesHoldup || !isPrompt(object, from, knownAt) || undefined,
    };
  } else if (firstRun && firstRun.revision === revision && to - firstRun.to <= SAME_RUN_MS)
    firstRun.from = Math.min(firstRun.from, from);

  const since = notReadySince(object) ?? (to - from >= SLOW_RUN_MS ? from : undefined);
  // A passed check and the end of its run are two events, and the first one tells of the whole time.
  if (since === undefined || (!seenAt && to - (object.unready?.to ?? 0) <= SAME_RUN_MS)) return false;
  const sure = {
    from: Math.min(surelyUnreadySince(object) ?? from, from),
    to: seenAt && !isPrompt(object, from, seenAt) ? seenAt : to,
  };
  object.unready = { from: Math.min(since, from), to, sure };
  object.unreadySince = undefined;
  return true;
}

export function surelyUnreadySince(object: FluxObject): number | undefined {
  return notReadySince(object) && object.unreadySince;
}
