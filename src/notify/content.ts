// What a thread's own message says.

import { fingerprint } from "../incident/fingerprint.ts";
import type { Incident } from "../incident/incident.ts";
import { refKey, refLabel } from "../incident/ref.ts";
import { clippedInside, counted, listed } from "../incident/words.ts";
import type { Content, Line } from "../wording/content.ts";
import { headlineOf } from "../wording/headline.ts";
import { linesOf } from "../wording/incident.ts";
import { timePart } from "../wording/since.ts";
import type { Situation } from "./situation.ts";
import { isAcknowledged, isOpen, type Shown } from "./thread.ts";

const MAX_LISTED = 20;
/** The reasons in one list share this many characters, so that Slack's text and ntfy's message can hold them all. */
const LISTED_WHYS_LENGTH = 2000;

/** "prod", or "9 of 12 clusters; 3 recovered". */
function whereOf({ incidents, lead }: Situation): string {
  const all = new Set(incidents.map(({ cluster }) => cluster)).size;
  const open = new Set(incidents.filter(isOpen).map(({ cluster }) => cluster)).size;
  if (all === 1) return lead.cluster;
  if (open === 0 || open === all) return `${all} clusters`;
  const unknown = incidents.some(({ recovery }) => recovery === "unknown");
  return `${open} of ${all} clusters; ${all - open} ${unknown ? "closed" : "recovered"}`;
}

export function threadHeadline(situation: Situation): string {
  const { thread, incidents, lead } = situation;
  if (thread.kind === "shared") return headlineOf(lead, whereOf(situation));
  const open = incidents.filter(isOpen).length;
  if (open === 0) return `⚪ ${counted(incidents.length, "incident")} that opened together: all have ended`;
  return `🔴 ${counted(incidents.length, "more incident")} opened together${open < incidents.length ? `; ${open} still open` : ""}`;
}

function listedTitle(incident: Incident): string {
  return `${headlineOf(incident)}${isOpen(incident) && incident.silenced ? " (silenced)" : ""}`;
}

/** A line for each incident, with its reason. The open ones come first. */
export function listLines(incidents: Incident[], titleOf = listedTitle): Line[] {
  const sorted = incidents.toSorted((a, b) => Number(isOpen(b)) - Number(isOpen(a)) || b.heldCount - a.heldCount);
  const shown = sorted.slice(0, MAX_LISTED);
  const room = Math.floor(LISTED_WHYS_LENGTH / shown.filter(({ why }) => why).length);
  const lines = shown.map((each): Line => [titleOf(each), ...(each.why ? [". Why: ", clippedInside(each.why, room)] : [])]);
  return sorted.length > MAX_LISTED ? [...lines, [`And ${sorted.length - MAX_LISTED} more.`]] : lines;
}

/** Tells a team that a `holds` route has reached that the fault is not theirs, and whose it is. */
function blockedLine({ blocked, lead }: Situation): Line | undefined {
  if (!blocked || !isOpen(lead)) return undefined;
  const { names, count, owner } = blocked;
  const theirs = listed(names, 3, count);
  // With no known cause, the fault may be their own, such as a misspelt dependency.
  if (lead.confidence === "unknown") return [`Those that wait include ${theirs}.`];
  const waits = count === 1 ? "only waits for this, and is not at fault" : "only wait for this, and are not at fault";
  const whose = `${lead.confidence === "certain" ? "" : "probably "}in ${refLabel(lead.root)}${owner ? ` (${owner})` : ""}`;
  return [`${theirs} ${waits}. The fault is ${whose}.`];
}

function clustersLine({ incidents, lead }: Situation): Line | undefined {
  if (incidents.every(({ cluster }) => cluster === lead.cluster)) return undefined;
  const clusters = new Set(incidents.filter((each) => isOpen(each) === isOpen(lead)).map(({ cluster }) => cluster));
  return [`In ${listed([...clusters].sort(), 12)}. The details are those of ${lead.cluster}.`];
}

function silenceLine({ lead, silencedUntil, settings, now }: Situation): Line | undefined {
  if (!isOpen(lead) || silencedUntil <= now) return undefined;
  return ["Silenced until ", timePart(silencedUntil, settings.timeZone, Date.parse(lead.updatedAt)), "."];
}

function refusedLine({ thread: { refused } }: Situation): Line | undefined {
  const cure = "Invite Holdup there, or correct the route.";
  return refused && [`This is meant for channel ${refused.channel}, which refused it (${refused.error}). ${cure}`];
}

/** It never depends on the present time, or the message would be edited without end. */
export function mainContent(situation: Situation): Content {
  const { thread, incidents, lead, timesThisWeek, settings } = situation;
  const lines =
    thread.kind === "gathered"
      ? listLines(incidents)
      : [
          blockedLine(situation),
          ...linesOf(lead, { timeZone: settings.timeZone, timesThisWeek, place: settings }),
          clustersLine(situation),
          silenceLine(situation),
        ];
  return { headline: threadHeadline(situation), lines: [...lines, refusedLine(situation)].filter((line) => line !== undefined) };
}

/** What the message would show now, to compare with what it last showed. */
export function shownNow(situation: Situation): Shown {
  const { thread, incidents, lead, silencedUntil, now } = situation;
  const urgent = [thread.kind === "shared" && refKey(lead.root), lead.status, isAcknowledged(incidents), silencedUntil > now];
  return { at: now, all: fingerprint(mainContent(situation)), urgent: fingerprint(urgent) };
}
