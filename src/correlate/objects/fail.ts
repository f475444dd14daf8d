import type { Fault } from "../../flux/fault.ts";
import { isApplier, isRelease } from "../../flux/kinds.ts";
import { CAUSES } from "../../incident/cause.ts";
import { isKustomization, refKey } from "../../incident/ref.ts";
import { commitOf } from "../incidents/blame.ts";
import { addFailureEntries } from "../incidents/entries.ts";
import { incidentsOfFaults, touchIncidents } from "../incidents/members.ts";
import { cameAfter } from "../incidents/verdict.ts";
import { lookupsTable } from "../roots/dns.ts";
import { claimsOf, claimsTable, suspectsOf } from "../roots/follow.ts";
import { lookBy } from "../store/agenda.ts";
import type { FluxObject } from "../store/object.ts";
import type { Store } from "../store/store.ts";
import { CHANGE_TO_ERROR_MS, LONGEST_BACK_OFF_MS, LONGEST_CHECK_MS, REPEAT_MS, SAME_RUN_MS } from "../store/timings.ts";
import type { Failure, Standing } from "../store/trouble.ts";
import { standingOf, withStanding } from "../store/trouble.ts";
import { recoverFrom, relinkObjects } from "./recover.ts";
import { noteUnready } from "./runs.ts";
import type { Statement } from "./standing.ts";
import { detailOf, sortStanding } from "./standing.ts";

const MAX_FORMER = 50;

export interface Report {
  fault: Fault;
  at: number;
  revision?: string;
  early?: Failure["early"];
  /** A snapshot's repeat of an error, or a late event, is no further timeout. */
  repeat?: boolean;
}

/** When the failing run began. */
function startOf({ reconfigured, ok, ref }: FluxObject, { fault, at }: Report): number {
  if (fault.durationMs !== undefined) return at - Math.min(Math.round(fault.durationMs), LONGEST_CHECK_MS);
  const upgrade =
    !isApplier(ref) && fault.inCheck && reconfigured && reconfigured.at > (ok?.at ?? 0) ? reconfigured.at : undefined;
  return [fault.startedAt, upgrade].find((time) => time !== undefined && time <= at && at - time <= CHANGE_TO_ERROR_MS) ?? at;
}

/** Whether a fault has taken another form, so that another commit may be to blame. */
function hasChanged(before: Fault, fault: Fault): boolean {
  const known = new Set(before.blockers.map(refKey));
  const otherBlockers = known.size > 0 && fault.blockers.length > 0 && !fault.blockers.some((ref) => known.has(refKey(ref)));
  return otherBlockers || before.inCheck !== fault.inCheck || CAUSES[before.cause].step !== CAUSES[fault.cause].step;
}

/** A health check that calls a release `Failed` has seen that Flux gave up on it. */
function noteGivenUp(store: Store, { fault, at }: Report): void {
  for (const blocker of fault.blockers.filter((blocker) => isRelease(blocker) && blocker.status === "Failed")) {
    const release = store.find(blocker);
    if (release?.failure && release.failure.lastAt <= at + SAME_RUN_MS) markGivenUp(store, release);
  }
}

export function markGivenUp(store: Store, object: FluxObject): void {
  if (!object.failure || object.failure.givenUp) return;
  object.failure.givenUp = true;
  touchIncidents(store, object);
}

/** The standing fault that a statement begins or continues. */
function restate(store: Store, object: FluxObject, { fault, before }: Statement, report: Report, id: number): Standing {
  const { at, revision, early, repeat } = report;
  const since = Math.max(startOf(object, report), object.ended?.at ?? 0);
  const blame = commitOf(store, object, fault, since, revision);
  const changed = object.run?.changed.length ? object.run.changed : undefined;
  const listed = new Set(fault.blockers.map(refKey));
  const former = [...new Set([...(before?.former ?? []), ...(before?.fault.blockers ?? []).map(refKey)]).difference(listed)];
  return {
    ...(before ?? { id, since, revision }),
    ...((!before || hasChanged(before.fault, fault)) && { commit: blame?.revision, commitAfter: blame?.after, changed }),
    fault,
    lastAt: Math.max(at, before?.lastAt ?? at),
    lastRevision: revision,
    early: before && !before.early ? undefined : early,
    timeouts: (before?.timeouts ?? 0) + Number(Boolean(report.fault.timedOut) && !(repeat && before && !before.early)),
    masked: undefined,
    behind: undefined,
    untestedAt: undefined,
    former: fault.inCheck && former.length > 0 ? former.slice(-MAX_FORMER) : undefined,
  };
}

