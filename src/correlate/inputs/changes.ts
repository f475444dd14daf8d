import { isFluxObject } from "../../flux/kinds.ts";
import type { Applied } from "../../flux/read-event.ts";
import { isKustomization, refKey, refLabel, sameRef } from "../../incident/ref.ts";
import { appliedBefore, blameLate } from "../incidents/blame.ts";
import { addChangesEntry, addCommitEntry } from "../incidents/entries.ts";
import { touchIncidents } from "../incidents/members.ts";
import { addEntry } from "../incidents/timeline.ts";
import { cameAfter, creditLateFix, recordRootChange } from "../incidents/verdict.ts";
import { remove } from "../objects/remove.ts";
import type { IncidentState } from "../store/incident.ts";
import type { FluxObject, Stamp } from "../store/object.ts";
import type { Store } from "../store/store.ts";
import { SAME_RUN_MS } from "../store/timings.ts";

function later(before: Stamp | undefined, stamp: Stamp): Stamp {
  return before && before.at > stamp.at ? before : stamp;
}

function incidentsOf(store: Store, { failsIn, ended }: FluxObject, at: number): IncidentState[] {
  return store.incidents.all(failsIn?.map(({ id }) => id) ?? (ended && at <= ended.at && at > ended.since ? ended.ids : []));
}

/** A change to an incident's root counts whoever applied it. */
function noteRootChange(store: Store, { ref, action }: Applied, stamp: Stamp): IncidentState | undefined {
  const incident = store.incidents.get(store.roots.get(refKey(ref)));
  if (!incident || !sameRef(incident.finding.root, ref)) return undefined;
  const { episode, finding } = incident;
  const revision = finding.commit ?? store.find(finding.reporter?.ref)?.failure?.revision;
  if (stamp.at > (episode.resolvedAt ?? stamp.at) || !cameAfter(stamp, { since: episode.since, revision })) return undefined;
  recordRootChange(incident, action === "deleted" ? "root-deleted" : "changed");
  if (action === "deleted") {
    addEntry(store, incident, { at: stamp.at, type: "deleted", object: ref, text: `${refLabel(ref)} was deleted.` });
  }
  return incident;
}

function noteChild(store: Store, owner: FluxObject, { ref, action }: Applied, stamp: Stamp): FluxObject {
  const child = store.object(ref);
  if (action === "deleted") {
    if ((child.reconfigured?.at ?? 0) <= stamp.at) remove(store, child, stamp.at);
    return child;
  }
  if (child.deletedAt && stamp.at > child.deletedAt) {
    store.setDeleted(child, undefined);
    Object.assign(child, { uid: undefined, version: undefined });
  }
  if (!sameRef(ref, owner.ref)) child.owner = owner.ref;
  if (action === "created" && !child.heardAt) child.created = true;
  if (action === "created" && (child.ok?.at ?? stamp.at) >= stamp.at - SAME_RUN_MS) child.createdAt = stamp.at;
  child.reconfigured = later(child.reconfigured, stamp);
  creditLateFix(store, child, stamp.at);
  blameLate(store, child, stamp.at);
  if (action === "created" && isKustomization(ref)) store.state.createdAt = Math.max(store.state.createdAt ?? 0, stamp.at);
  // A release that Flux had given up on is tried again.
  touchIncidents(store, child);
  return child;
}

/** Takes the facts from a Kustomization's list of changes. They hold however late the list comes. */
export function noteChanges(store: Store, object: FluxObject, changes: Applied[], { at, revision }: Stamp): void {
  const { ok } = object;
  const drift = (ok !== undefined && ok.revision === revision && ok.at < at - SAME_RUN_MS) || undefined;
  const stamp = { at, revision, after: appliedBefore(object, revision), drift };
  const values = changes.some(({ ref }) => ref.kind === "ConfigMap" || ref.kind === "Secret") || undefined;
  object.applied = later(object.applied, { ...stamp, values });
  creditLateFix(store, object, stamp.at);
  const touched = new Set(incidentsOf(store, object, stamp.at));
  for (const change of changes) {
    const rooted = noteRootChange(store, change, stamp);
    const child = isFluxObject(change.ref) ? noteChild(store, object, change, stamp) : undefined;
    for (const incident of [...(rooted ? [rooted] : []), ...(child ? incidentsOf(store, child, stamp.at) : [])])
      touched.add(incident);
  }
  const changed = changes.filter(({ action }) => action !== "deleted").map(({ ref }) => ref);
  for (const incident of touched) {
    addCommitEntry(store, incident, stamp.revision);
    addChangesEntry(store, incident, object.ref, changed, stamp);
  }
}

/** Tells of a new commit in the timeline of each open incident that keeps its source's commits back. */
export function noteLaterCommit(store: Store, source: FluxObject, revision: string, at: number): void {
  const key = refKey(source.ref);
  for (const incident of store.openIncidents()) {
    const { finding, episode } = incident;
    const held = finding.commit ?? store.find(finding.holder?.ref ?? finding.reporter?.ref ?? finding.root)?.revision;
    const heldSource = held && held !== revision ? store.commits.get(held)?.source : undefined;
    if (heldSource !== key || at <= episode.since || episode.releasedAt) continue;
    addCommitEntry(store, incident, revision);
  }
}
