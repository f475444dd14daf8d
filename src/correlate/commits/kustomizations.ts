import { isRelease, WORKLOAD_KINDS } from "../../flux/kinds.ts";
import type { Reading } from "../../flux/read-event.ts";
import { refKey } from "../../incident/ref.ts";
import type { Change } from "../store/commit.ts";
import type { FluxObject } from "../store/object.ts";
import type { Store } from "../store/store.ts";
import { SAME_RUN_MS, STATUS_LAG_MS, WAVE_START_MS } from "../store/timings.ts";
import { noteList } from "./changes.ts";
import { changeOf, debtsTo, owe, settle } from "./debts.ts";
import { arrivalsOf, inferCommit, revisionBefore, setSources } from "./revisions.ts";
import { debtsOf, listedUnder, listsOf, noteMove, progressOf, reviewSoon } from "./tables.ts";

const MAX_COVERED = 200;

/** No event names a Kustomization's source. The revisions that it reports on show it. */
export function noteRevision(store: Store, object: FluxObject, revision: string, at: number): void {
  const progress = progressOf(object);
  const { at: lastAt = at, sources = [], revision: before } = progress;
  if (at < lastAt || (at === lastAt && revision === progress.applied?.after)) return;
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
  if (applied && (applied.revision === revision || at < applied.at || (at === applied.at && revision === applied.after))) return;
  progress.applied = { revision, at, after: applied?.revision };
  noteMove(store, object, at);
}

/** One whose source was in doubt, and that has run well without that source's latest commit, is another's. */
function leaveSources(store: Store, object: FluxObject, revision: string, beganAt: number): void {
  const { sources = [], unsure } = progressOf(object);
  if (object.sight || !unsure) return;
  const fits = (source: string): boolean => {
    const latest = store.objects.get(source)?.commits?.at(-1);
    return latest === revision || beganAt < (arrivalsOf(store, latest)[source] ?? 0) + WAVE_START_MS;
  };
  if (!sources.every(fits)) setSources(store, object, sources.filter(fits));
}

function noteCovered(object: FluxObject, keys: string[]): void {
  const progress = progressOf(object);
  if (progress.covers !== true && keys.length > 0)
    progress.covers = [...new Set([...(progress.covers ?? []), ...keys])].slice(-MAX_COVERED);
}

/** A check that was running before a release finished, and passed at its next poll, waits for that release. */
function notePass(store: Store, object: FluxObject, change: Change, checkMs: number, wasWell: boolean): void {
  const { at, revision, by } = change;
  const list = listsOf(store)
    .get(by)
    ?.findLast((each) => each.revision === revision);
  const wasAwaited = ({ ref, progress: { good } = {} }: FluxObject): boolean =>
    isRelease(ref) && good !== undefined && at - good.at <= Math.min(SAME_RUN_MS + STATUS_LAG_MS, checkMs - SAME_RUN_MS);
  noteCovered(
    object,
    store.objects
      .all(list?.changed ?? [])
      .filter(wasAwaited)
      .map(({ ref }) => refKey(ref)),
  );
  // After a good run, only one that changed something reports that its check has passed.
  if (!list && wasWell) noteList(store, by, change, undefined);
}

/** A workload that a commit changed and that a check has found unready needs evidence of its own: the check can be dropped. */
function noteFailedCheck(store: Store, object: FluxObject, blockers: FluxObject["ref"][], at: number): void {
  const by = refKey(object.ref);
  if (at > (object.progress?.changed?.at ?? 0) || object.progress?.changed?.paidAt) noteCovered(object, blockers.map(refKey));
  const runs = debtsOf(store).get(by) ?? [];
  const lists =
    listsOf(store)
      .get(by)
      ?.filter((list) => runs.some(({ revision }) => revision === list.revision)) ?? [];
  for (const blocker of blockers.filter(({ kind }) => WORKLOAD_KINDS.has(kind)))
    for (const list of lists.filter(({ changed }) => changed?.includes(refKey(blocker))))
      owe(store, { ...changeOf(list), object: blocker, kind: "spec", appliedBy: by, doubted: true, failed: true });
}

/** A Kustomization has run well, which also pays for what its check is known to cover. */
export function noteGoodRun(store: Store, object: FluxObject, at: number, beganAt: number, revision: string | undefined): void {
  const progress = progressOf(object);
  const { good } = progress;
  if (at < (good?.at ?? 0)) return;
  progress.good = {
    at,
    beganAt: good?.at === at && good.revision === revision ? Math.min(good.beganAt, beganAt) : beganAt,
    revision,
  };
  for (const key of new Set([object.ref, ...debtsTo(store, object).map((debt) => debt.object)].map(refKey)))
    settle(store, key, at);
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
  const isNew = applied?.revision !== revision || at <= applied.at + STATUS_LAG_MS;

  if (reading.type === "passed")
    notePass(
      store,
      object,
      change,
      reading.runMs ?? 0,
      isNew && !isOwing && good !== undefined && good.revision === before?.revision,
    );
  if (succeeded) {
    noteGoodRun(store, object, at, at - (reading.runMs ?? 0), revision);
    leaveSources(store, object, revision, at - (reading.runMs ?? 0));
  }
  // A run's list can share its second with that run's outcome. A wait in that second is the next run's.
  if (reading.type === "waiting" || reading.type === "applied")
    progress.unreadyAt = Math.max(progress.unreadyAt ?? 0, reading.type === "waiting" ? at : at - 1);
  settle(store, by, at);
  if (fault?.inCheck) noteFailedCheck(store, object, fault.blockers, at);
  else if (fault && applied?.revision !== revision && !isLate) {
    const kind = "changes" in reading && reading.changes?.length ? "run" : "attempt";
    owe(store, { ...change, object: object.ref, kind, failed: true });
  }
  if (reading.type === "applied" && (isNew || isOwing)) owe(store, { ...change, object: object.ref, kind: "run" });
  return isNew || isOwing ? change : undefined;
}
