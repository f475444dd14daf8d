// What a reply says. It stands alone, since it is what notifies.

import { episodeStart, type Incident } from "../incident/incident.ts";
import { refLabel } from "../incident/ref.ts";
import { commitLabel, counted, listed, span } from "../incident/words.ts";
import type { Content, Line } from "../wording/content.ts";
import { durationOf, headlineOf, TONES } from "../wording/headline.ts";
import { sentenceOf } from "../wording/incident.ts";
import { nextLines } from "../wording/next.ts";
import { endingOf } from "../wording/notes.ts";
import { reasonLines } from "../wording/reason.ts";
import { listLines, mainContent, threadHeadline } from "./content.ts";
import type { Reason } from "./reasons.ts";
import type { IncidentNews, Situation } from "./situation.ts";
import { isOpen } from "./thread.ts";

const MAX_NAMED = 8;

function recoveryLines({ thread, lead, settings }: Situation): Line[] {
  const ending = endingOf(lead);
  if (thread.kind === "gathered") return [];
  if (ending) return [[ending], ...(lead.evidence.stillFailing ? nextLines(lead, settings) : [])];
  return lead.heldCount > 1 ? [[`It had held up ${counted(lead.heldCount, "Kustomization")}.`]] : [];
}

/** One line for each kind of news. In a message that gathers incidents, their list says it all. */
function newsLines({ thread, incidents }: Situation, news: IncidentNews[]): Line[] {
  if (thread.kind !== "shared") return [];
  return [...Map.groupBy(news, ({ kind }) => (kind === "why" ? "cause" : kind))].map(([kind, all]) => {
    const unique = (textOf: (each: IncidentNews) => string | undefined): string[] => [
      ...new Set(all.flatMap((each) => textOf(each) ?? [])),
    ];
    const clusters = listed(unique(({ incident }) => incident.cluster).sort(), 12);
    const where = incidents.length > 1 ? ` in ${clusters}` : "";
    // An incident's row lists only some of its objects, so there may be more than can be counted here.
    const refs = unique(({ ref }) => ref && refLabel(ref));
    const objects = listed(refs.length > MAX_NAMED ? [...refs.slice(0, MAX_NAMED), "others"] : refs, MAX_NAMED);
    const commits = listed(
      unique(({ incident: { evidence } }) => evidence.commit && commitLabel(evidence.commit)),
      2,
    );
    const texts = {
      episode: `It has now reached ${clusters}.`,
      blocker: `Newly in the way${where}: ${objects}.`,
      victim: `Now failing too${where}: ${objects}.`,
      cause: `It now fails in another way${where}.`,
      commit: `It now fails after ${commits}${where}.`,
    };
    return [texts[kind]];
  });
}

function detailsOf({ thread, incidents, lead, settings }: Situation, news: IncidentNews[]): Line[] {
  if (thread.kind === "shared") return [[sentenceOf(lead)], ...reasonLines(lead), ...nextLines(lead, settings)];
  const concerned = incidents.filter(({ id }) => news.some(({ incident }) => incident.id === id));
  return concerned.length > 0 ? [["New or changed among them:"], ...listLines(concerned)] : listLines(incidents.filter(isOpen));
}

/** Where no message is kept, a reply states the whole present again, after what is new in it. */
export function restatement(situation: Situation, reason: Reason, news: IncidentNews[]): Content {
  const { headline, lines } = mainContent(situation);
  return { headline: headline + (reason === "reminder" ? TONES.still : ""), lines: [...newsLines(situation, news), ...lines] };
}

export function replyContent(situation: Situation, reason: Reason, news: IncidentNews[]): Content {
  const { incidents, lead, settings, now } = situation;
  const headline = threadHeadline(situation);
  const details = [...newsLines(situation, news), ...detailsOf(situation, news)];
  const wellFor = span(settings.reopenWithin);
  switch (reason) {
    case "reopened":
      return { headline: headline + TONES.again, lines: details };
    case "flapping": {
      const next = `Unless it fails in a new way, Holdup will only edit its message until it has stayed well for ${wellFor}.`;
      return { headline: headline + TONES.again, lines: [[`It is flapping: this is episode ${lead.episodeCount}. ${next}`]] };
    }
    case "root-changed": {
      const root = `${lead.confidence === "certain" ? "" : "probably "}${refLabel(lead.root)}`;
      return { headline, lines: [[`The root is revised: ${root}.`], ...details] };
    }
    case "damage-grew": {
      const grew = incidents.length > 1 ? "It has spread." : "It holds up far more than it did.";
      return { headline, lines: [[grew], ...(news.length > 0 ? details : [])] };
    }
    case "reminder": {
      const lasted = durationOf(lead, Math.max(now, Date.parse(episodeStart(lead))));
      return { headline: headline + TONES.still, lines: [[`Open for ${lasted}, and not acknowledged.`], ...details] };
    }
    case "stayed-well":
      return { headline, lines: [[`It has stayed well for ${wellFor}, after ${lead.episodeCount} episodes.`]] };
    case "recovered":
      return { headline, lines: recoveryLines(situation) };
    default:
      return { headline, lines: details };
  }
}

/** One reminder for the incidents of several threads. */
export function remindersContent(incidents: Incident[], now: number): Content {
  return {
    headline: `🔴 ${counted(incidents.length, "incident")} are still open, and not acknowledged`,
    lines: listLines(incidents, (incident) => `${headlineOf(incident)} (open for ${durationOf(incident, now)})`),
  };
}
