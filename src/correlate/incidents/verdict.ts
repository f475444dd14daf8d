import { isApplier, isRelease } from "../../flux/kinds.ts";
import { isWorkloadFault } from "../../incident/cause.ts";
import type { Evidence } from "../../incident/evidence.ts";
import type { Recovery } from "../../incident/incident.ts";
import { isKustomizationKey, refKey, sameRef } from "../../incident/ref.ts";
import type { EndFact, IncidentState } from "../store/incident.ts";
import { natureOfFinding } from "../store/incident.ts";
import type { FluxObject, Stamp } from "../store/object.ts";
import type { Store } from "../store/store.ts";
import { SAME_RUN_MS, SLOW_RUN_MS } from "../store/timings.ts";
import type { Standing } from "../store/trouble.ts";
import { memberOf } from "./members.ts";

// How an episode ends. Others record facts as they arrive, and only this file reads them.

type Start = Pick<Standing, "since" | "revision">;

/** The change that began a failure is not one that came after it. */
export function cameAfter(change: Stamp | undefined, { since, revision }: Start): boolean {
  return change !== undefined && change.at > since + SAME_RUN_MS && (!revision || change.revision !== revision);
}

/** Whether the object was reconfigured, or applied changes at a later revision, since it began to fail. */
export function wasChanged(store: Store, object: FluxObject, start: Start): boolean {
  const { ref, owner, reconfigured, applied, progress } = object;
  const byOwner = isRelease(ref) ? store.find(owner)?.applied : undefined;
  const inputs = isRelease(ref) ? [progress?.changed, byOwner?.values ? byOwner : undefined] : [];
  return [reconfigured, applied, ...inputs].some((change) => cameAfter(change, start));
}

/** Whether a failure that has just ended at `revision` was fixed, and did not heal by itself. */
export function wasFixed(
  store: Store,
  incident: IncidentState,
  object: FluxObject,
  failure: Standing,
  revision: string | undefined,
  givenUp: boolean | undefined,
): boolean {
  if (wasChanged(store, object, failure)) return true;
  const moved = revision && failure.revision ? revision !== failure.revision : undefined;
  // A release's revision is its chart's version, so a new one is a change to the release itself.
  if (isRelease(object.ref) && moved) return true;
  // Flux does not retry a release that it has given up on, so somebody did.
  if (isRelease(object.ref) && (givenUp || failure.fault.stalled)) return true;
  const committed = (store.state.commitAt ?? 0) > failure.since + SAME_RUN_MS;
  return natureOfFinding(incident.finding) === "manifest" && (isApplier(object.ref) ? (moved ?? committed) : committed);
}

/** A run's list of changes can arrive after its outcome. */
export function creditLateFix(store: Store, object: FluxObject, at: number): void {
  const { ended } = object;
  if (!ended || at > ended.at || !wasChanged(store, object, ended)) return;
  for (const incident of store.incidents.all(ended.ids)) {
    if (incident.episode.since > ended.at) continue;
    record(incident, "changed");
    const { stillFailing, facts } = incident.episode;
    const restsOnCheck = restsOn(incident, object) || stillFailing || facts?.includes("unchecked");
    if (isApplier(object.ref) && object.reconfigured?.at === at && restsOnCheck) doubtRecovery(store, incident, true);
  }
}

/** A commit's event can arrive after the recovery that it brought to a source or a release. */
export function creditLateCommit(store: Store, at: number): void {
  const endedSince = store.ended.entries().flatMap(([id, endedAt]) => (endedAt >= at ? id : []));
  for (const incident of store.incidents.all(endedSince)) {
    const { reporter } = incident.finding;
    const { since, resolvedAt = 0 } = incident.episode;
    const byCommit = natureOfFinding(incident.finding) === "manifest" && reporter && !isApplier(reporter.ref);
    if (byCommit && at > since + SAME_RUN_MS && at <= resolvedAt) record(incident, "changed");
  }
}

/**
 * Whether a Kustomization's spec has changed since its health check last listed a fault's blockers, and may no longer cover
 * them. A check that begins with the change can still have the old spec.
 */
export function mayHaveDropped({ reconfigured }: FluxObject, standing: Standing): boolean {
  const checkAt = standing.lastAt - (standing.fault.durationMs ?? 0);
  return cameAfter(reconfigured, standing) && (reconfigured?.at ?? 0) > checkAt - SLOW_RUN_MS;
}

/** Deploys flow again, after a change to the Kustomization's spec or with no word of a health check. Neither says anything of the root. */
export function doubtRecovery(store: Store, incident: IncidentState, specChanged: boolean): void {
  const { finding, episode } = incident;
  if (specChanged) record(incident, "spec-changed");
  episode.stillFailing = store.hasSnapshots && store.workloads.get(refKey(finding.root))?.sick ? "certain" : "likely";
}

/** Whether only the run of this Kustomization tells that the incident's workload is well. */
export function restsOn({ finding: { cause, reporter, rootReady } }: IncidentState, { ref }: FluxObject): boolean {
  return isWorkloadFault(cause) && sameRef(reporter?.ref, ref) && !rootReady;
}

/** The doubt is over when the root was seen well, or when a check has passed that is the same or was changed with the root. */
export function stillFailingOf({ status, episode: { stillFailing, facts = [] } }: IncidentState): Evidence["stillFailing"] {
  const covered = facts.includes("check-passed") && (facts.includes("root-changed") || !facts.includes("spec-changed"));
  return status !== "resolved" || covered || facts.includes("root-well") || facts.includes("root-deleted")
    ? undefined
    : stillFailing;
}

/** Records a fact for the incidents that an object fails in, or that it left with its last recovery. */
export function recordFor(store: Store, { ref, failsIn, ended }: FluxObject, fact: EndFact): void {
  for (const incident of store.incidents.all(failsIn?.map(({ id }) => id) ?? ended?.ids ?? [])) {
    // A parent sees only that its child is ready, which the child is with no check at all.
    const isParent = isKustomizationKey(memberOf(store, incident, refKey(ref))?.via);
    if (!isParent && (failsIn || incident.episode.since <= (ended?.at ?? 0))) record(incident, fact);
  }
}

export function record({ episode }: IncidentState, fact: EndFact): void {
  if (!episode.facts?.includes(fact)) episode.facts = [...(episode.facts ?? []), fact];
}

export function recordRootChange(incident: IncidentState, fact: "changed" | "root-deleted"): void {
  record(incident, fact);
  if (fact === "changed") record(incident, "root-changed");
}

/** The survivor of a merge is credited with the other's changes. It is open, so it has not recovered. */
export function mergeFacts(survivor: IncidentState, other: IncidentState): void {
  if (other.episode.facts?.includes("changed")) record(survivor, "changed");
  survivor.episode.facts &&= survivor.episode.facts.filter((fact) => fact !== "recovered");
}

export function recoveryOf({ episode: { facts = [], closedBy }, finding, status }: IncidentState): Recovery | null {
  if (status !== "resolved") return null;
  if (closedBy) return "unknown";
  const recovered = facts.includes("recovered");
  // The reporter of an outage is only one of its victims, so its deletion does not outweigh the recovery of the others.
  if (facts.includes("root-deleted") && !(recovered && natureOfFinding(finding) === "outage")) return "removed";
  if (!recovered) return facts.includes("member-deleted") ? "removed" : "unknown";
  return facts.includes("changed") ? "fixed" : "self-healed";
}
