import { refKey } from "../../incident/ref.ts";
import type { IncidentState, Member } from "../store/incident.ts";
import type { FluxObject } from "../store/object.ts";
import type { Store } from "../store/store.ts";
import { memberOf, membersOf, setMember } from "./members.ts";
import { addEntry } from "./timeline.ts";
import { record } from "./verdict.ts";

// What becomes of a waiter's place in an incident when it moves on.

/** Counts again the waiters that moved on at or after `from`. */
export function restoreLeft(store: Store, incident: IncidentState, from = 0): void {
  const left = membersOf(store, incident.id, "left");
  for (const [key, { movedAt = 0, ...member }] of left.entries()) {
    if (movedAt < from) continue;
    left.delete(key);
    if (!memberOf(store, incident, key)) setMember(store, incident, key, member);
  }
}

/** Something that blocked has recovered. Waiters that moved on from then were held after all. */
export function noteRelease(store: Store, incident: IncidentState, at: number): void {
  if (at >= (incident.episode.releasedAt ?? Number.POSITIVE_INFINITY)) return;
  incident.episode.releasedAt = at;
  if (incident.finding.kind !== "wait") restoreLeft(store, incident, at);
}

export function setAside(store: Store, incident: IncidentState, member: Member, at: number): void {
  membersOf(store, incident.id, "left").put(refKey(member), { ...member, live: false, movedAt: at });
}

/** An open incident about a wait counts only those that still wait. Those that waited for long are counted again when it ends. */
function leaveWait(store: Store, incident: IncidentState, member: Member, at: number, seen: boolean): void {
  const { since = 0, link } = member;
  store.lostMembers.set(incident.id, { at });
  // Its root may have to pass to one that still waits.
  store.state.placeAll = true;
  if (seen) record(incident, "recovered");
  const isFounder = since <= (incident.episode.blocking?.latest ?? 0);
  if (isFounder) noteRelease(store, incident, at);
  const stays = incident.status !== "open" || member.episode !== incident.episodeCount;
  setMember(store, incident, refKey(member), stays ? { ...member, live: false } : undefined);
  if (!stays && (isFounder || link === "stated" || at - since >= store.settings.stuckAfter))
    setAside(store, incident, member, at);
}

/** If nothing had recovered by then, it was not this fault that held the waiter, unless the recovery's event is only late. */
function leaveFault(store: Store, incident: IncidentState, member: Member, at: number, seen: boolean): void {
  const { releasedAt } = incident.episode;
  const wasHeld =
    member.link === "stated" || member.episode !== incident.episodeCount || (releasedAt ?? Number.POSITIVE_INFINITY) <= at;
  // After a recovery, thousands may move on, and nothing depends any more on which of them have.
  if (wasHeld && releasedAt !== undefined) return;
  setMember(store, incident, refKey(member), wasHeld ? { ...member, live: false } : undefined);
  if (wasHeld || !seen) return;
  setAside(store, incident, member, at);
  const text = `${member.name} moved on, so it was not this that held it.`;
  addEntry(store, incident, { at, type: "taken-back", fold: "moved", text });
}

/** A held object has moved on. `seen`: an input showed it, so it was not deleted and has not just gone silent. */
export function moveOn(store: Store, object: FluxObject, at: number, seen = true): void {
  for (const incident of store.incidents.all(object.heldBy ?? [])) {
    const member = memberOf(store, incident, refKey(object.ref));
    if (member?.role === "waiting")
      (incident.finding.kind === "wait" ? leaveWait : leaveFault)(store, incident, member, at, seen);
  }
  object.heldBy = undefined;
}
