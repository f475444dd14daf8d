/** Every reason to act, with its method. Under a destination's limits they go in this order. */
export const REASONS = {
  "new-incident": "post",
  "message-gone": "post",
  "weekly-digest": "post",
  notice: "post",
  test: "post",
  recovered: "reply",
  reopened: "reply",
  flapping: "reply",
  silenced: "reply",
  "silence-ended": "reply",
  escalated: "reply",
  "mention-added": "reply",
  "root-changed": "reply",
  "new-fault": "reply",
  "cluster-joined": "reply",
  "damage-grew": "reply",
  acknowledged: "reply",
  explained: "reply",
  "facts-changed": "update",
  "stayed-well": "reply",
  reminder: "reply",
} as const;

export type Reason = keyof typeof REASONS;
export type Method = (typeof REASONS)[Reason];

/** These end a stretch of failure, or begin a further one. Every destination hears them. */
export const TURNS: readonly Reason[] = ["recovered", "reopened", "flapping", "stayed-well"];

/** These tell of something that was not known at the last notification. */
export const NEWS: readonly Reason[] = ["root-changed", "new-fault", "cluster-joined", "explained"];

/** These do not state the incident's facts, so what is new in those is still to be told afterwards. */
export const ASIDES: readonly Reason[] = ["acknowledged", "silenced", "reminder"];

/** A reply reaches only the thread's followers, so these also go to the channel and repeat the mention, as any with bad news does. */
export const LOUD: readonly Reason[] = ["reopened", "flapping", "mention-added", "reminder"];

/** Something to send, at its time. What is `unspoken` counts as told without a call. */
export interface Step {
  reason: Reason;
  at: number;
  unspoken?: boolean;
}

/** Why an incident is not posted for now. */
export type Quiet = "settling" | "may-be-a-blip" | "muted" | "silenced" | "ended-before-posting";
