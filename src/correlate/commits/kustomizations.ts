import type { Fault } from "../../flux/fault.ts";
import { isRelease, WORKLOAD_KINDS } from "../../flux/kinds.ts";
import type { Reading } from "../../flux/read-event.ts";
import { type Ref, refKey, toRef } from "../../incident/ref.ts";
import { SECOND_MS } from "../../incident/time.ts";
import type { Change } from "../store/commit.ts";
import type { FluxObject } from "../store/object.ts";
import type { Store } from "../store/store.ts";
import { MOMENT_MS, SAME_RUN_MS, WAVE_MS } from "../store/timings.ts";
import { noteList } from "./changes.ts";
import { changeOf, owe, settle, settleAround } from "./debts.ts";
import { arrivalsOf, inferCommit, revisionBefore, setSources } from "./revisions.ts";
import { debtsOf, listedUnder, listsOf, noteMove, progressOf, reviewSoon } from "./tables.ts";

const MAX_COVERED = 200;

/** One run can end, and the next begin, in one second. */
function isBefore(store: Store, revision: string, other = ""): boolean {
  return (store.commits.get(revision)?.at ?? 0) < (store.commits.get(other)?.at ?? 0);
}

/** No event names a Kustomization's source. The revisions that it reports on show it. */
export function noteRevision(store: Store, object: FluxObject, revision: string, at: number): void {
  const progress = progressOf(object);
  const { at: lastAt = at, sources = [], revision: before } = progress;
  if (at < lastAt || (at === lastAt && isBefore(store, revision, before))) return;
  Object.assign(progress, { at, revision });
  if (revision === before) return;
  const [only, another] = sources;
  if (only && !another && at > lastAt && !store.commits.get(revision)) inferCommit(store, only, revision, at);
  const possible = Object.keys(arrivalsOf(store, revision));
  const confirmed = sources.filter((source) => possible.includes(source));
  if (confirmed.length === 0 && (possible.length > 0 || !only)) progress.joinedAt = at;
  const found = [confirmed, possible, sources].find(({ length }) => length > 0) ?? [];
  setSources(store, object, found);
  progress.unsure = (found.length > 0 && (found.length > 1 || possible.length === 0)) || undefined;
  reviewSoon(store, found);
  // Those that shared its last revision, from before Holdup ran, share its source.
  if (found.length > 0) for (const other of listedUnder(store, before)) setSources(store, other, found);
}

export function noteApplied(store: Store, object: FluxObject, revision: string, at: number): void {
  const progress = progressOf(object);
  const { applied } = progress;
  if (
    applied &&
    (applied.revision === revision || at < applied.at || (at === applied.at && isBefore(store, revision, applied.revision)))
  )
    return;
  progress.firstApplied ??= revision;
  progress.applied = { revision, at, after: applied?.revision };
  noteMove(store, object, at);
}

/** One whose source was in doubt, and that has run well without that source's latest commit, is another's. */
function leaveSources(store: Store, object: FluxObject, revision: string, beganAt: number): void {
  const { sources = [], unsure } = progressOf(object);
  if (object.sight || !unsure) return;
  const fits = (source: string): boolean => {
    const latest = store.objects.get(source)?.commits?.at(-1);
    return latest === revision || beganAt < (arrivalsOf(store, latest)[source] ?? 0) + WAVE_MS;
  };
  if (!sources.every(fits)) setSources(store, object, sources.filter(fits));
}

/** A check that began at this time covers these objects. What earlier checks covered no longer holds if its spec has changed. */
function noteCovered(object: FluxObject, refs: Ref[], beganAt: number): void {
  const progress = progressOf(object);
  const { covers, coversAt = 0, specAt = 0 } = progress;
  const known = coversAt > specAt + MOMENT_MS || beganAt <= specAt + MOMENT_MS ? covers : undefined;
  if (refs.length === 0 || known === true || beganAt < coversAt) return;
  progress.covers = [...new Set([...(known ?? []), ...refs.map(refKey)])].slice(-MAX_COVERED);
  progress.coversAt = beganAt;
}

