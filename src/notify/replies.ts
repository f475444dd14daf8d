// What a thread that has been posted should hear next.

import { refKey } from "../incident/ref.ts";
import { silencedUntil } from "../incident/silence.ts";
import { MINUTE_MS, SECOND_MS } from "../incident/time.ts";
import { FLAPPING_EPISODE } from "../wording/incident.ts";
import { audibleAt } from "./audible.ts";
import type { Step } from "./reasons.ts";
import { rankOf } from "./severity.ts";
import type { Situation } from "./situation.ts";
import { damageOf, isAttended, isFiring, type Told } from "./thread.ts";

/** News waits for more, as when a bad commit reaches one cluster after another: three times `settle`, and at most this. */
const MAX_NEWS_WAIT_MS = 90 * SECOND_MS;
/** The gap between two replies with news. It doubles while they follow each other. */
const NEWS_GAP_MS = 5 * MINUTE_MS;
export const MAX_NEWS_GAP_MS = 30 * MINUTE_MS;

/** Each reminder comes twice as long after the last, and none sooner than `remindEvery` after the channel's last. */
function reminder(situation: Situation, told: Told): Step[] {
  const { thread, threads, incidents, lead, routed, settings } = situation;
  const { remindEvery } = settings;
  if (remindEvery === 0 || routed.length === 0) return [];
  const unacknowledged = incidents.filter(({ acknowledged, muted }) => !acknowledged && !muted);
  // An incident that stops flapping by failing for good is heard of again.
  const since = Math.max(told.at, told.flapping ? Date.parse(lead.openedAt) : 0);
  const dueAt = since + remindEvery * 2 ** (told.reminders ?? 0);
  const channelFreeAt = (threads.tables.remindedAt.get(thread.channel ?? "") ?? 0) + remindEvery;
  return [{ reason: "reminder", at: Math.max(dueAt, channelFreeAt, audibleAt(unacknowledged, situation)) }];
}

function badNews(situation: Situation): Step[] {
  const { news, settings } = situation;
  const waitMs = Math.min(3 * settings.settle, MAX_NEWS_WAIT_MS);
  const times = news.map(({ at, incident }) => Math.max(at + waitMs, audibleAt([incident], situation)));
  // What comes in that time has its own wait too, and what comes after it has none.
  const latest = Math.min(...times) + waitMs;
  const reason = news.every(({ kind }) => kind === "episode") ? "cluster-joined" : "new-fault";
  return news.length > 0 ? [{ reason, at: Math.max(...times.filter((at) => at <= latest)) }] : [];
}

/** The replies that an incident could earn again and again, and that therefore keep a gap between them. */
function newsReplies(situation: Situation, told: Told): Step[] {
  const { thread, incidents, lead, now } = situation;
  const steps = badNews(situation);
  if (thread.kind === "shared" && refKey(lead.root) !== told.root)
    steps.push({ reason: "root-changed", at: Math.max(now, silencedUntil(lead)) });
  const explained = incidents.filter(({ id, why }) => why && told.unexplained?.includes(id));
  steps.push({ reason: "explained", at: Math.max(told.at + MINUTE_MS, audibleAt(explained, situation)) });
  const freeAt = told.news ? told.news.at + Math.min(NEWS_GAP_MS * 2 ** (told.news.inARow - 1), MAX_NEWS_GAP_MS) : 0;
  return steps.map((step) => ({ ...step, at: Math.max(step.at, freeAt) }));
}

function silenceBegan({ silencedUntil, now }: Situation, told: Told): Step[] {
  return silencedUntil > now && !told.silenced ? [{ reason: "silenced", at: now }] : [];
}

export function repliesWhileOpen(situation: Situation, told: Told): Step[] {
  const { thread, incidents, lead, routed, now } = situation;
  const audible = audibleAt(incidents, situation);
  if (lead.muted && thread.kind === "shared") return [];
  if (!isFiring(told)) return [{ reason: lead.episodeCount >= FLAPPING_EPISODE ? "flapping" : "reopened", at: audible }];
  if (told.silenced) return [{ reason: "silence-ended", at: audible }];

  const graver = routed.filter(({ severity }) => rankOf(severity) > rankOf(told.severity)).map(({ incident }) => incident);
  const steps: Step[] = [
    ...newsReplies(situation, told),
    ...silenceBegan(situation, told),
    ...reminder(situation, told),
    { reason: "escalated", at: audibleAt(graver, situation) },
  ];
  if (thread.mentionOwed) steps.push({ reason: "mention-added", at: audible });
  if (isAttended(incidents) && !told.acknowledged) steps.push({ reason: "acknowledged", at: now });
  if (!told.flapping && thread.kind === "shared" && damageOf(incidents) >= 10 * Math.max(1, told.held))
    steps.push({ reason: "damage-grew", at: audible });
  return steps;
}

export function repliesAfterEnd(situation: Situation, told: Told, endedAt: number): Step[] {
  const { thread, lead, profile, settings, now } = situation;
  const isNoNews = lead.status === "merged" || (lead.muted && thread.kind === "shared");
  const editSuffices = (profile.endsByEdit && told.at === thread.posted?.at) || (thread.locked && !thread.frozen);
  // An edit can show the end and notify nobody. Without one, an alert that is not told of its end stays on for ever.
  const unspoken = profile.editsInPlace && Boolean(isNoNews || lead.silenced || editSuffices);
  if (told.flapping && !isNoNews)
    return [...silenceBegan(situation, told), { reason: "stayed-well", at: endedAt + settings.reopenWithin, unspoken }];
  return isFiring(told) ? [{ reason: "recovered", at: now, unspoken }] : [];
}
