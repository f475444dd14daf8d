import { log } from "../durable/log.ts";
import type { Incident } from "../incident/incident.ts";
import { type Match, matchLabel } from "../incident/match.ts";
import { Problem } from "../incident/problem.ts";
import { covers, type Silence } from "../incident/silence.ts";
import { HOUR_MS, iso, MINUTE_MS } from "../incident/time.ts";
import { Table } from "../rows/rows.ts";
import type { HubParts } from "./parts.ts";
import { entryAt } from "./records.ts";

const MAX_SILENCES = 1000;

/** What the Silence button of a message does, and what the page offers first. */
export const BUTTON_SILENCE = { hours: 4, reason: "Silenced from the incident" };

export interface SilenceRequest extends Match {
  author: string;
  reason: string;
  durationMs: number;
}

/** Writes into the timeline of each open incident that a silence covers. That also brings its `silenced` up to date. */
function noteSilences(
  { records, notifier, now }: HubParts,
  silences: Silence[],
  textOf: (silence: Silence) => string,
  by?: string,
): void {
  const open = records.open();
  for (const silence of silences) {
    for (const { id } of open.filter((incident) => covers(silence, incident)))
      records.annotate(id, entryAt(now(), "silenced", textOf(silence), by ? `${silence.id}-ended` : silence.id));
    log("silence", { silence: silence.id, endsAt: silence.endsAt, by: by ?? silence.author });
  }
  notifier.reconsider(now());
}

/** When each silence that was ended early would have ended. An older export must not bring it back. */
function endedEarly({ rows }: HubParts): Table<string> {
  return new Table(rows, "ended-silences");
}

function storeSilences(parts: HubParts, silences: Silence[]): Silence[] {
  const { notifier, now } = parts;
  if (notifier.silences(now()).length + silences.length > MAX_SILENCES)
    throw new Problem(`There can be at most ${MAX_SILENCES} silences. End one first.`, 409);
  for (const silence of silences) notifier.storedSilences.put(silence.id, silence);
  noteSilences(parts, silences, (each) => `${each.author} silenced ${matchLabel(each)} until ${each.endsAt}: ${each.reason}`);
  return silences;
}

function addSilences(parts: HubParts, requests: SilenceRequest[]): Silence[] {
  const now = parts.now();
  const silences = requests.map(({ durationMs, ...request }) => ({
    id: crypto.randomUUID().slice(0, 8),
    ...request,
    startsAt: iso(now),
    endsAt: iso(now + durationMs),
  }));
  return storeSilences(parts, silences);
}

/** Takes those that are still on, and that this Hub has never had. */
export function importSilences(parts: HubParts, silences: Silence[]): void {
  const isNew = ({ id }: Silence): boolean => !parts.notifier.storedSilences.get(id) && !endedEarly(parts).get(id);
  const added = silences.filter((silence) => isNew(silence) && Date.parse(silence.endsAt) > parts.now());
  if (added.length > 0) storeSilences(parts, added);
}

export function addSilence(parts: HubParts, request: SilenceRequest): Silence {
  return addSilences(parts, [request])[0] as Silence;
}

/** A form that is sent twice, or a button that is pressed twice, within a minute makes its silences once. */
export function silenceOnce(parts: HubParts, requests: SilenceRequest[]): void {
  const now = parts.now();
  const keyOf = (request: SilenceRequest): string =>
    JSON.stringify([matchLabel(request), request.author, request.reason, Math.floor(request.durationMs)]);
  const recent = parts.notifier
    .silences(now)
    .filter(({ startsAt }) => now - Date.parse(startsAt) < MINUTE_MS)
    .map((silence) => keyOf({ ...silence, durationMs: Date.parse(silence.endsAt) - Date.parse(silence.startsAt) }));
  addSilences(
    parts,
    requests.filter((request) => !recent.includes(keyOf(request))),
  );
}

export function endSilence(parts: HubParts, id: string, by: string): Silence {
  const silence = parts.notifier.silences(parts.now()).find((each) => each.id === id);
  if (!silence) throw new Problem(`There is no silence ${id} that is still on`, 404);
  parts.notifier.storedSilences.delete(id);
  const ends = endedEarly(parts);
  for (const [other, endsAt] of ends.entries()) if (Date.parse(endsAt) <= parts.now()) ends.delete(other);
  ends.put(id, silence.endsAt);
  const ended = { ...silence, endsAt: iso(parts.now()) };
  noteSilences(parts, [ended], () => `${by} ended the silence of ${matchLabel(silence)} early.`, by);
  return ended;
}

/** Silences the blockers of incidents, each in its own cluster: one that has not failed yet must still be told of. */
export function silenceAll(parts: HubParts, incidents: Incident[], author: string): void {
  const matches = incidents.flatMap(({ cluster, blockers }) => blockers.map((blocker) => ({ ...blocker, cluster })));
  const requests = [...new Map(matches.map((match) => [matchLabel(match), match])).values()].map((match) => ({
    ...match,
    author,
    reason: BUTTON_SILENCE.reason,
    durationMs: BUTTON_SILENCE.hours * HOUR_MS,
  }));
  silenceOnce(parts, requests);
}
