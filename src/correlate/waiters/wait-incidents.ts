import { refKey, sameRef } from "../../incident/ref.ts";
import { blameOf, commitOfChange } from "../incidents/blame.ts";
import { addCommitEntry } from "../incidents/entries.ts";
import { findingOf, setFinding } from "../incidents/finding.ts";
import { openIncident, reopenIncident } from "../incidents/lifecycle.ts";
import { incidentsHolding, membersOf, setMember } from "../incidents/members.ts";
import { clearFailure } from "../objects/recover.ts";
import { guessAt } from "../roots/follow.ts";
import type { End, IncidentState } from "../store/incident.ts";
import type { Waiter } from "../store/object.ts";
import type { Store } from "../store/store.ts";
import { BURST_MS, WAVE_MS } from "../store/timings.ts";
import type { Due } from "./verdicts.ts";

// An incident that is about nothing but a long wait: its opening, and its root.

function changedWithWait({ wait, reconfigured }: Waiter): boolean {
  return Math.abs((reconfigured?.at ?? 0) - wait.since) <= BURST_MS;
}

/** Its error stands, unless its spec has been changed since. */
function stillFails({ failure, reconfigured }: Waiter): boolean {
  return failure !== undefined && (reconfigured?.at ?? 0) <= failure.lastAt;
}

/**
 * Those of one commit begin within seconds. Among them, one whose own spec has just changed is the likeliest to be at fault.
 * One that still fails may be the root of another incident.
 */
function longestWaiting(all: Waiter[]): Waiter {
  const waiters = all.every(stillFails) ? all : all.filter((waiter) => !stillFails(waiter));
  const oldest = waiters.reduce((first, waiter) => (waiter.wait.since < first.wait.since ? waiter : first));
  return waiters.find((waiter) => waiter.wait.since - oldest.wait.since <= BURST_MS && changedWithWait(waiter)) ?? oldest;
}

/**
 * The waiter is the root of a failure, and has been changed since, so the old error may no longer hold. What is sure is
 * that it waits, and the incident goes on as one about that. Says whether it does.
 */
function supersedeFailure(store: Store, incident: IncidentState, waiter: Waiter): boolean {
  const { failure, ref } = waiter;
  if (!failure || stillFails(waiter) || !sameRef(incident.finding.root, ref) || incident.finding.kind !== "fault") return false;
  clearFailure(store, waiter, store.now);
  setMember(store, incident, refKey(ref), undefined);
  incident.episode.releasedAt = undefined;
  return true;
}

export function openWait(store: Store, waiters: Waiter[], named: End | undefined): IncidentState {
  const oldest = longestWaiting(waiters);
  const { ref, wait, metadata } = oldest;
  const end = named ?? guessAt(ref, [ref], "dependency-not-ready", "unknown");
  const commit = changedWithWait(oldest) ? commitOfChange(oldest.reconfigured) : undefined;
  const suspended = store.find(end.root)?.sight?.suspended ? end.root : undefined;
  const finding = {
    ...findingOf("wait", end),
    early: "wait" as const,
    ...blameOf(store, commit),
    suspended,
    metadata,
  };
  const open = store.ifOpen(store.roots.get(refKey(end.root)));
  if (open && !supersedeFailure(store, open, oldest)) return open;
  const incident =
    open ?? reopenIncident(store, finding.keys, wait.since, store.now) ?? openIncident(store, finding, wait.since, store.now);
  setFinding(store, incident, finding, store.now);
  incident.episode.blocking = {
    from: wait.since,
    latest: waiters.reduce((last, waiter) => Math.max(last, waiter.wait.since), 0),
  };
  addCommitEntry(store, incident, commit?.revision);
  return incident;
}

/** The root of a wait with no visible cause is the longest-waiting of those that still wait. */
export function reviseWaitRoots(store: Store, inView: Waiter[], due: Due): void {
  for (const incident of new Set(inView.flatMap((waiter) => incidentsHolding(store, waiter)))) {
    const { finding } = incident;
    if (finding.kind !== "wait" || finding.confidence !== "unknown" || store.find(finding.root)?.wait) continue;
    const members = store.objects.all(membersOf(store, incident.id, "waiting").keys());
    const waiters = members.filter((object): object is Waiter => Boolean(object.wait && object.heldBy?.includes(incident.id)));
    // While they move on, one level after another, each would be the root for a moment.
    const left = membersOf(store, incident.id, "left").values();
    const movedAt = left.reduce((last, { movedAt = 0 }) => Math.max(last, movedAt), 0);
    if (!due(movedAt + WAVE_MS)) store.state.placeAll = true;
    else if (waiters.length > 0) {
      const { ref } = longestWaiting(waiters);
      setFinding(store, incident, { ...finding, ...findingOf("wait", guessAt(ref, [ref], finding.cause, "unknown")) }, store.now);
    }
  }
}
