import type { Check } from "../incident/check.ts";
import type { Incident } from "../incident/incident.ts";
import type { Entry } from "../incident/timeline.ts";
import type { Content } from "../wording/content.ts";
import type { Fact } from "./news.ts";
import type { Method, Reason } from "./reasons.ts";
import type { Severity } from "./severity.ts";

/** A limit on calls. Calls with the same `name` count against each other. */
export interface Rate {
  name: string;
  gapMs: number;
  atMost?: { calls: number; perMs: number };
}

/** What a destination can do. It is all that the decisions know of one, so `holdup replay` needs no address. */
export interface Abilities {
  /** The reasons that it has a use for, besides posts, ends and reopenings. */
  hears: readonly Reason[];
  /**
   * Whether it keeps a message that an edit corrects, and that a reply leaves as it is. Where it does not, every call
   * states the whole present, and an end that is not sent is never seen.
   */
  editsInPlace: boolean;
  /** Whether the edit alone tells of an end, for want of threads. After a reminder or a reopening, which stay red, it does not. */
  endsByEdit?: boolean;
  /** Whether it does its own grouping, so that each incident is better sent by itself than shared with other clusters. */
  groupsItself?: boolean;
  /** Whether a person reads each post, so that a burst of them is better gathered into one. */
  gathers: boolean;
  /** Whether it can be asked for a message that may have been lost. */
  finds: boolean;
  /** Whether it knows a thread by a key that Holdup gives, so that a repeat, or an end with no beginning, does no harm. */
  knowsKeys: boolean;
  /** Whether it can take a text that is about no incident, such as the digest. */
  showsText: boolean;
  rate: (method: Method | "find", channel: string) => Rate;
}

/** A destination as the policy names it. */
export interface Profile extends Abilities {
  name: string;
  /** As a person reads it, such as "PagerDuty (oncall)". */
  title: string;
  /** It stands in for Slack, which has no token, and is told what the policy sends nowhere else. */
  isDefault?: boolean;
  /** Put before the names of its tables. */
  prefix: string;
  /** Where a message goes that no route gives a channel. A destination without channels has none. */
  defaultChannel?: string;
  /** How a timeline says that a call was made, as in "Posted to Slack". */
  describe: (method: Method, channel: string | undefined) => Pick<Entry, "type" | "text">;
}

/** Where a message is: `ts` is the destination's own id for it. */
export interface Receipt {
  channel: string;
  ts: string;
}

/** A channel that is not set is the default one. `ts` is the thread's message, where the call is about that. */
export interface Place extends Partial<Receipt> {
  threadId: string;
}

/** One thing to send. */
export interface Message extends Place {
  method: Method;
  reason: Reason;
  /** The same for each try of one message, and for no other. */
  key: string;
  content: Content;
  mentions: string[];
  /** The one that speaks for the others comes first. */
  incidents: Incident[];
  /** Whether an alert should be on once this is sent. It stays on between the episodes of an incident that flaps. */
  firing: boolean;
  /** It is not set for a failure to which no route gives one. */
  severity?: Severity;
  /** The severity has risen, or there is a new fault. An alert that is on would hide that, so a new one must replace it. */
  worse?: { isGraver: boolean; faults: Fact[] };
  /** A reply that everybody should see, and not only those who follow the thread. */
  broadcast: boolean;
  /** The rich form of this thread's messages was refused. */
  plain: boolean;
}

/** A post or a reply that may have arrived. */
export interface LookUp extends Place {
  method: "find";
  key: string;
  since: number;
}

/**
 * What to do about a call that failed.
 * - `unsure`: it may have arrived, and the destination is unwell. `later`: it did not, and nothing else would for now.
 * - `limited`: calls of this method come too often. `dead`: the address no longer exists.
 * - `channel`: only this channel refuses. `message`: only this message is refused. `payload`: only its rich form is.
 * - `gone`: the thread's message was deleted. `frozen`: it can no longer be edited. `locked`: it takes no replies.
 */
export type Remedy = "unsure" | "later" | "limited" | "dead" | "channel" | "message" | "payload" | "gone" | "frozen" | "locked";

/** How a call failed. Its message is a short code, which holds no address and no key. */
export class Refusal extends Error {
  readonly remedy: Remedy;
  readonly retryAfterMs: number | undefined;

  constructor(code: string, remedy: Remedy, retryAfterMs?: number) {
    super(code);
    this.remedy = remedy;
    this.retryAfterMs = retryAfterMs;
  }
}

/** Makes the calls. Each throws a `Refusal` when it fails. */
export interface Sender {
  /** Gives a receipt where the destination has an id of its own for the message. */
  send: (message: Message) => Promise<Receipt | undefined>;
  find?: (lookUp: LookUp) => Promise<Receipt | undefined>;
  /** The most requests that one call makes, where that is more than one. */
  requests?: number;
  /** Calls that the service needs, and that no decision asks for. */
  upkeep?: { dueAt: () => number | undefined; run: () => Promise<void> };
  /** Tries as much as can be tried without sending. */
  check: () => Promise<Check[]>;
}

export interface Destination extends Profile, Sender {
  /** The policy sends it nothing. It only keeps true what it was told before. */
  isIdle?: boolean;
  /** What a person can do about a call that was refused with this code. */
  cureFor: (code: string) => string;
}
