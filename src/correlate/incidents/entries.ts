import { type Ref, refKey, refLabel, sameRef } from "../../incident/ref.ts";
import { commitLabel, listed, shortRevision } from "../../incident/words.ts";
import type { IncidentState } from "../store/incident.ts";
import type { FluxObject, Stamp } from "../store/object.ts";
import type { Store } from "../store/store.ts";
import type { Standing } from "../store/trouble.ts";
import { addEntry } from "./timeline.ts";

/** In an outage of hundreds of objects, the timeline has entries for the first few. */
const MAX_TOLD_OBJECTS = 20;

export function addCommitEntry(store: Store, incident: IncidentState, revision: string | undefined): void {
  const commit = revision ? store.commits.get(revision) : undefined;
  if (revision && commit)
    addEntry(store, incident, { at: commit.at, type: "commit", text: `Commit ${commitLabel({ revision, ...commit })} arrived.` });
}

export function addChangesEntry(store: Store, incident: IncidentState, by: Ref, changed: Ref[], { at, revision }: Stamp): void {
  if (changed.length === 0) return;
  const text = `${by.name} applied ${listed(changed.map(refLabel), 3)}${revision ? ` at ${shortRevision(revision)}` : ""}.`;
  addEntry(store, incident, { at, type: "applied", object: by, text });
}

/** Tells of an object's latest error, and for a newcomer of what led up to it. */
export function addFailureEntries(
  store: Store,
  incident: IncidentState,
  object: FluxObject,
  failure: Standing,
  newcomer: boolean,
): void {
  const { ref } = object;
  if (incident.episode.counts.liveFailing > MAX_TOLD_OBJECTS && !sameRef(incident.finding.reporter?.ref, ref)) return;
  if (newcomer) {
    addCommitEntry(store, incident, failure.commit);
    const { applied, owner, reconfigured } = object;
    if (applied && failure.changed) addChangesEntry(store, incident, ref, failure.changed, applied);
    if (owner && reconfigured && failure.commit && reconfigured.revision === failure.commit)
      addChangesEntry(store, incident, owner, [ref], reconfigured);
  }
  const { fault, early, lastAt } = failure;
  const type = early === "wait" ? "waiting" : (early ?? "failure");
  const fold = [refKey(ref), fault.cause, ...fault.blockers.slice(0, 10).map(refKey).sort()].join();
  addEntry(store, incident, { at: lastAt, type, object: ref, fold, text: `${refLabel(ref)}: ${fault.line}` });
}
