// What becomes of a thread when a call for it has been made.

import { backoffMs, MINUTE_MS } from "../incident/time.ts";
import type { LookUp, Message, Profile, Receipt, Refusal } from "./destination.ts";
import { LOUD } from "./reasons.ts";
import { type Pending, retryField, type Shown, type Thread } from "./thread.ts";

/** A message that is refused this often is refused for good, until somebody changes something. It must not use up the others' rate. */
const QUICK_RETRIES = 12;
const SLOW_RETRY_MS = 15 * MINUTE_MS;

/** The pending post or reply has arrived. A destination that gives no receipt knows it by its key. */
export function arrived(
  thread: Thread,
  pending: Pending,
  receipt: Receipt = { channel: thread.channel ?? "", ts: pending.key },
): Thread {
  const { method, reason, at, told, shown = thread.shown } = pending;
  return {
    ...thread,
    told,
    shown,
    sent: thread.sent + 1,
    posted: method === "post" ? { ...receipt, at } : thread.posted,
    mentionOwed: method === "post" || LOUD.includes(reason) ? undefined : thread.mentionOwed,
    pending: undefined,
    retry: undefined,
  };
}

export function edited(thread: Thread, shown: Shown | undefined, now: number): Thread {
  return {
    ...thread,
    shown,
    edits: { since: thread.edits?.since ?? now, count: (thread.edits?.count ?? 0) + 1 },
    editRetry: undefined,
  };
}

/** A reminder in another thread has spoken for this one too. */
export function remindedByAnother(thread: Thread, at: number): Thread {
  const { told } = thread;
  return { ...thread, told: told && { ...told, at, reminders: (told.reminders ?? 0) + 1 } };
}

interface Failure {
  call: Message | LookUp;
  refusal: Refusal;
  profile: Profile;
  /** Whether the default channel would learn anything from a message that its own channel refuses. */
  movable: boolean;
  now: number;
}

export function refused(before: Thread, { call, refusal: { remedy, message: error }, profile, movable, now }: Failure): Thread {
  const isTemporary = remedy === "later" || remedy === "limited" || remedy === "dead";
  // An app that may not read the channel cannot look for its message. A second message is better than none.
  if (call.method === "find") return remedy === "unsure" || isTemporary ? before : { ...before, pending: undefined };
  const field = retryField(call.method);
  const failures = (before[field]?.failures ?? 0) + 1;
  // An error that Holdup does not know may have come after the message was taken, and looking costs little.
  const mayHaveArrived = remedy === "unsure" || (remedy === "message" && profile.finds) || before.pending?.repeated;
  const thread = { ...before, pending: mayHaveArrived || call.method === "update" ? before.pending : undefined };
  const unposted = { ...thread, posted: undefined, frozen: undefined, locked: undefined };
  // The destination's pause says when to try again. The count lets others go first, in case only this message is refused.
  if (isTemporary) return { ...thread, [field]: { at: now, failures } };
  if (remedy === "gone") return unposted;
  if (remedy === "frozen") return { ...thread, frozen: true };
  if (remedy === "locked" && call.method === "reply" && !thread.locked) return { ...thread, locked: true };
  if (remedy === "payload" && !thread.plain) return { ...thread, plain: true };
  if (remedy === "channel" && thread.channel && movable)
    return { ...unposted, refused: { channel: thread.channel, error }, channel: undefined };
  // It was posted while another channel was the default one, or to the log.
  if (remedy === "channel" && !thread.channel && thread.posted && thread.posted.channel !== profile.defaultChannel)
    return unposted;
  const lasting = remedy !== "unsure" && failures > QUICK_RETRIES;
  return { ...thread, [field]: { at: now + (lasting ? SLOW_RETRY_MS : backoffMs(failures)), failures, error } };
}
