// Compares a thread's incidents with what was last sent, and says what to send and when.

import { isOutage } from "../incident/cause.ts";
import { HOUR_MS, MINUTE_MS, SECOND_MS } from "../incident/time.ts";
import { audibleAt } from "./audible.ts";
import { shownNow } from "./content.ts";
import { type Quiet, REASONS, type Step, TURNS } from "./reasons.ts";
import { repliesAfterEnd, repliesWhileOpen } from "./replies.ts";
import type { Situation } from "./situation.ts";
import { isOpen } from "./thread.ts";

/** A gathering message waits a moment, for the rest of its burst. */
const GATHER_MS = 5 * SECOND_MS;
/** A thread outlasts `reopenWithin` by this much, since the event that reopens its incident may come late. */
const LATE_MS = 3 * HOUR_MS;

export interface Decision {
  steps: Step[];
  /** Why it is not posted, while it is not. */
  quiet?: Quiet;
  /** When there is nothing left to say, and the incidents can no longer reopen. */
  forgetAt?: number;
}

function quietOf({ lead }: Situation): Quiet {
  if (!isOpen(lead)) return "ended-before-posting";
  if (lead.muted) return "muted";
  if (lead.silenced) return "silenced";
  return isOutage(lead.cause) || lead.evidence.blip ? "may-be-a-blip" : "settling";
}

function post({ thread: { told, kind, createdAt }, lead, now }: Situation, audible: number): Step {
  // Whoever heard of the incident is owed its end, even if its message was deleted.
  if (told) return { reason: "message-gone", at: told.open && !isOpen(lead) ? now : audible };
  return { reason: "new-incident", at: kind === "gathered" ? Math.max(audible, createdAt + GATHER_MS) : audible };
}

function edit(situation: Situation, audible: number): Step[] {
  const { thread, lead, profile, silencedUntil, now } = situation;
  const { shown, frozen } = thread;
  const reason = "facts-changed";
  if (frozen) return [];
  const current = shownNow(situation);
  // The line about a silence goes when the silence does.
  if (shown?.all === current.all) return isOpen(lead) && silencedUntil > now ? [{ reason, at: silencedUntil }] : [];
  const at = shown?.urgent === current.urgent ? shown.at + MINUTE_MS : now;
  // An update that is a message of its own notifies, so it waits for the end of a silence as a post does.
  return [{ reason, at: profile.editsInPlace || !isOpen(lead) ? at : Math.max(at, audible) }];
}

export function decide(situation: Situation): Decision {
  const { thread, incidents, lead, profile, settings } = situation;
  const { posted, told } = thread;
  const audible = audibleAt(incidents, situation);
  const endedAt = Math.max(...incidents.map(({ updatedAt }) => Date.parse(updatedAt)));
  const forgetAt = isOpen(lead) ? undefined : endedAt + settings.reopenWithin + LATE_MS;
  const heard = [...TURNS, ...profile.hears];
  const possible = (steps: Step[]): Step[] =>
    steps.filter(({ reason, at }) => Number.isFinite(at) && (REASONS[reason] === "post" || heard.includes(reason)));
  if (!posted || !told) return { steps: possible([post(situation, audible)]), quiet: quietOf(situation), forgetAt };
  const replies = isOpen(lead) ? repliesWhileOpen(situation, told) : repliesAfterEnd(situation, told, endedAt);
  return { steps: possible([...replies, ...edit(situation, audible)]), forgetAt };
}
