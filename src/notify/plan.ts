import type { Incident } from "../incident/incident.ts";
import { DAY_MS } from "../incident/time.ts";
import type { Content } from "../wording/content.ts";
import { mainContent, shownNow } from "./content.ts";
import { type Decision, decide } from "./decide.ts";
import type { Message } from "./destination.ts";
import { ASIDES, LOUD, REASONS, type Reason, TURNS } from "./reasons.ts";
import { remindersContent, replyContent, restatement } from "./reply-content.ts";
import { rankOf } from "./severity.ts";
import { type Context, type Situation, situationOf, unsilencedNews } from "./situation.ts";
import { isAcknowledged, isAttended, isOpen, mentionsOf, type Shown, type Thread, type Told } from "./thread.ts";
import { toldBy } from "./told.ts";

/** What to say for a reason, with what the thread will have been told and shown by it. */
export interface Draft extends Pick<Message, "broadcast" | "worse"> {
  content: Content;
  mentions: string[];
  incidents: Incident[];
  told: Told;
  shown?: Shown;
}

/** What a thread needs, and how to word it. */
export interface Plan extends Decision {
  draft: (reason: Reason) => Draft;
}

function draftOf(situation: Situation, reason: Reason): Draft {
  const { thread, incidents, lead, profile, linkTo, now } = situation;
  const isReply = REASONS[reason] === "reply";
  const told = toldBy(situation, reason);
  const followsUp = isReply && !TURNS.includes(reason) && !ASIDES.includes(reason);
  const news = followsUp ? unsilencedNews(situation) : [];
  const faults = news.filter(({ kind }) => kind !== "episode");
  const isGraver = followsUp && rankOf(told.severity) > rankOf(thread.told?.severity);
  const worse = isGraver || faults.length > 0 ? { isGraver, faults } : undefined;
  // An alert that replaces another can be acknowledged anew, but an acknowledgement from before must not take back its page.
  if (worse && !isAttended(incidents)) told.acknowledged = undefined;
  const namesFault = reason === "root-changed" && Boolean(thread.told?.causeless) && lead.cause !== "dependency-not-ready";
  const broadcast = LOUD.includes(reason) || news.length > 0 || namesFault;
  const draft = { incidents, told, broadcast, worse };
  const mentions = mentionsOf(thread);
  if (isReply && profile.editsInPlace)
    return { ...draft, content: replyContent(situation, reason, news), mentions: broadcast ? mentions : [] };
  const id = thread.kind === "shared" ? lead.id : undefined;
  const link = linkTo && { label: id ? "Timeline" : "Open incidents", url: linkTo(id, now) };
  const actions = isOpen(lead) ? { value: lead.id, acknowledge: !isAcknowledged(incidents) } : undefined;
  const content = isReply ? restatement(situation, reason, news) : mainContent(situation);
  return { ...draft, content: { ...content, link, actions }, mentions, shown: shownNow(situation) };
}

/** One reminder for all the threads of a channel that are due one. It is a reply in the first of them. */
export function jointReminder(first: Draft, others: Draft[], now: number): Draft {
  const drafts = [first, ...others];
  const incidents = drafts
    .flatMap((draft) => draft.incidents)
    .filter((each) => isOpen(each) && !each.acknowledged && !each.silenced);
  const mentions = [...new Set(drafts.flatMap((draft) => draft.mentions))];
  return { ...first, content: remindersContent(incidents, now), mentions, incidents };
}

/** A digest or a notice that could not be sent for a week is given up. */
function textPlan({ kind, posted, createdAt }: Thread, content: Content, now: number): Plan {
  const told = { at: now, open: false, root: "", held: 0 };
  const draft = (): Draft => ({ content, mentions: [], incidents: [], told, broadcast: false });
  if (posted || now - createdAt > 7 * DAY_MS) return { steps: [], forgetAt: now, draft };
  return { steps: [{ reason: kind === "notice" ? "notice" : "weekly-digest", at: now }], draft };
}

export function planFor(thread: Thread, context: Context): Plan | undefined {
  if (thread.digest) return textPlan(thread, thread.digest, context.now);
  const situation = situationOf(thread, context);
  return situation && { ...decide(situation), draft: (reason) => draftOf(situation, reason) };
}
