import { isKustomization, refKey } from "../../incident/ref.ts";
import { SECOND_MS } from "../../incident/time.ts";
import { Table } from "../../rows/rows.ts";
import type { IncidentState, Member } from "../store/incident.ts";
import type { FluxObject } from "../store/object.ts";
import type { Store } from "../store/store.ts";
import type { Standing } from "../store/trouble.ts";
import { standingOf } from "../store/trouble.ts";

/** `left` holds waiters that have moved on and are not counted now, but may be later: see `moving-on.ts`. */
export function membersOf(store: Store, id: string, role: Member["role"] | "left"): Table<Member & { movedAt?: number }> {
  return new Table(store.rows, `${role}:${id}`);
}

export function memberOf(store: Store, incident: IncidentState, key: string): Member | undefined {
  return membersOf(store, incident.id, "failing").get(key) ?? membersOf(store, incident.id, "waiting").get(key);
}

function tally(incident: IncidentState, member: Member | undefined, step: number): void {
  if (!member) return;
  incident.memberCount += step;
  if (member.episode !== incident.episodeCount) return;
  const { counts } = incident.episode;
  if (isKustomization(member)) counts.held += step;
  if (isKustomization(member) && member.role === "waiting" && !member.checking) counts.waiting += step;
  if (member.live) counts[member.role === "failing" ? "liveFailing" : "liveWaiting"] += step;
}

/** Adds, replaces or removes a member, and keeps the incident's counts. */
export function setMember(store: Store, incident: IncidentState, key: string, member: Member | undefined): void {
  const before = memberOf(store, incident, key);
  tally(incident, before, -1);
  tally(incident, member, 1);
  if (before && before.role !== member?.role) membersOf(store, incident.id, before.role).delete(key);
  if (member) membersOf(store, incident.id, member.role).put(key, member);
  // These change no count, and must still be published.
  if (before && member && (before.link !== member.link || `${before.doubtful}` !== `${member.doubtful}`)) store.touch(incident);
}

/** Notes that a Kustomization of the incident is not ready, so that the incident can explain waits. */
export function noteBlocking(
  store: Store,
  incident: IncidentState,
  { since, blockedSince }: { since: number; blockedSince: number },
): void {
  const before = incident.episode.blocking;
  const blocking = {
    from: Math.min(before?.from ?? blockedSince, blockedSince),
    latest: Math.max(before?.latest ?? since, since),
  };
  if (before?.from === blocking.from && before.latest === blocking.latest) return;
  incident.episode.blocking = blocking;
  store.state.placeAll = true;
  store.wake("placeAt", store.now + SECOND_MS);
}

/** Counts a waiter, or a Kustomization that is still in its health check, as held. Says whether that is news. */
export function hold(
  store: Store,
  incident: IncidentState,
  object: FluxObject,
  how: Pick<Member, "link" | "via" | "checking" | "doubtful">,
): boolean {
  const key = refKey(object.ref);
  const before = memberOf(store, incident, key);
  const current = before?.episode === incident.episodeCount;
  object.heldBy = [...new Set([...(object.heldBy ?? []), incident.id])];
  if (current && before.role === "failing") return false;
  const link = current && before.live && before.link === "stated" ? "stated" : how.link;
  const since = (object.run ?? object.wait)?.since;
  setMember(store, incident, key, {
    ...object.ref,
    metadata: object.metadata,
    role: "waiting",
    ...how,
    link,
    episode: incident.episodeCount,
    live: true,
    since,
  });
  return !current;
}

/** Takes back the inference that an incident holds an object. */
export function retract(store: Store, incident: IncidentState, object: FluxObject): void {
  const key = refKey(object.ref);
  object.heldBy = object.heldBy?.filter((id) => id !== incident.id);
  if (memberOf(store, incident, key)?.role === "waiting") setMember(store, incident, key, undefined);
}

/** Has the incidents that an object fails in published again, for a change in the object that they show. */
export function touchIncidents(store: Store, { failsIn = [] }: FluxObject): void {
  for (const incident of store.incidents.all(failsIn.map(({ id }) => id))) store.touch(incident);
}

/** The incidents that an object fails in, each with the standing fault that leads there. One that is not masked comes first. */
export function incidentsOfFaults(
  store: Store,
  { failure, failsIn = [] }: FluxObject,
): { incident: IncidentState; standing: Standing }[] {
  const found = new Map<string, Standing>();
  for (const standing of standingOf(failure))
    for (const { id, of } of failsIn) if (of === standing.id && !found.has(id)) found.set(id, standing);
  return [...found].flatMap(([id, standing]) => store.incidents.all([id]).map((incident) => ({ incident, standing })));
}

/** The open incidents that count the object as held. */
export function incidentsHolding(store: Store, object: FluxObject | undefined): IncidentState[] {
  return (object?.heldBy ?? []).flatMap((id) => store.ifOpen(id) ?? []);
}

/** The waiters that wait on an incident or on another, each with its name and the incidents that it may wait on. */
export function undecidedOf(store: Store, id: string): Table<{ name: string; among: string[] }> {
  return new Table(store.rows, `undecided:${id}`);
}

/** Says among which incidents a waiter is undecided. None of them counts it. */
export function setUndecided(store: Store, { ref, wait }: FluxObject, among: string[]): void {
  const before = wait?.among ?? [];
  if (!wait || before.join() === among.join()) return;
  wait.among = among.length > 0 ? among : undefined;
  for (const incident of [...new Set([...before, ...among])].flatMap((id) => store.ifOpen(id) ?? [])) {
    if (among.includes(incident.id)) undecidedOf(store, incident.id).put(refKey(ref), { name: ref.name, among });
    else undecidedOf(store, incident.id).delete(refKey(ref));
    store.touch(incident);
  }
}
