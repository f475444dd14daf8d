import * as z from "zod";
import type { Cause } from "../incident/cause.ts";
import type { Incident, Summary } from "../incident/incident.ts";
import { fits, fitsCluster } from "../incident/match.ts";
import { refKey, refPath } from "../incident/ref.ts";
import { incidentWithin } from "../incident/team-view.ts";
import { durationSchema } from "../incident/time.ts";
import type { Change, Entry } from "../incident/timeline.ts";
import { fitsSearch, type Search } from "./search.ts";

export const historySettingsSchema = z.strictObject({
  retention: durationSchema
    .prefault("400d")
    .describe("How long an incident is kept after its last change. An open one is kept until it ends."),
});

/** Later than any time, in a form that both stores can hold. */
export const FOREVER = Number.MAX_SAFE_INTEGER;

/** Some clusters. In each pattern, `*` stands for any text. */
export interface ClusterChoice {
  /** What was asked for: patterns with commas between them. */
  cluster?: string;
  /** What the caller may see. */
  within?: string[];
  /** The namespaces that the caller is kept to. */
  namespaces?: string[];
}

export function isChosen({ cluster, within }: ClusterChoice, name: string): boolean {
  return fitsCluster(cluster, name) && fitsCluster(within?.join(), name);
}

export interface Filter extends ClusterChoice, Search {
  /** Without it, every incident but the merged ones. */
  status?: Incident["status"];
  cause?: Cause;
  /** A name, `namespace/name` or `Kind/namespace/name`, with `*` for any text. */
  root?: string;
  /** Active at or after this time, and begun before that one. */
  since?: number;
  until?: number;
}

export interface Paging {
  limit: number;
  /** The id or key at which the last page ended. Neither ever changes, so no page skips or repeats. */
  after?: string;
}

export interface TimelinePaging extends Paging {
  newestFirst?: boolean;
}

export interface Page<T> {
  items: T[];
  after?: string;
}

/** Where incidents and their timelines are kept. Whatever has expired by `now` is never returned. */
export interface History {
  /**
   * Stores the incident and up to SLICE_ENTRIES entries, but never over a later one. The same version replaces one that expires sooner.
   * Gives the entries that the store has not taken this time.
   */
  put(change: Change, now: number): Promise<Entry[]>;
  get(id: string, now: number): Promise<Incident | undefined>;
  /** Newest first. A store reads only so much for one page, so one that is short or empty can still have a next. */
  list(filter: Filter, paging: Paging, now: number): Promise<Page<Incident>>;
  /** Oldest first, unless the paging says otherwise. */
  timeline(id: string, paging: TimelinePaging, now: number): Promise<Page<Entry>>;
  /** Every incident that was active at or after a time, in no order. It can throw Unfinished. */
  activeSince(since: number, now: number): Promise<Summary[]>;
  /** Frees the room of what has expired, where the store does not do so itself. */
  expire(now: number): Promise<void>;
}

export function activeUntil({ resolvedAt }: Pick<Incident, "resolvedAt">): number {
  return resolvedAt ? Date.parse(resolvedAt) : FOREVER;
}

export function expiryOf({ status, updatedAt }: Incident, retentionMs: number): number {
  return status === "open" ? FOREVER : Date.parse(updatedAt) + retentionMs;
}

/** The lowest `activeUntil` that a filter can match. */
export function activeFloor({ status, since }: Filter): number | undefined {
  return status === "open" ? FOREVER : since;
}

/** All of a filter but its search, which needs the whole incident. */
export function fitsFilter(summary: Summary | Incident, filter: Filter): boolean {
  const { root, status, episodes } = summary;
  return (
    (filter.status ? status === filter.status : status !== "merged") &&
    isChosen(filter, summary.cluster) &&
    (filter.cause ?? summary.cause) === summary.cause &&
    [root.name, refPath(root), refKey(root)].some((text) => fits(filter.root, text)) &&
    activeUntil(summary) >= (filter.since ?? Number.NEGATIVE_INFINITY) &&
    (filter.until === undefined || Date.parse(episodes[0]?.startedAt ?? "") < filter.until)
  );
}

/** The incident as the caller sees it, if that fits the search: what is hidden from them is not searched either. */
export function foundIn(incident: Incident, filter: Filter): Incident[] {
  const view = incidentWithin(filter.namespaces, incident);
  return view && fitsSearch(view, filter) ? [view] : [];
}

/** Cuts a page from items that were read one beyond its limit. */
export function pageOf<T>(items: T[], limit: number, keyOf: (item: T) => string): Page<T> {
  const last = items.length > limit ? items[limit - 1] : undefined;
  return { items: items.slice(0, limit), after: last === undefined ? undefined : keyOf(last) };
}
