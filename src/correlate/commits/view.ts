import { refFromPath } from "../../flux/kinds.ts";
import { type Commit, MAX_LISTED } from "../../incident/commit.ts";
import { uniqueRefs } from "../../incident/ref.ts";
import { iso } from "../../incident/time.ts";
import type { CommitLog, CommitState } from "../store/commit.ts";
import { COMMIT_SETTLES_MS, WAVE_START_MS } from "../store/timings.ts";
import { certaintyOf, named } from "./holds.ts";
import type { SourceStatus } from "./source-status.ts";

export function viewOfLive({ source }: CommitLog, commit: CommitState): Commit {
  const { liveAt = commit.at, heldBy = [], taken: { count = 0, uncounted = [], uncountedCount = 0 } = {} } = commit;
  const progress = { takenCount: count, pending: [], pendingCount: 0, uncounted, uncountedCount };
  return {
    source,
    ...named(commit),
    status: "live",
    liveAt: iso(liveAt),
    ...progress,
    heldBy,
    firstLiveAt: iso(liveAt),
    broke: [],
    mayHaveBroken: [],
    missing: [],
  };
}

function doubtOf(status: SourceStatus, commit: CommitState): Commit["doubt"] {
  const { store } = status.index;
  const isOverdue = store.now > commit.at + WAVE_START_MS;
  if (isOverdue && !store.seesProgress) return "no-heartbeats";
  if (isOverdue && status.index.kustomizationsOf(status.log).length === 0) return "no-kustomizations";
  return store.now < status.quietAt ? "first-commit" : undefined;
}

/** A commit that is not live, as its readers see it. */
export function viewOfRolling(status: SourceStatus, commit: CommitState): Commit {
  const [pending, uncounted, heldBy] = [status.pending(commit), status.uncounted(commit), status.holders(commit)];
  const isHeld = heldBy.length > 0;
  return {
    source: status.log.source,
    ...named(commit),
    status: isHeld ? "held" : "rolling",
    liveAt: null,
    firstLiveAt: null,
    broke: [],
    mayHaveBroken: [],
    missing: [],
    takenCount: status.takenCount([...pending, ...uncounted]),
    pending: pending.slice(0, MAX_LISTED),
    pendingCount: pending.length,
    uncounted: uncounted.slice(0, MAX_LISTED),
    uncountedCount: uncounted.length,
    heldBy,
    mayMend: (isHeld && heldBy.every((id) => certaintyOf(status, commit, id) !== "sure")) || undefined,
    doubt: doubtOf(status, commit),
  };
}

/** For some Kustomizations alone, a commit is live once they have taken it. `unknown` are names that fit none so far. */
export function viewOfPart(status: SourceStatus, commit: CommitState, unknown: string[]): Commit {
  const view = viewOfRolling(status, commit);
  const unheard = unknown.map((path) => ({ ...refFromPath("Kustomization", path), why: "unheard" as const }));
  const pending = uniqueRefs([...view.pending, ...unheard]);
  const pendingCount = view.pendingCount + pending.length - view.pending.length;
  const { now, seesProgress } = status.index.store;
  const liveAt = Math.max(status.movedAt, Date.parse(view.arrivedAt));
  const isTaken = pendingCount === 0 && view.takenCount > 0 && seesProgress && view.doubt === undefined;
  if (isTaken && now >= liveAt + Math.max(COMMIT_SETTLES_MS, status.eventDelayMs))
    return { ...view, status: "live", liveAt: iso(liveAt) };
  return { ...view, pending: pending.slice(0, MAX_LISTED), pendingCount };
}
