// Which thread's call is made next.

import { DAY_MS, earliest } from "../incident/time.ts";
import { gather } from "./gather.ts";
import { arrived } from "./outcomes.ts";
import type { Pace } from "./pace.ts";
import { type Plan, planFor } from "./plan.ts";
import { type Quiet, REASONS, type Reason, type Step } from "./reasons.ts";
import type { Context } from "./situation.ts";
import { type Retry, retryField, type Thread } from "./thread.ts";

const ORDER: readonly string[] = ["find", ...Object.keys(REASONS)];

/** A message that is still refused this long after its thread would have been forgotten is given up. */
const GIVE_UP_MS = 7 * DAY_MS;

/** A destination may fail on one message alone. After this many tries in a row, that one lets the others go first. */
const TRIES_PER_ROUND = 4;

export interface Choosing extends Context {
  pace: Pace;
  /** Hears each reason for not posting. */
  onQuiet?: (thread: Thread, quiet: Quiet) => void;
}

/** A thread for which a call can be made now. `find` looks for a message that may have arrived. */
export interface Ready {
  thread: Thread;
  plan: Plan;
  reason: Reason | "find";
}

function retryOf(thread: Thread, reason: Ready["reason"]): Retry | undefined {
  return thread[retryField(reason === "find" ? reason : REASONS[reason])];
}

function byUrgency(a: { reason: string }, b: { reason: string }): number {
  return ORDER.indexOf(a.reason) - ORDER.indexOf(b.reason);
}

/** Brings a thread's marks up to date where that takes no call. */
function withoutCall(thread: Thread, plan: Plan, { profile, now }: Choosing): Thread | undefined {
  const { pending } = thread;
  if (!pending) {
    // What was refused is no longer owed, as when its incident has ended unposted.
    const owed = plan.steps.map(({ reason }) => retryField(REASONS[reason]));
    const stale = (["retry", "editRetry"] as const).find((field) => thread[field] && !owed.includes(field));
    if (stale) return { ...thread, [stale]: undefined };
    const step = plan.steps.find(({ at, unspoken }) => unspoken && at <= now);
    return step && { ...thread, told: plan.draft(step.reason).told };
  }
  if (profile.finds || plan.steps.some(({ reason }) => reason === pending.reason)) return undefined;
  // Nobody can say whether it arrived, and the time to repeat it has passed. An alert that may be on must be ended,
  // but a chat would get the end of every incident that it missed during an outage.
  return pending.method === "post" && !profile.knowsKeys ? { ...thread, pending: undefined } : arrived(thread, pending);
}

/** The calls that a thread needs, each as early as its destination allows. */
function callsOf(thread: Thread, plan: Plan, { profile, pace, now }: Choosing): { reason: Ready["reason"]; at: number }[] {
  const { pending, channel } = thread;
  // A post or a reply that may have arrived is cleared up before any other. An edit in place cannot double it.
  const mayGo = ({ reason }: Step): boolean =>
    !pending || (reason === pending.reason && !profile.finds) || (REASONS[reason] === "update" && profile.editsInPlace);
  const lookUps = pending && profile.finds ? [{ reason: "find" as const, at: now }] : [];
  return [...lookUps, ...plan.steps.filter(mayGo)].map(({ reason, at }) => ({
    reason,
    at: Math.max(at, retryOf(thread, reason)?.at ?? 0, pace.freeAt(reason === "find" ? reason : REASONS[reason], channel)),
  }));
}

/** Gives the reason to act on a thread now, if there is one. Otherwise it notes when to look again. */
function review(id: string, choosing: Choosing): Ready | undefined {
  const { threads, onQuiet, now } = choosing;
  const thread = threads.get(id);
  const plan = thread && planFor(thread, choosing);
  if (!thread || !plan || ((thread.retry || thread.editRetry) && now > (plan.forgetAt ?? now) + GIVE_UP_MS))
    return void threads.drop(id);
  const marked = withoutCall(thread, plan, choosing);
  if (marked) {
    threads.save(marked, now);
    return review(id, choosing);
  }
  const calls = callsOf(thread, plan, choosing);
  const [call] = calls.filter(({ at }) => at <= now).sort(byUrgency);
  if (call) return { thread, plan, reason: call.reason };
  const nextAt = earliest(...calls.map(({ at }) => at)) ?? plan.forgetAt;
  if (nextAt !== undefined && nextAt <= now) threads.drop(id);
  else threads.agenda.set(id, nextAt, now);
  if (plan.quiet && plan.steps.every(({ at }) => at > now)) onQuiet?.(thread, plan.quiet);
  return undefined;
}

/** The threads for which a call can be made now, the most urgent first. A post that its channel has no room for is gathered. */
export function readyThreads(choosing: Choosing): Ready[] {
  const { threads, profile, pace, now } = choosing;
  const all: Ready[] = [];
  for (const id of threads.agenda.dueBy(now)) {
    const ready = review(id, choosing);
    if (!ready) continue;
    const { thread, reason } = ready;
    const isNew = reason === "new-incident" && !thread.pending;
    if (isNew && thread.kind === "shared" && pace.isCrowded(thread.channel, now)) gather(thread, choosing);
    // Where hundreds of calls follow each other with no gap, looking at every thread for each would cost their square.
    else if (!profile.gathers && !retryOf(thread, reason)) return [ready];
    else all.push(ready);
  }
  const round = ({ thread, reason }: Ready): number => Math.floor((retryOf(thread, reason)?.failures ?? 0) / TRIES_PER_ROUND);
  return all.sort((a, b) => round(a) - round(b) || byUrgency(a, b));
}
