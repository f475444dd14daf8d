import { type Ref, refKey, refLabel, sameRef } from "../incident/ref.ts";
import { commitLabel, listed, shortRevision } from "../incident/words.ts";
import type { Ledger } from "./ledger.ts";
import type { FluxObject, IncidentState, Stamp } from "./state.ts";
import { tell } from "./timeline.ts";

/** In an outage of hundreds of objects, the first few tell the story. */
const MAX_TOLD_OBJECTS = 20;

export function tellOfCommit(ledger: Ledger, incident: IncidentState, revision: string | undefined): void {
  const commit = revision ? ledger.commits.get(revision) : undefined;
  if (revision && commit)
    tell(ledger, incident, { at: commit.at, type: "commit", text: `Commit ${commitLabel({ revision, ...commit })} arrived.` });
}

export function tellOfChanges(ledger: Ledger, incident: IncidentState, by: Ref, changed: Ref[], { at, revision }: Stamp): void {
  if (changed.length === 0) return;
  const text = `${by.name} applied ${listed(changed.map(refLabel), 3)}${revision ? ` at ${shortRevision(revision)}` : ""}.`;
  tell(ledger, incident, { at, type: "applied", object: by, text });
}

/** Tells of an object's latest error, and for a newcomer of what led up to it. */
export function tellOfFailure(ledger: Ledger, incident: IncidentState, object: FluxObject, newcomer: boolean): void {
  const { ref, failure } = object;
  if (!failure || (incident.episode.counts.liveFailing > MAX_TOLD_OBJECTS && !sameRef(incident.finding.reporter?.ref, ref)))
    return;
  if (newcomer) {
    tellOfCommit(ledger, incident, failure.commit);
    const { applied, owner, reconfigured } = object;
    if (applied && failure.changed) tellOfChanges(ledger, incident, ref, failure.changed, applied);
    if (owner && reconfigured && failure.commit && reconfigured.revision === failure.commit)
      tellOfChanges(ledger, incident, owner, [ref], reconfigured);
  }
  const { fault, early, lastAt } = failure;
  const type = early === "wait" ? "waiting" : (early ?? "failure");
  const fold = [refKey(ref), fault.cause, ...fault.blockers.slice(0, 10).map(refKey).sort()].join();
  tell(ledger, incident, { at: lastAt, type, object: ref, fold, text: `${refLabel(ref)}: ${fault.line}` });
}
