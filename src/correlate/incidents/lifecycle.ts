import { fingerprint } from "../../incident/fingerprint.ts";
import { type Episode, MAX_EPISODES, type Recovery } from "../../incident/incident.ts";
import { refKey, refLabel, sameRef } from "../../incident/ref.ts";
import { iso, SECOND_MS } from "../../incident/time.ts";
import { Table } from "../../rows/rows.ts";
import type { EpisodeState, Finding, IncidentState } from "../store/incident.ts";
import type { FluxObject } from "../store/object.ts";
import type { Store } from "../store/store.ts";
import { REPEAT_MS, WAVE_MS } from "../store/timings.ts";
import { setFinding } from "./finding.ts";
import { membersOf, undecidedOf } from "./members.ts";
import { restoreLeft } from "./moving-on.ts";
import { addEntry, dropDeliveredEntries, timelineOf } from "./timeline.ts";
import { recoveryOf } from "./verdict.ts";

const ENDINGS: Record<Recovery, string> = {
  fixed: "Resolved: a change fixed it.",
  "self-healed": "Resolved: it healed by itself, with no change.",
  removed: "Resolved: what failed was deleted.",
  unknown: "Closed, with no recovery seen.",
};

/** What a person's closing took from each object, so that it can be undone. */
export function undoTable(store: Store, id: string): Table<Pick<FluxObject, "failure" | "wait" | "ended">> {
  return new Table(store.rows, `undo:${id}`);
}

function begin(store: Store, id: string, since: number): EpisodeState {
  undoTable(store, id).clear();
  store.set("open").put(id, 1);
  store.ended.delete(id);
  store.state.failedAt = Math.max(store.state.failedAt ?? since, since);
  store.state.placeAll = true;
  store.wake("placeAt", store.now + SECOND_MS);
  store.wake("expireAt", store.now + 2 * REPEAT_MS);
  return { since, openedAt: store.now, counts: { held: 0, waiting: 0, liveFailing: 0, liveWaiting: 0 } };
}

/** An id starts with the time of its start, so that the order of ids is the order of history, and never changes. */
export function openIncident(store: Store, finding: Finding, since: number, at: number): IncidentState {
  const time = Math.max(0, Math.round(since)).toString(36).padStart(9, "0");
  const id = time + fingerprint([store.cluster, ++store.state.incidentCount, store.now]).slice(0, 9);
  const episode = begin(store, id, since);
  const counts = { episodeCount: 1, memberCount: 0, entryCount: 0 };
  const incident = store.incidents.set(id, {
    id,
    version: 0,
    updatedAt: store.now,
    status: "open",
    startedAt: since,
    finding,
    episode,
    ...counts,
  });
  setFinding(store, incident, finding, at);
  addEntry(store, incident, {
    at,
    type: "opened",
    object: finding.root,
    text: `Opened, with the root ${refLabel(finding.root)} (${finding.cause}).`,
  });
  return incident;
}

export function episodeOf(incident: IncidentState): Episode {
  const { since, resolvedAt, counts } = incident.episode;
  return {
    startedAt: iso(since),
    resolvedAt: resolvedAt === undefined ? null : iso(resolvedAt),
    recovery: recoveryOf(incident),
    held: counts.held,
  };
}

export function episodesOf(store: Store, incident: IncidentState): Episode[] {
  return [...(incident.pastEpisodes ?? store.pastEpisodes.get(incident.id)), episodeOf(incident)];
}

/** Reopens the incident that one of the keys was last in, if it ended recently enough. */
export function reopenIncident(store: Store, keys: string[], since: number, at: number): IncidentState | undefined {
  const recent = ({ status, episode: { resolvedAt = 0 } }: IncidentState): boolean =>
    status === "resolved" && since - resolvedAt <= store.settings.reopenWithin;
  const incident = store.incidents.all(keys.flatMap((key) => store.roots.get(key) ?? [])).find(recent);
  if (!incident) return undefined;
  store.pastEpisodes.put(incident.id, episodesOf(store, incident).slice(1 - MAX_EPISODES));
  incident.pastEpisodes = undefined;
  dropDeliveredEntries(store, incident);
  incident.episode = begin(store, incident.id, Math.max(since, incident.episode.resolvedAt ?? since));
  incident.episodeCount++;
  incident.status = "open";
  incident.laterCommits = undefined;
  const { kind, root, blockers, cause, confidence, guess, rank, keys: own, reporter, fault } = incident.finding;
  incident.finding = { kind, root, blockers, cause, confidence, guess, rank, keys: own, reporter, fault };
  membersOf(store, incident.id, "left").clear();
  undecidedOf(store, incident.id).clear();
  addEntry(store, incident, { at, type: "reopened", text: `It fails again: episode ${incident.episodeCount}.` });
  return incident;
}

/** Lets an episode that a person ended go on. */
export function resumeIncident(store: Store, incident: IncidentState): void {
  begin(store, incident.id, incident.episode.since);
  incident.status = "open";
  Object.assign(incident.episode, { resolvedAt: undefined, releasedAt: undefined, closedBy: undefined });
}

export function endIncident(store: Store, incident: IncidentState, status: "resolved" | "merged", at: number): void {
  incident.status = status;
  incident.episode.resolvedAt = Math.max(at, incident.episode.since, incident.episode.releasedAt ?? at);
  store.set("open").delete(incident.id);
  if (store.state.standstill === incident.id) store.state.standstill = undefined;
  store.ended.put(incident.id, store.now);
  store.state.placeAll = true;
  store.wake("placeAt", store.now + WAVE_MS);
  store.wake("expireAt", store.now + 2 * REPEAT_MS);
}

export function resolveIncident(store: Store, incident: IncidentState, at: number): void {
  if (incident.finding.kind === "wait") restoreLeft(store, incident);
  endIncident(store, incident, "resolved", at);
  const { reporter, root } = incident.finding;
  // A later episode may begin with a vaguer error, that names only the release or the Kustomization.
  if (reporter && !sameRef(reporter.ref, root)) store.roots.put(`reporter:${refKey(reporter.ref)}`, incident.id);
  addEntry(store, incident, {
    at: incident.episode.resolvedAt ?? at,
    type: "resolved",
    text: ENDINGS[recoveryOf(incident) ?? "unknown"],
  });
}

/** Removes all trace of an incident from the engine. History keeps what it was sent. */
export function dropIncident(store: Store, { id, finding: { keys, reporter } }: IncidentState): void {
  for (const key of [...keys, `reporter:${reporter && refKey(reporter.ref)}`])
    if (store.roots.get(key) === id) store.roots.delete(key);
  for (const role of ["failing", "waiting", "left"] as const) membersOf(store, id, role).clear();
  for (const table of [store.set("open"), store.set("outbox"), store.ended, store.delivered, store.pastEpisodes])
    table.delete(id);
  for (const table of [timelineOf(store, id), undoTable(store, id), undecidedOf(store, id)]) table.clear();
  store.incidents.set(id, undefined);
}
