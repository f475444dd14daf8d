import { isKustomization, refKey, refLabel } from "../../incident/ref.ts";
import { counted, listed } from "../../incident/words.ts";
import { addChangesEntry } from "../incidents/entries.ts";
import { noteHolder } from "../incidents/finding.ts";
import { hold, incidentsHolding, memberOf, noteBlocking, retract, setUndecided } from "../incidents/members.ts";
import { setAside } from "../incidents/moving-on.ts";
import { addEntry } from "../incidents/timeline.ts";
import type { IncidentState } from "../store/incident.ts";
import type { FluxObject } from "../store/object.ts";
import type { Store } from "../store/store.ts";
import { HELD_UP_MS, WAVE_MS } from "../store/timings.ts";
import { restartClock } from "../store/trouble.ts";
import type { Verdict } from "./verdicts.ts";

// Compares each verdict with the last one, and changes the incidents' members by the difference.

/** Whether `rival` could have held the waiter from the start, so that `blamed` may never have. */
function wasThereAtStart({ episode, finding }: IncidentState, blamed: IncidentState, { wait }: FluxObject): boolean {
  // An incident about the wait itself dates from the wait's start, and knows no cause of it.
  if (finding.kind === "wait") return false;
  const beforeRecovery = episode.since < (blamed.episode.releasedAt ?? Number.POSITIVE_INFINITY);
  const waveUntil = (wait?.since ?? 0) + WAVE_MS;
  // Its Kustomization may have waited for a wave before it failed. One that waited for longer was itself held by something else.
  return beforeRecovery && (episode.blocking?.from ?? episode.since) <= waveUntil && episode.since <= waveUntil + HELD_UP_MS;
}

/** An incident no longer holds an object. It goes on counting the object only if it did hold it until it recovered. */
function release(store: Store, incident: IncidentState, object: FluxObject, successors: IncidentState[]): void {
  const { id, status, finding, episode } = incident;
  const [successor] = successors;
  // An incident that was only about this wait has found the wait's cause, and merges once all its waiters have.
  const foundCause = status === "open" && finding.kind === "wait";
  if (foundCause) store.lostMembers.set(id, { at: store.now, movedTo: successor?.id });
  const member = memberOf(store, incident, refKey(object.ref));
  const unproven =
    (status === "open" && !episode.releasedAt) ||
    successors.some((rival) => rival !== incident && wasThereAtStart(rival, incident, object));
  if (foundCause && member && !unproven) setAside(store, incident, member, store.now);
  if (foundCause || (member?.link === "inferred" && unproven && object.wait)) retract(store, incident, object);
  else if (status === "open") {
    object.heldBy = object.heldBy?.filter((other) => other !== id);
    if (object.wait) restartClock(object.wait, episode.releasedAt ?? 0);
  }
}

function addRunnerEntries(store: Store, incident: IncidentState, { ref, run, applied }: FluxObject): void {
  if (!run) return;
  if (applied) addChangesEntry(store, incident, ref, run.changed, applied);
  const text = `${refLabel(ref)} began a health check that this incident holds up.`;
  addEntry(store, incident, { at: run.since, type: "waiting", object: ref, text });
}

function addWaitersEntry(store: Store, incident: IncidentState, waiters: FluxObject[]): void {
  const at = waiters.reduce((first, { wait }) => Math.min(first, wait?.since ?? first), store.now);
  const noun = waiters.every(({ ref }) => isKustomization(ref)) ? "Kustomization" : "object";
  const names = waiters.map(({ ref }) => ref.name);
  addEntry(store, incident, {
    at,
    type: "waiting",
    text: `${counted(waiters.length, noun)} began to wait: ${listed(names, 8)}.`,
  });
}

/** An object with no verdict stays where it is. */
export function applyVerdicts(store: Store, verdicts: Iterable<[FluxObject, Verdict | undefined]>): void {
  const joined: { incident: IncidentState; object: FluxObject }[] = [];
  for (const [object, verdict] of verdicts) {
    if (!verdict) continue;
    const { holds, among = [] } = verdict;
    const holders = holds.map(({ incident }) => incident);
    // What has only just been let go needs time to move on.
    const wasHeld = object.wait?.among !== undefined || incidentsHolding(store, object).length > 0;
    if (object.wait && wasHeld && holds.length + among.length === 0) restartClock(object.wait, store.now);
    for (const last of store.incidents.all(object.heldBy ?? []))
      if (!holders.includes(last)) release(store, last, object, [...holders, ...among]);
    setUndecided(store, object, among.map(({ id }) => id).sort());
    for (const { incident, ...how } of holds) {
      const isNews = hold(store, incident, object, how);
      if (isNews && object.run) addRunnerEntries(store, incident, object);
      else if (isNews) joined.push({ incident, object });
      if (!object.run) continue;
      noteBlocking(store, incident, object.run);
      noteHolder(store, incident, object, how.via);
    }
  }
  for (const [incident, all] of Map.groupBy(joined, ({ incident }) => incident))
    addWaitersEntry(
      store,
      incident,
      all.map(({ object }) => object),
    );
}
