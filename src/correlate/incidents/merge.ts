import { refLabel, sameRef } from "../../incident/ref.ts";
import type { IncidentState } from "../store/incident.ts";
import { natureOfFinding } from "../store/incident.ts";
import type { Store } from "../store/store.ts";
import { BURST_MS, HELD_UP_MS, OUTAGE_POSTED_LATER_MS } from "../store/timings.ts";
import { setFinding } from "./finding.ts";
import { dropIncident, endIncident, resolveIncident } from "./lifecycle.ts";
import { memberOf, membersOf, noteBlocking, setMember } from "./members.ts";
import { addEntry, copyTimeline } from "./timeline.ts";
import { mergeFacts } from "./verdict.ts";

/** The engine is not told what was posted. An outage is posted only after the longer `blip`, so it yields to a fault of about its age. */
function postingOrder(store: Store, { id, episode, finding }: IncidentState): number {
  if (store.delivered.get(id) === undefined) return Number.POSITIVE_INFINITY;
  return episode.openedAt + (natureOfFinding(finding) === "outage" ? OUTAGE_POSTED_LATER_MS : 0);
}

function moveMembers(store: Store, from: IncidentState, to: IncidentState): void {
  const renamed = (id: string): string => (id === from.id ? to.id : id);
  for (const role of ["failing", "waiting"] as const) {
    for (const [key, member] of membersOf(store, from.id, role).entries()) {
      const there = memberOf(store, to, key);
      const episode = member.episode === from.episodeCount ? to.episodeCount : 0;
      if (!there?.live || (role === "failing" && member.live)) setMember(store, to, key, { ...member, episode });
      const object = store.objects.get(key);
      if (!object) continue;
      object.heldBy &&= [...new Set(object.heldBy.map(renamed))];
      object.failsIn &&= [
        ...new Map(object.failsIn.map((link) => [renamed(link.id) + link.of, { ...link, id: renamed(link.id) }])).values(),
      ];
    }
  }
}

/** `emptied` turned out to be `target`. Whichever was posted first survives, with the root of `target`. */
function merge(store: Store, emptied: IncidentState, target: IncidentState, at: number): IncidentState {
  const [survivor, other] = postingOrder(store, emptied) <= postingOrder(store, target) ? [emptied, target] : [target, emptied];
  const { finding } = target;
  moveMembers(store, other, survivor);
  copyTimeline(store, other, survivor);
  if (other.episode.blocking)
    noteBlocking(store, survivor, { blockedSince: other.episode.blocking.from, since: other.episode.blocking.latest });
  survivor.episode.since = Math.min(survivor.episode.since, other.episode.since);
  mergeFacts(survivor, other);
  survivor.startedAt = Math.min(survivor.startedAt, survivor.episode.since);
  // A guess's commit is kept only where it changed the very thing that turned out to be the root.
  const { commit, blame } = finding.commit || !sameRef(emptied.finding.root, finding.root) ? finding : emptied.finding;
  setFinding(store, survivor, { ...finding, commit, blame }, at);
  if (store.delivered.get(other.id) === undefined) {
    dropIncident(store, other);
    return survivor;
  }
  other.mergedInto = survivor.id;
  endIncident(store, other, "merged", at);
  addEntry(store, other, { at, type: "merged", text: `Merged into ${survivor.id}, whose root is ${refLabel(finding.root)}.` });
  addEntry(store, survivor, { at, type: "merged", text: `Took in ${other.id}, which has the same root.` });
  return survivor;
}

/**
 * A run's other events can arrive after its end: the word that its health check has passed, and its list of changes. So an
 * end that one of them could change waits for them a moment.
 */
function resolveWhenSure(store: Store, incident: IncidentState, at: number): void {
  const { id, episode } = incident;
  const { facts = [], stillFailing, since, openedAt } = episode;
  const mayBeUnchecked = (stillFailing || facts.includes("unchecked")) && !facts.includes("check-passed");
  // One that may not have been posted yet must not be kept open until it is.
  const isOld = store.now - openedAt > HELD_UP_MS;
  const mayBeFixed = isOld && facts.includes("recovered") && !facts.includes("changed") && (store.state.commitAt ?? 0) > since;
  if (!(mayBeUnchecked || mayBeFixed) || store.now >= at + BURST_MS) {
    resolveIncident(store, incident, at);
    return;
  }
  store.state.ending = { ...store.state.ending, [id]: at };
  store.wake("expireAt", at + BURST_MS);
}

/** Ends each incident that this step left with nothing failing: by a merge if its members moved, and as resolved if not. */
export function concludeStep(store: Store): void {
  const successors = new Map<string, string>();
  for (const [id, { at, movedTo }] of store.lostMembers) {
    const incident = store.ifOpen(id);
    if (!incident) continue;
    const { liveFailing, liveWaiting } = incident.episode.counts;
    if (liveFailing > 0 || incident.episode.wellSnapshots !== undefined || (incident.finding.kind === "wait" && liveWaiting > 0))
      continue;
    let targetId = movedTo;
    while (targetId && successors.has(targetId)) targetId = successors.get(targetId);
    // Where the root itself has recovered, a parent that moves on to another incident does not take this one along.
    const over = incident.finding.kind === "fault" && incident.episode.releasedAt !== undefined;
    const target = over || targetId === id ? undefined : store.ifOpen(targetId);
    if (!target) resolveWhenSure(store, incident, at);
    else if (merge(store, incident, target, at) === incident) successors.set(target.id, id);
    else successors.set(id, target.id);
  }
  store.lostMembers.clear();
}
