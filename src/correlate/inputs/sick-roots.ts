import type { Controller } from "../../flux/controllers.ts";
import { isRelease } from "../../flux/kinds.ts";
import type { SnapshotReading } from "../../flux/sightings.ts";
import type { Workload } from "../../flux/workloads.ts";
import { refKey, sameRef } from "../../incident/ref.ts";
import { lastChangeOf } from "../commits/origins.ts";
import { blameOf } from "../incidents/blame.ts";
import { addCommitEntry } from "../incidents/entries.ts";
import { findingOf, setFinding } from "../incidents/finding.ts";
import { openIncident, reopenIncident } from "../incidents/lifecycle.ts";
import { setMember } from "../incidents/members.ts";
import { record, stillFailingOf } from "../incidents/verdict.ts";
import type { End, Finding, IncidentState } from "../store/incident.ts";
import type { Store } from "../store/store.ts";
import { CHANGE_TO_ERROR_MS, SNAPSHOT_INTERVAL_MS } from "../store/timings.ts";

// What only snapshots show to be broken: a Flux controller that is down, and a sick workload that Flux has passed.

/** A crash-looping pod is ready now and then, and one snapshot may lack a workload. */
const WELL_SNAPSHOTS = 2;

function openSighted(
  store: Store,
  [root, ...others]: Workload[],
  more: Partial<Finding>,
  since: number,
  at: number,
): IncidentState {
  const { ref } = root as Workload;
  const blockers = [ref, ...others.map((other) => other.ref)].map((blocker) => ({ ...blocker, status: "InProgress" }));
  const end: End = { root: ref, blockers, cause: "workload-not-ready", confidence: "certain", guess: false };
  const finding: Finding = { ...findingOf("fault", end), rank: 1, early: "pod", pods: root, ...more };
  const [open] = finding.keys.flatMap((key) => store.ifOpen(store.roots.get(key)) ?? []);
  const incident = open ?? reopenIncident(store, finding.keys, since, at) ?? openIncident(store, finding, since, at);
  setFinding(store, incident, finding, at);
  incident.episode.wellSnapshots = 0;
  return incident;
}

/** A person has closed its incident, or it has ended with the word that the root may still fail. */
function wasDismissed(incident: IncidentState | undefined, since: number): boolean {
  return (
    Boolean(incident && (incident.episode.closedBy ?? stillFailingOf(incident))) && (incident?.episode.resolvedAt ?? 0) >= since
  );
}

function noteController(store: Store, { name, ref, replicas }: Controller, workload: Workload, since: number, at: number): void {
  const known = store.incidents.get(store.roots.get(refKey(ref)));
  if ((known?.status === "open" && known.episode.wellSnapshots !== undefined) || wasDismissed(known, since)) return;
  // A pod that is only moving to another node is not sick, and is back in a moment.
  if (at - since < (workload.sick ? SNAPSHOT_INTERVAL_MS / 2 : store.settings.stuckAfter - SNAPSHOT_INTERVAL_MS)) return;
  // Those who cannot download an artifact name the Service in front of the controller.
  const keys = [ref, { ...ref, kind: "Service" }].map(refKey);
  const pods = replicas === 0 ? { ...workload, why: "it is scaled to 0 replicas" } : workload;
  const { id } = openSighted(store, [pods], { keys, deadEnd: { controller: name } }, since, at);
  if (name === "kustomize-controller") store.state.standstill = id;
}

/** Whether Flux has passed a sick workload that a commit has just changed, or whose incident a health check has just ended. */
function isMissed(store: Store, { ref, owner }: Workload, since: number, at: number): boolean {
  const known = store.incidents.get(store.roots.get(refKey(ref)));
  const applier = store.find(owner);
  if (!applier || applier.run || (applier.failure && isRelease(applier.ref)) || known?.status === "open") return false;
  const changedAt = lastChangeOf(store, ref, owner)?.at ?? 0;
  // A release's Jobs come and go by themselves, and Helm waits for its hooks.
  const changedIt = (since === 0 || since >= changedAt) && !(isRelease(applier.ref) && ref.kind === "Job");
  const passedAt = Math.max(changedIt ? changedAt : 0, known?.episode.resolvedAt ?? 0);
  const seenTwiceSince = at - passedAt > SNAPSHOT_INTERVAL_MS;
  return seenTwiceSince && at - passedAt < CHANGE_TO_ERROR_MS && !wasDismissed(known, changedAt);
}

function openMissed(store: Store, missed: Workload[], at: number): void {
  const [{ ref, owner }] = missed as [Workload];
  const change = lastChangeOf(store, ref, owner);
  const recent = change && at - change.at < CHANGE_TO_ERROR_MS ? change : undefined;
  const applier = store.find(owner);
  const metadata = { ...store.find(applier?.owner)?.metadata, ...applier?.metadata };
  const incident = openSighted(store, missed, { ...blameOf(store, recent), metadata }, recent?.at ?? at, at);
  addCommitEntry(store, incident, recent?.revision);
  // It holds nothing up, but routes and teams find an incident by its members.
  if (!applier) return;
  const member = {
    ...applier.ref,
    metadata,
    role: "failing",
    link: "stated",
    episode: incident.episodeCount,
    live: false,
  } as const;
  setMember(store, incident, refKey(applier.ref), member);
}

/** Lets an incident end that snapshots have kept open, once they show its root well or gone. */
function noteWell(store: Store, incident: IncidentState, { workloads, sickSince }: Sights, at: number): void {
  const { id, finding, episode } = incident;
  if (episode.wellSnapshots === undefined) return;
  const shown = finding.blockers.flatMap((ref) => workloads.get(refKey(ref)) ?? []);
  const isUnwell = ({ ref, ready }: Workload): boolean => (finding.deadEnd?.controller ? sickSince.has(refKey(ref)) : !ready);
  episode.wellSnapshots = shown.some(isUnwell) ? 0 : episode.wellSnapshots + 1;
  if (episode.wellSnapshots < WELL_SNAPSHOTS) return;
  episode.wellSnapshots = undefined;
  record(incident, shown.length > 0 ? "recovered" : "root-deleted");
  const isChanged = ({ ref, owner, generation = 0 }: Workload): boolean =>
    (lastChangeOf(store, ref, owner)?.at ?? 0) > episode.openedAt ||
    (sameRef(ref, finding.root) && generation > (finding.rootGeneration ?? generation));
  if (shown.some(isChanged)) record(incident, "changed");
  store.lostMembers.set(id, { at });
}

interface Sights extends Pick<SnapshotReading, "workloads" | "controllers"> {
  sickSince: Map<string, number>;
}

export function noteSickRoots(store: Store, sights: Sights, at: number): void {
  const { workloads, controllers, sickSince } = sights;
  for (const incident of store.openIncidents()) noteWell(store, incident, sights, at);
  for (const incident of store.incidents.all(store.ended.keys())) {
    const { root, reporter } = incident.finding;
    const isReady = incident.episode.stillFailing && workloads.get(refKey(root))?.ready;
    if (isReady && !store.find(reporter?.ref)?.failure) record(incident, "root-well");
  }
  const missed: Workload[] = [];
  for (const [key, since] of sickSince) {
    const workload = workloads.get(key) as Workload;
    const controller = controllers.find(({ ref, up }) => !up && refKey(ref) === key);
    if (controller) noteController(store, controller, workload, since, at);
    else if (isMissed(store, workload, since, at)) missed.push(workload);
  }
  // Several workloads of one release, or of one Kustomization, are one incident.
  for (const group of Map.groupBy(missed, ({ owner }) => owner && refKey(owner)).values()) openMissed(store, group, at);
}
