import { isRelease } from "../../flux/kinds.ts";
import { type Commit, MAX_LISTED, type NamedCommit, type Pending } from "../../incident/commit.ts";
import { isKustomization, refKey, sameRef, toRef, uniqueRefs } from "../../incident/ref.ts";
import { iso, SECOND_MS } from "../../incident/time.ts";
import type { CommitLog, CommitState } from "../store/commit.ts";
import type { FluxObject } from "../store/object.ts";
import { OUTCOME_DUE_MS, SAME_RUN_MS, TRIES_COMMIT_WITHIN_MS, WAVE_MS } from "../store/timings.ts";
import type { Reason, Rollout } from "./rollout.ts";

export function named({ revision, originRevision, subject, at }: CommitState): NamedCommit {
  return { revision, originRevision, subject: subject ?? null, arrivedAt: iso(at - (at % SECOND_MS)) };
}

/** Where a commit that is not live stands, by the reasons that bear on it. */
export interface Verdict {
  status: Exclude<Commit["status"], "live">;
  counted: Reason[];
  heldBy: string[];
  doubt: Commit["doubt"];
  /** Nothing is left to wait for, but events that may be on their way. */
  isTaken: boolean;
}

export function verdictOf(rollout: Rollout, commit: CommitState, reasons: Reason[]): Verdict {
  const { store, kustomizations, quietAt } = rollout;
  const { now } = store;
  const counted = reasons.filter(({ uncounted }) => !uncounted);
  const holders = new Set(Object.keys(commit.blame ?? {}).filter((id) => store.ifOpen(id)));
  for (const { incidents, heldAfterMs } of counted)
    if (now >= commit.at + heldAfterMs) for (const id of incidents) holders.add(id);
  if (counted.some(({ incidents }) => incidents.length === 0)) for (const id of commit.unrecovered ?? []) holders.add(id);
  const blind = store.seesProgress ? kustomizations.length === 0 && "no-kustomizations" : "no-heartbeats";
  const doubt = commit.reset ? "reset" : (now > commit.at + WAVE_MS && blind) || (now < quietAt ? "first-commit" : undefined);
  const isTaken = counted.length + holders.size === 0 && !blind && !commit.reset;
  const isOverdue =
    counted.some(({ dueAt }) => now >= Math.max(dueAt, commit.at + WAVE_MS)) || (blind && now >= commit.at + OUTCOME_DUE_MS);
  const status = holders.size > 0 ? "held" : commit.reset || isOverdue ? "unverified" : "rolling";
  return { status, counted, heldBy: [...holders].sort(), doubt, isTaken };
}

/**
 * The commit that fixes an incident finds that incident open too. `fresh`: it has only just arrived, its wave is still
 * passing, or a change to what fails is being checked. `untried`: what fails has yet to get to it. `sure`: the incident does keep it back.
 */
export function certaintyOf(rollout: Rollout, commit: CommitState, id: string): "fresh" | "untried" | "sure" {
  const { store, movedAt, debts } = rollout;
  const { least, most } = TRIES_COMMIT_WITHIN_MS;
  const incident = store.ifOpen(id);
  if (!incident || commit.blame?.[id]) return "sure";
  const { reporter, holder } = incident.finding;
  const failing = [reporter, holder].flatMap((each) => store.find(each?.ref) ?? []).filter(({ failure }) => failure);
  const owed = debts.filter(({ object, at }) => at >= commit.at - SECOND_MS && failing.some(({ ref }) => sameRef(ref, object)));
  if (owed.length > 0) return owed.some(({ failed, at }) => failed || store.now >= at + most) ? "sure" : "fresh";
  const hasTried = ({ ref, failure }: FluxObject): boolean =>
    (failure?.since ?? 0) >= commit.at - SAME_RUN_MS ||
    (isKustomization(ref) && !failure?.early && rollout.arrivalOf(failure?.lastRevision) >= commit.at);
  if (failing.some(hasTried) || store.now >= commit.at + most) return "sure";
  if (store.now < Math.max(commit.at + least, movedAt + WAVE_MS)) return "fresh";
  const isUntried = ({ failure, wait }: FluxObject): boolean =>
    Boolean(wait) || store.now < commit.at + least + (failure?.fault.durationMs ?? 0);
  return failing.some(isUntried) ? "untried" : "sure";
}

function pendingOf({ kustomization, ref, why }: Reason): Pending {
  const changed = isKustomization(ref) ? {} : isRelease(ref) ? { release: toRef(ref) } : { changed: toRef(ref) };
  return { ...toRef(kustomization), why, ...changed };
}

/** Who has taken a commit, who has not, and whom it goes without. */
export function countsOf(
  kustomizations: FluxObject[],
  reasons: Reason[],
): Pick<Commit, "takenCount" | "pending" | "pendingCount" | "uncounted" | "uncountedCount"> {
  const pending = uniqueRefs(reasons.filter(({ uncounted }) => !uncounted).map(pendingOf));
  const uncounted = uniqueRefs(reasons.flatMap(({ ref, uncounted: why }) => (why ? { ...toRef(ref), why } : [])));
  const others = new Set([...pending, ...uncounted].map(refKey));
  return {
    takenCount: kustomizations.filter(({ ref }) => !others.has(refKey(ref))).length,
    pending: pending.slice(0, MAX_LISTED),
    pendingCount: pending.length,
    uncounted: uncounted.slice(0, MAX_LISTED),
    uncountedCount: uncounted.length,
  };
}

/** A commit as it was stored, which is all that there is to say of one that is live. */
export function viewOfLive({ source }: CommitLog, commit: CommitState): Commit {
  const {
    liveAt,
    firstLiveAt = liveAt,
    heldBy = [],
    blame = {},
    taken: { count = 0, uncounted = [], uncountedCount = 0 } = {},
  } = commit;
  const blamed = (how: string): string[] => Object.keys(blame).filter((id) => blame[id] === how);
  return {
    source,
    ...named(commit),
    status: "live",
    liveAt: liveAt ? iso(liveAt) : null,
    firstLiveAt: firstLiveAt ? iso(firstLiveAt) : null,
    ...{ takenCount: count, pending: [], pendingCount: 0, uncounted, uncountedCount, missing: [] },
    ...{ heldBy, broke: blamed("alone"), mayHaveBroken: blamed("among") },
  };
}

export function viewOf(rollout: Rollout, commit: CommitState, reasons: Reason[], kustomizations: FluxObject[]): Commit {
  const { status, counted, heldBy, doubt } = verdictOf(rollout, commit, reasons);
  const overdue = status === "unverified" ? counted.filter(({ dueAt }) => rollout.store.now >= dueAt) : [];
  return {
    ...viewOfLive(rollout.log, commit),
    ...countsOf(kustomizations, reasons),
    status,
    heldBy,
    missing: uniqueRefs(overdue.map(({ ref, missing }) => ({ ...toRef(ref), why: missing }))).slice(0, MAX_LISTED),
    mayMend: (status === "held" && heldBy.every((id) => certaintyOf(rollout, commit, id) !== "sure")) || undefined,
    doubt,
  };
}
