import type { Fault } from "../../flux/fault.ts";
import { finishesSilently, isApplier, isFluxObject, isRelease } from "../../flux/kinds.ts";
import { isOutage } from "../../incident/cause.ts";
import type { Ref } from "../../incident/ref.ts";
import { isKustomization, refKey, refLabel } from "../../incident/ref.ts";
import { memberOf, membersOf, touchIncidents } from "../incidents/members.ts";
import { addEntry } from "../incidents/timeline.ts";
import {
  cameAfter,
  doubtRecovery,
  mayHaveDropped,
  record,
  recordFor,
  recordRootChange,
  restsOn,
  wasFixed,
} from "../incidents/verdict.ts";
import { lookupsTable } from "../roots/dns.ts";
import { chartOf, claimsOf, claimsTable } from "../roots/follow.ts";
import { leave, setWatches } from "../roots/link.ts";
import { relink, watchersOf } from "../roots/relink.ts";
import type { IncidentState } from "../store/incident.ts";
import { type FluxObject, isWaiter } from "../store/object.ts";
import type { Store } from "../store/store.ts";
import { CHANGE_TO_ERROR_MS, LONGEST_BACK_OFF_MS, MOMENT_MS } from "../store/timings.ts";
import type { Failure, Link, Standing } from "../store/trouble.ts";
import { standingOf, withStanding } from "../store/trouble.ts";

const MAX_TOLD_RECOVERIES = 20;

type Note = (incident: IncidentState, standing: Standing) => void;

/** Takes an object out of the incidents that some of its faults led to, and that no other does. `note` says how it left each. */
export function dropFaults(store: Store, object: FluxObject, faults: Standing[], at: number, note?: Note): void {
  const { failure, failsIn = [] } = object;
  if (!failure || faults.length === 0) return;
  const key = refKey(object.ref);
  const watchers = watchersOf(store, object);
  const dropped = new Map(faults.map((standing) => [standing.id, standing]));
  const [latest, ...others] = standingOf(failure).filter(({ id }) => !dropped.has(id));
  const kept = failsIn.filter(({ of }) => !dropped.has(of));
  const left = new Map(failsIn.map(({ id, of }) => [id, dropped.get(of)]));
  for (const { id } of kept) left.delete(id);
  for (const incident of store.incidents.all([...left.keys()])) {
    leave(store, incident, object, at);
    note?.(incident, left.get(incident.id) as Standing);
  }
  if (latest) {
    // Where the fault that masked the others is over, the latest of those is again the last word.
    Object.assign(object, { failure: withStanding(failure, { ...latest, masked: undefined }, others), failsIn: kept });
    touchIncidents(store, object);
    relinkObjects(store, watchers);
    return;
  }
  for (const claim of claimsOf(object)) if (claimsTable(store).get(claim) === key) claimsTable(store).delete(claim);
  const { since, revision } = faults.reduce((first, each) => (each.since < first.since ? each : first));
  object.ended = {
    since,
    revision,
    at,
    ids: left.size > 0 ? [...left.keys()] : failure.bypassed ? (object.ended?.ids ?? []) : [],
  };
  Object.assign(object, { failure: undefined, failsIn: undefined });
  setWatches(store, object, []);
  for (const table of [store.set("failing"), store.set("fails-on-waiters"), lookupsTable(store)]) table.delete(key);
  // A parent that also fails on something else now fails on that alone.
  const parents = store.objects.all(watchers).filter((watcher) => (watcher.failsIn?.length ?? 0) > 1);
  relinkObjects(
    store,
    parents.map(({ ref }) => refKey(ref)),
  );
}

/** Takes an object out of all its incidents. */
export function clearFailure(store: Store, object: FluxObject, at: number, note?: Note): void {
  dropFaults(store, object, standingOf(object.failure), at, note);
}

function recoveryNote(store: Store, object: FluxObject, at: number, revision: string | undefined): Note {
  const givenUp = object.failure?.givenUp;
  return (incident, standing) => {
    record(incident, "recovered");
    if (wasFixed(store, incident, object, standing, revision, givenUp)) record(incident, "changed");
    if (incident.episode.counts.liveFailing >= MAX_TOLD_RECOVERIES) return;
    const text = `${refLabel(object.ref)} no longer fails for this reason.`;
    addEntry(store, incident, { at, type: "recovered", object: object.ref, text });
  };
}

/** The passing of a check is the recovery of what it waited for, which may itself say nothing. */
function recoverChecked(store: Store, links: Link[], at: number, mayBeDropped = false): void {
  for (const checked of store.objects.all(links.flatMap(({ via, proves }) => (proves && via) || []))) {
    const { failure } = checked;
    if (!failure || failure.lastAt > at) continue;
    if (mayBeDropped) {
      clearFailure(store, checked, at, (incident) => {
        doubtRecovery(store, incident, true);
        if (cameAfter(checked.reconfigured, failure)) recordRootChange(incident, "changed");
      });
      checked.failure = { ...failure, bypassed: true };
    } else {
      checked.decided = { at, version: 0 };
      recover(store, checked, at);
    }
  }
}

/** A check that has run to its end shows the releases well that it no longer lists. */
function recoverUnlisted(store: Store, { failure }: FluxObject, links: Link[], at: number): void {
  if (!failure?.fault.complete) return;
  const listed = new Set(standingOf(failure).flatMap(({ fault }) => fault.blockers.map(refKey)));
  const isUnlisted = ({ via }: Link): boolean =>
    via !== undefined && !listed.has(via) && store.objects.all([via]).some(({ ref }) => isRelease(ref));
  recoverChecked(store, links.filter(isUnlisted), at);
}