/** Enters a failing object in the tables through which others find it. */
export function registerFailure(store: Store, object: FluxObject): void {
  const { ref, failure } = object;
  const key = refKey(ref);
  store.set("failing").put(key, 1);
  lookBy(store, object, store.now + 2 * REPEAT_MS);
  if (isKustomization(ref)) store.wake("learnAt", store.now + LONGEST_BACK_OFF_MS);
  for (const claim of claimsOf(object)) claimsTable(store).put(claim, key);
  if (failure?.fault.lookup)
    lookupsTable(store).put(key, { ...failure.fault.lookup, since: failure.since, lastAt: failure.lastAt });
  else if (lookupsTable(store).get(key)) lookupsTable(store).delete(key);
}

/** The object fails, as its own error, a snapshot or a long wait shows. */
export function fail(store: Store, object: FluxObject, report: Report, blockedSince?: number): void {
  const { at, revision, early, repeat } = report;
  const key = refKey(object.ref);
  let before = object.failure;
  if (before?.bypassed) {
    const anew = cameAfter(object.reconfigured, before) || (!repeat && at - before.lastAt > store.settings.reopenWithin);
    before.lastAt = at;
    if (!anew) return;
    before = undefined;
  }
  const since = Math.max(startOf(object, report), object.ended?.at ?? 0);
  noteUnready(object, since, revision);
  const fault = { ...report.fault, suspects: detailOf(report.fault) === 1 ? suspectsOf(object) : report.fault.suspects };
  const standing = standingOf(before);
  const { said, unsaid, over } = sortStanding(object, standing, fault, revision);
  const id = Math.max(-1, ...standing.map((each) => each.id)) + 1;
  const [latest, ...alsoSaid] = said.map((statement) => restate(store, object, statement, report, id));
  // Only an error of Flux's can mask a fault. A sick pod adds one.
  const masked = unsaid.map((each) => ({ ...each, masked: each.masked || !early || undefined }));
  const whole = {
    blockedSince: Math.min(blockedSince ?? since, since),
    ...before,
    // A new error shows that Flux has tried again. A rollback follows each failure, but an uninstall not the last.
    ...(!repeat && {
      givenUp: undefined,
      retried: (before && !before.early) || undefined,
      failedUndo: fault.failedUndo ?? (fault.aftermath ? before?.failedUndo : undefined),
      rolledBack: before?.rolledBack === "rollback" && fault.inAction ? ("rollback" as const) : undefined,
    }),
  };
  const failure = withStanding(whole, latest as Standing, [...alsoSaid, ...masked]);
  object.failure = failure;
  if (fault.durationMs && isApplier(object.ref) && !early)
    object.longestCheckMs = Math.max(object.longestCheckMs ?? 0, fault.durationMs);

  registerFailure(store, object);
  const inBefore = new Set(object.failsIn?.map((link) => link.id));
  relinkObjects(store, [key], true);
  recoverFrom(store, object, over, failure.lastAt, revision);
  noteGivenUp(store, report);
  if (fault.failedUndo || [...standing, ...masked].some((each) => each.masked)) touchIncidents(store, object);
  for (const { incident, standing } of incidentsOfFaults(store, object))
    if (inBefore.has(incident.id) && !standing.masked)
      addFailureEntries(store, incident, object, { ...standing, fault: report.fault }, false);
}
