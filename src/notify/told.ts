// What a thread will have been told once a post or a reply has arrived.

import type { Incident } from "../incident/incident.ts";
import { isKustomization, refKey, sameRef } from "../incident/ref.ts";
import { markOf } from "./news.ts";
import { ASIDES, NEWS, type Reason, TURNS } from "./reasons.ts";
import { MAX_NEWS_GAP_MS } from "./replies.ts";
import { gravest } from "./severity.ts";
import { type Situation, unsilencedNews } from "./situation.ts";
import { damageOf, isOpen, type Told } from "./thread.ts";

/** Its root is only the longest waiter, or a Kustomization that is missing or has sent no error. */
function isCauseless({ root, cause, confidence, evidence }: Incident): boolean {
  return (
    (cause === "dependency-not-ready" && confidence === "unknown") || (isKustomization(root) && !sameRef(root, evidence.reporter))
  );
}

function newsMarkOf(before: Told["news"], now: number): Told["news"] {
  return { at: now, inARow: before && now - before.at < 2 * MAX_NEWS_GAP_MS ? before.inARow + 1 : 1 };
}

export function toldBy(situation: Situation, reason: Reason): Told {
  const { thread, incidents, lead, routed, named, now } = situation;
  const ofThisStretch = TURNS.includes(reason) ? undefined : thread.told;
  if (ofThisStretch && ASIDES.includes(reason))
    return {
      ...ofThisStretch,
      at: now,
      reminders: (ofThisStretch.reminders ?? 0) + Number(reason === "reminder"),
      acknowledged: reason === "acknowledged" || ofThisStretch.acknowledged,
      silenced: reason === "silenced" || ofThisStretch.silenced,
    };
  const severities = routed.filter(({ incident }) => !incident.silenced).map(({ severity }) => severity);
  const unexplained = thread.kind === "shared" && lead.why ? [] : incidents.filter((each) => isOpen(each) && !each.why);
  return {
    at: now,
    open: isOpen(lead),
    root: refKey(lead.root),
    causeless: isCauseless(lead) || undefined,
    held: damageOf(incidents),
    // An alert's severity never falls while it is on.
    severity: gravest([...(ofThisStretch ? [ofThisStretch.severity] : []), ...severities]),
    named: [...named, ...unsilencedNews(situation).map((news) => markOf(news.incident, news))],
    unexplained: unexplained.map(({ id }) => id),
    news: NEWS.includes(reason) ? newsMarkOf(ofThisStretch?.news, now) : ofThisStretch?.news,
    flapping: reason === "flapping" || ofThisStretch?.flapping,
    acknowledged: ofThisStretch?.acknowledged,
    reminders: ofThisStretch?.reminders,
  };
}
