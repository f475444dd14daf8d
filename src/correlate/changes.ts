import { isFluxObject } from "../flux/kinds.ts";
import type { Applied } from "../flux/read-event.ts";
import { isKustomization, refKey, refLabel, sameRef } from "../incident/ref.ts";
import { cameAfter, creditLateFix } from "./fixes.ts";
import type { Ledger } from "./ledger.ts";
import { remove } from "./recover.ts";
import type { FluxObject, IncidentState, Stamp } from "./state.ts";
import { tellOfChanges, tellOfCommit } from "./story.ts";
import { tell } from "./timeline.ts";

const MAX_COMMITS = 100;

function later(before: Stamp | undefined, stamp: Stamp): Stamp {
  return before && before.at > stamp.at ? before : stamp;
}

function incidentsOf(ledger: Ledger, { failsIn, ended }: FluxObject, at: number): IncidentState[] {
  return ledger.incidents.all(failsIn?.map(({ id }) => id) ?? (ended && at <= ended.at && at > ended.since ? ended.ids : []));
}

/** A change to an incident's root counts whoever applied it. */
function noteRootChange(ledger: Ledger, { ref, action }: Applied, stamp: Stamp): IncidentState | undefined {
  const incident = ledger.incidents.get(ledger.roots.get(refKey(ref)));
  if (!incident || !sameRef(incident.finding.root, ref)) return undefined;
  const { episode, finding } = incident;
  const revision = finding.commit ?? ledger.find(finding.reporter?.ref)?.failure?.revision;
  if (stamp.at > (episode.resolvedAt ?? stamp.at) || !cameAfter(stamp, { since: episode.since, revision })) return undefined;
  episode.stillFailing = undefined;
  if (action !== "deleted") episode.fixed = true;
  else {
    episode.removed = "root";
    tell(ledger, incident, { at: stamp.at, type: "deleted", object: ref, text: `${refLabel(ref)} was deleted.` });
  }
  return incident;
}

function noteChild(ledger: Ledger, owner: FluxObject, { ref, action }: Applied, stamp: Stamp): FluxObject {
  const child = ledger.object(ref);
  if (action === "deleted") {
    if ((child.reconfigured?.at ?? 0) <= stamp.at) remove(ledger, child, stamp.at);
    return child;
  }
  if (child.deletedAt && stamp.at > child.deletedAt)
    Object.assign(child, { deletedAt: undefined, uid: undefined, version: undefined });
  if (!sameRef(ref, owner.ref)) child.owner = owner.ref;
  if (action === "created" && !child.heardAt) child.created = true;
  child.reconfigured = later(child.reconfigured, stamp);
  creditLateFix(ledger, child, stamp.at);
  return child;
}

/** Takes the facts from a Kustomization's list of changes. They hold however late the list comes. */
export function noteChanges(ledger: Ledger, object: FluxObject, changes: Applied[], stamp: Stamp): void {
  const values = changes.some(({ ref }) => ref.kind === "ConfigMap" || ref.kind === "Secret") || undefined;
  object.applied = later(object.applied, { ...stamp, values });
  creditLateFix(ledger, object, stamp.at);
  const touched = new Set(incidentsOf(ledger, object, stamp.at));
  for (const change of changes) {
    const rooted = noteRootChange(ledger, change, stamp);
    const child = isFluxObject(change.ref) ? noteChild(ledger, object, change, stamp) : undefined;
    for (const incident of [...(rooted ? [rooted] : []), ...(child ? incidentsOf(ledger, child, stamp.at) : [])])
      touched.add(incident);
  }
  // A wait with no visible cause may be for a dependency that did not exist.
  if (changes.some(({ ref, action }) => action === "created" && isKustomization(ref))) {
    for (const { finding, episode } of ledger.openIncidents()) if (finding.kind === "wait") episode.fixed = true;
  }
  const changed = changes.filter(({ action }) => action !== "deleted").map(({ ref }) => ref);
  for (const incident of touched) {
    tellOfCommit(ledger, incident, stamp.revision);
    tellOfChanges(ledger, incident, object.ref, changed, stamp);
  }
}

/** A source has a new revision. */
export function noteCommit(ledger: Ledger, source: FluxObject, revision: string, subject: string | undefined, at: number): void {
  if (source.ref.kind === "HelmRepository" || source.ref.kind === "HelmChart" || source.commits?.includes(revision)) return;
  const key = refKey(source.ref);
  const commits = [...(source.commits ?? []), revision];
  for (const old of commits.splice(0, commits.length - MAX_COMMITS)) ledger.commits.delete(old);
  source.commits = commits;
  // Two sources can follow one repository. Its commits count once.
  if (ledger.commits.get(revision)) return;
  ledger.commits.put(revision, { source: key, subject, at });
  ledger.state.commitAt = Math.max(ledger.state.commitAt ?? at, at);
  for (const incident of ledger.openIncidents()) {
    const { finding, episode } = incident;
    const held = finding.commit ?? ledger.find(finding.holder?.ref ?? finding.reporter?.ref ?? finding.root)?.revision;
    const heldSource = held && held !== revision ? ledger.commits.get(held)?.source : undefined;
    if (heldSource !== key || at <= episode.since || episode.releasedAt) continue;
    incident.laterCommits = (incident.laterCommits ?? 0) + 1;
    tellOfCommit(ledger, incident, revision);
  }
}