/** Evidence shows that some faults of an object are over. Its others stand. */
export function recoverFrom(store: Store, object: FluxObject, faults: Standing[], at: number, revision?: string): void {
  const links = object.failsIn?.filter(({ of }) => faults.some(({ id }) => id === of)) ?? [];
  dropFaults(store, object, faults, at, recoveryNote(store, object, at, revision));
  recoverUnlisted(store, object, links, at);
}

/** When a shared thing has served one of its victims again, the outage is over for those that would not say so. */
function noteServed(store: Store, incident: IncidentState, at: number): void {
  const { id, finding, episode } = incident;
  const shared = isOutage(finding.cause) && !isFluxObject(finding.root);
  if (!shared || (episode.servedAt !== undefined && at - episode.servedAt < LONGEST_BACK_OFF_MS)) return;
  episode.servedAt = at;
  for (const victim of store.objects.all(membersOf(store, id, "failing").keys())) {
    const isServed = ({ id: of, fault, masked, lastAt }: Standing): boolean =>
      lastAt < at &&
      (masked || isWaiter(victim) || recoversInSilence(victim.ref, fault)) &&
      Boolean(victim.failsIn?.some((link) => link.id === id && link.of === of && (!link.via || fault.aftermath)));
    recoverFrom(store, victim, standingOf(victim.failure).filter(isServed), at);
  }
}

function recoversInSilence(ref: Ref, { stalled, inAction, inCheck, aftermath }: Fault): boolean {
  return !(stalled || inAction || inCheck) && (isRelease(ref) || finishesSilently(ref) || Boolean(aftermath));
}

/** A newer revision has cut Helm's wait short. The error that this caused was no failure, and the new action will speak for itself. */
export function cancel(store: Store, object: FluxObject, at: number): void {
  object.cancelledAt = at;
  const cancelled = standingOf(object.failure).filter(({ fault }) => fault.blip);
  dropFaults(store, object, cancelled, at, (incident) => {
    record(incident, "recovered");
    record(incident, "changed");
  });
}

/** A release's success shows its chart well, unless its action may have begun with the artifact from before the chart failed. */
function recoverChart(store: Store, release: FluxObject, at: number, revision: string | undefined): void {
  const chart = chartOf(store, release.ref);
  if (!chart?.failure || chart.ref.kind !== "HelmChart" || chart.failure.lastAt >= at) return;
  const { failure, ok } = chart;
  const isNewArtifact = ok?.revision && revision ? ok.revision !== revision : at - failure.since > CHANGE_TO_ERROR_MS;
  const isReady = release.decided?.sighted === "ready" || revision === undefined;
  if (isReady || isNewArtifact || cameAfter(release.reconfigured, { since: failure.lastAt })) recover(store, chart, at);
}

/** The object is healthy as of `at`. */
export function recover(store: Store, object: FluxObject, at: number, revision?: string): void {
  const { failure, failsIn = [], ref } = object;
  if (isRelease(ref)) recoverChart(store, object, at, revision);
  if (!failure) return;
  if (failure.bypassed) recordFor(store, object, "root-well");
  const dropped = standingOf(failure).filter((each) => isApplier(ref) && each.fault.inCheck && mayHaveDropped(object, each));
  const mayBeDropped = (id: number): boolean => dropped.some((each) => each.id === id);
  const note = recoveryNote(store, object, at, revision);
  clearFailure(store, object, at, (incident, standing) => {
    note(incident, standing);
    // After a failed health check, Flux says so when one passes. After a commit to any source, a run that does not may have had none.
    const committed = revision !== standing.lastRevision || (store.state.commitAt ?? 0) > standing.since + MOMENT_MS;
    const isUnvouched = isKustomization(ref) && standing.fault.inCheck && !standing.early && !object.decided?.sighted;
    const unchecked = isUnvouched && committed;
    // The commit's own events may be on their way.
    if (isUnvouched) record(incident, "unchecked");
    const proves = failsIn.some(({ id, via }) => id === incident.id && store.objects.get(via)?.failure);
    if (mayBeDropped(standing.id) ? restsOn(incident, object) : unchecked && (proves || restsOn(incident, object)))
      doubtRecovery(store, incident, mayBeDropped(standing.id));
  });
  for (const link of failsIn) recoverChecked(store, [link], at, mayBeDropped(link.of));
  for (const incident of store.incidents.all(failsIn.flatMap(({ id, via }) => (via ? [] : id)))) noteServed(store, incident, at);
}

/** A release that was mended and needs no upgrade says nothing, so the passing of a check that it had held is all there is to see. */
export function recoverAwaited(store: Store, runner: FluxObject, at: number): void {
  const members = store.incidents.all(runner.heldBy ?? []).map((incident) => memberOf(store, incident, refKey(runner.ref)));
  for (const release of store.objects.all(members.flatMap((member) => (member?.checking && member.via) || []))) {
    const { failure, reconfigured, ref } = release;
    const mended = failure && isRelease(ref) && !failure.fault.inCheck && (reconfigured?.at ?? 0) > failure.lastAt;
    if (mended) recover(store, release, at);
  }
}

/** Links objects again. One whose chain of blockers no longer leads to an incident has recovered from that. */
export function relinkObjects(store: Store, keys: string[], fresh = false): void {
  relink(store, keys, fresh, (object, over) => {
    const failure = object.failure as Failure;
    const endedAt = store.objects.all(over.flatMap(({ via }) => via ?? [])).map(({ ended }) => ended?.at ?? 0);
    const at = Math.max(failure.lastAt, ...endedAt);
    const note = recoveryNote(store, object, at, failure.lastRevision);
    for (const { id, of } of over) {
      const incident = store.incidents.get(id) as IncidentState;
      leave(store, incident, object, at);
      note(incident, standingOf(failure).find((standing) => standing.id === of) ?? failure);
    }
    recoverUnlisted(store, object, over, at);
  });
}
