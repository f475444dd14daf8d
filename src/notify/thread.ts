import type { Incident } from "../incident/incident.ts";
import type { Content } from "../wording/content.ts";
import type { Receipt } from "./destination.ts";
import type { News } from "./news.ts";
import type { Method, Reason } from "./reasons.ts";
import type { Audience } from "./routes.ts";
import type { Severity } from "./severity.ts";

export const MAX_THREAD_INCIDENTS = 1000;

/** An incident, as one thread remembers it. */
export interface Tracked extends Partial<Pick<Audience, "mentions" | "severity" | "blocked">> {
  incident: Incident;
  threadId: string;
  timesThisWeek: number;
  /** The keys of the facts that need no notification, and the facts that do. */
  known?: string[];
  news?: News[];
  /** No route sends it here any more. What was told of it is still kept true. */
  unrouted?: boolean;
}

/** What the channel was last notified of. */
export interface Told {
  at: number;
  open: boolean;
  root: string;
  /** It named nothing that had failed, so whatever root comes next is a fault that nobody has been told of. */
  causeless?: boolean;
  held: number;
  severity?: Severity;
  /** The marks of the news that it named, until each incident's own row has taken them over. */
  named?: string[];
  /** The ids of the incidents whose `why` it lacked. */
  unexplained?: string[];
  /** The latest reply with news, and how many have followed each other closely. */
  news?: { at: number; inARow: number };
  flapping?: boolean;
  acknowledged?: boolean;
  /** The alert was ended for a silence, though its incident goes on. */
  silenced?: boolean;
  /** How many there have been in this stretch of failure. */
  reminders?: number;
}

/** What the message last showed. `urgent` covers the facts whose change does not wait for the minute to end. */
export interface Shown {
  at: number;
  all: string;
  urgent: string;
}

/** A post or a reply that may or may not have arrived. */
export interface Pending {
  key: string;
  method: "post" | "reply";
  reason: Reason;
  at: number;
  headline: string;
  incidents: string[];
  told: Told;
  shown?: Shown;
  /** The other threads that this reminder speaks for. */
  alsoFor?: string[];
  /** An earlier try of it may have arrived. */
  repeated?: boolean;
}

/** A call that was refused, and when to try it again. */
export interface Retry {
  at: number;
  failures: number;
  error?: string;
}

/** One message in a channel, with its replies. */
export interface Thread {
  id: string;
  channel?: string;
  /** The mentions of all its routes, with spaces between. */
  mention?: string;
  /** One of them came after the post, with a route that matched later. */
  mentionOwed?: boolean;
  /** `shared` has one root, in one cluster or many. `gathered` lists unlike incidents. The others have only `digest`'s text. */
  kind: "shared" | "gathered" | "digest" | "notice";
  createdAt: number;
  /** The keys of its `Tracked` rows. */
  incidents: string[];
  digest?: Content;
  posted?: Receipt & { at: number };
  told?: Told;
  shown?: Shown;
  pending?: Pending;
  /** Counts its posts and replies, to give each a key of its own. */
  sent: number;
  edits?: { since: number; count: number };
  /** The routed channel refused, so the message goes to the default one. */
  refused?: { channel: string; error: string };
  /** Its rich form was refused, so it goes as text alone. */
  plain?: boolean;
  /** The destination allows no more edits of it. */
  frozen?: boolean;
  /** The destination takes no replies in it, so they go to the channel. */
  locked?: boolean;
  /** Edits have their own, so that a refused reply does not hold them up, nor they a reply. */
  retry?: Retry;
  editRetry?: Retry;
}

export function retryField(method: Method | "find"): "retry" | "editRetry" {
  return method === "update" ? "editRetry" : "retry";
}

/** The channel that the routes gave a thread, even if it refused the message. */
export function routedChannel({ refused, channel }: Thread): string | undefined {
  return refused?.channel ?? channel;
}

/** Whether anybody has heard of the thread, or may have. */
export function isHeardOf({ told, pending }: Thread): boolean {
  return Boolean(told ?? pending);
}

export function mentionsOf({ mention }: Thread): string[] {
  return mention?.split(" ") ?? [];
}

export function addMentions(thread: Thread, mentions: string[]): void {
  const all = [...new Set([...mentionsOf(thread), ...mentions])];
  if (all.length === mentionsOf(thread).length) return;
  thread.mention = all.join(" ");
  if (isHeardOf(thread)) thread.mentionOwed = true;
}

/** Whether an alert is on. It stays on between the episodes of an incident that flaps. */
export function isFiring(told: Told | undefined): boolean {
  return Boolean(told?.open || told?.flapping);
}

export function isOpen({ status }: Incident): boolean {
  return status === "open";
}

/** Whether somebody has acknowledged all of these that are open. */
export function isAcknowledged(incidents: Incident[]): boolean {
  return incidents.every((incident) => !isOpen(incident) || incident.acknowledged);
}

/** Whether each of these that is open is acknowledged or silenced. */
export function isAttended(incidents: Incident[]): boolean {
  return incidents.filter(isOpen).every(({ acknowledged, silenced }) => acknowledged || silenced);
}

/** The Kustomizations that the open ones hold. One that holds none counts as one. */
export function damageOf(incidents: Incident[]): number {
  return incidents.filter(isOpen).reduce((sum, { heldCount }) => sum + Math.max(1, heldCount), 0);
}

/** The incident that speaks for a thread: an open one that is not muted, the best understood, the one that holds most. */
export function leadOf(all: Tracked[]): Tracked | undefined {
  const weight = ({ incident }: Tracked): number =>
    Number(isOpen(incident)) * 1e11 +
    Number(incident.status !== "merged") * 1e10 +
    Number(!incident.muted) * 1e9 +
    Number(incident.confidence === "certain") * 1e8 +
    Number(Boolean(incident.why)) * 1e7 +
    incident.heldCount;
  return all.reduce<Tracked | undefined>((best, next) => (best && weight(best) >= weight(next) ? best : next), undefined);
}
