// A thread's next call, as its destination is handed it.

import { fingerprint } from "../incident/fingerprint.ts";
import type { LookUp, Message, Place } from "./destination.ts";
import type { Draft } from "./plan.ts";
import { type Method, REASONS, type Reason } from "./reasons.ts";
import { isFiring, type Pending, type Shown, type Thread } from "./thread.ts";

type Sending = Message & { shown?: Shown };
export type Call = LookUp | Sending;

function placeOf({ id, channel, posted, locked }: Thread, method: Method | "find"): Place {
  return { threadId: id, channel: posted?.channel ?? channel, ts: locked && method !== "update" ? undefined : posted?.ts };
}

export function lookUpOf(thread: Thread, now: number): LookUp {
  return { ...placeOf(thread, "find"), method: "find", key: thread.pending?.key ?? "", since: thread.pending?.at ?? now };
}

export function messageOf(thread: Thread, reason: Reason, { told, ...draft }: Draft): Sending {
  const { id, sent, edits, plain = false } = thread;
  const method = REASONS[reason];
  const isEdit = method === "update";
  const after = isEdit ? thread.told : told;
  return {
    ...placeOf(thread, method),
    ...draft,
    method,
    reason,
    key: [fingerprint(id), sent, ...(isEdit ? [edits?.count ?? 0, draft.shown?.all] : [])].join("-"),
    firing: isFiring(after) && !after?.silenced,
    severity: after?.severity,
    plain,
  };
}

/** What is stored before a post or a reply is sent. An edit needs nothing, since a repeat of it does no harm. */
export function pendingOf({ pending: earlier }: Thread, { key, method, reason }: Message, draft: Draft): Pending | undefined {
  if (method === "update") return undefined;
  const { content, incidents, told } = draft;
  // A receiver that took the earlier try drops this one, so only what that try held counts as shown.
  const { shown } = earlier ?? draft;
  const ids = incidents.map(({ id }) => id);
  return { key, method, reason, at: told.at, headline: content.headline, incidents: ids, told, shown, repeated: earlier && true };
}