/** A check that was running before a release finished, and passed at its next poll, waits for that release. */
function notePass(store: Store, object: FluxObject, changed: string[], at: number, checkMs: number): void {
  const wasAwaited = ({ ref, progress: { good } = {} }: FluxObject): boolean =>
    isRelease(ref) &&
    good !== undefined &&
    good.at <= at &&
    at - good.at <= Math.min(SAME_RUN_MS + MOMENT_MS, checkMs - SAME_RUN_MS);
  const awaited = store.objects.all(changed).flatMap((each) => (wasAwaited(each) ? each.ref : []));
  noteCovered(object, awaited, at - checkMs);
}

/** A workload that a commit changed and that a check has found unready needs evidence of its own: the check can be dropped. */
function noteFailedCheck(store: Store, object: FluxObject, { blockers, durationMs = 0 }: Fault, at: number): void {
  const by = refKey(object.ref);
  noteCovered(object, blockers, at - durationMs);
  const [runs = [], lists = []] = [debtsOf(store).get(by), listsOf(store).get(by)];
  for (const list of lists.filter((each) => runs.some(({ revision }) => revision === each.revision)))
    for (const blocker of blockers.filter((ref) => WORKLOAD_KINDS.has(ref.kind) && list.changed?.includes(refKey(ref))))
      owe(store, { ...changeOf(list), object: toRef(blocker), kind: "spec", appliedBy: by, doubted: true, failed: true });
}

function noteGoodRun(store: Store, object: FluxObject, at: number, beganAt: number, revision: string): void {
  const progress = progressOf(object);
  const last = progress.good?.revision === revision ? progress.good : undefined;
  if (at < (progress.good?.at ?? 0)) return;
  // Only a new spec has it run again at once with the same revision.
  const isRerun = (last && at > last.at + SECOND_MS && Math.abs(beganAt - last.at) <= MOMENT_MS) || undefined;
  progress.good = last?.at === at ? { ...last, beganAt: Math.min(last.beganAt, beganAt) } : { at, beganAt, revision, isRerun };
  settleAround(store, object, at);
  leaveSources(store, object, revision, beganAt);
}

/** Follows a Kustomization from revision to revision. Gives the change that its event's list stands for, if any. */
export function followRun(store: Store, object: FluxObject, reading: Reading, at: number, revision: string): Change | undefined {
  const [by, progress] = [refKey(object.ref), progressOf(object)];
  const { good, applied: before } = progress;
  const fault = reading.type === "failed" ? reading.fault : undefined;
  const succeeded = reading.type === "reconciled" || reading.type === "passed";
  noteRevision(store, object, revision, at);
  if (succeeded || reading.type === "applied" || fault?.inCheck) noteApplied(store, object, revision, at);
  const { applied, createdAfter } = progress;
  const isLate = applied !== undefined && applied.revision !== revision && at <= applied.at;
  const after = isLate ? revisionBefore(store, revision) : applied?.revision === revision ? applied.after : applied?.revision;
  const change = { by, after: after ?? createdAfter, revision, at };
  const isOwing =
    progress.owes &&
    debtsOf(store)
      .get(by)
      ?.some((debt) => debt.by === by);
  // Flux also applies what has drifted, and runs into outages, at a revision that it has long had.
  const isNew = applied?.revision !== revision || at <= applied.at + MOMENT_MS;

  if (reading.type === "passed") {
    const list = listsOf(store)
      .get(by)
      ?.findLast((each) => each.revision === revision);
    notePass(store, object, list?.changed ?? [], at, reading.runMs ?? 0);
    // After a good run, only one that changed something reports that its check has passed.
    if (!list && isNew && !isOwing && good && good.revision === before?.revision) noteList(store, by, change, undefined);
  }
  if (succeeded) noteGoodRun(store, object, at, at - (reading.runMs ?? 0), revision);
  // A run's list can share its second with that run's outcome. A wait in that second is the next run's.
  if (reading.type === "waiting" || reading.type === "applied")
    progress.unreadyAt = Math.max(progress.unreadyAt ?? 0, reading.type === "waiting" ? at : at - 1);
  settle(store, by, at);
  if (fault?.inCheck) noteFailedCheck(store, object, fault, at);
  else if (fault && applied?.revision !== revision && !isLate) {
    const kind = "changes" in reading && reading.changes?.length ? "run" : "attempt";
    owe(store, { ...change, object: object.ref, kind, failed: true });
  }
  if (reading.type === "applied" && (isNew || isOwing)) owe(store, { ...change, object: object.ref, kind: "run" });
  return isNew || isOwing ? change : undefined;
}
