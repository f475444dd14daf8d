import type { Commit, CommitSummary } from "../../incident/commit.ts";
import { refKey } from "../../incident/ref.ts";
import { earliest, HOUR_MS } from "../../incident/time.ts";
import { Table } from "../../rows/rows.ts";
import type { ChangeList, CommitLog, CommitState, CommitsState, Debt, IncidentMarks, Progress } from "../store/commit.ts";
import type { FluxObject } from "../store/object.ts";
import type { Store } from "../store/store.ts";
import { MOMENT_MS } from "../store/timings.ts";

/** Of each source, this many live commits are kept, and at most as many from their time that are not live. */
export const MAX_KEPT_COMMITS = 200;

export const logsOf = (store: Store): Table<CommitLog> => new Table(store.rows, "commit-logs");

/** A source's live commits, oldest first. */
export const liveCommitsOf = (store: Store, source: string): Table<CommitState> => new Table(store.rows, `live:${source}`);
export const liveKey = ({ at }: Pick<CommitState, "at">): string => String(at).padStart(15, "0");

/** The log of changes: for each object, the outcomes that it still owes, oldest first. */
export const debtsOf = (store: Store): Table<Debt[]> => new Table(store.rows, "debts");

/** Each Kustomization's latest lists of changes, oldest first. */
export const listsOf = (store: Store): Table<ChangeList[]> => new Table(store.rows, "change-lists");
export const marksOf = (store: Store): Table<IncidentMarks> => new Table(store.rows, "commit-marks");
export const importedOf = (store: Store): Table<Commit> => new Table(store.rows, "imported-commits");

/** For each of the last days, how its commits fared. */
export const summariesOf = (store: Store): Table<Record<string, CommitSummary>> => new Table(store.rows, "commit-summaries");

export function progressOf(object: FluxObject): Progress {
  object.progress ??= {};
  return object.progress;
}

export function commitsStateOf({ state }: Store): CommitsState {
  state.commits ??= { due: {} };
  return state.commits;
}

/** Flux retries an event for 15 s. Where one has lately needed that, the next may too. */
export function areEventsLate({ state, now }: Store): boolean {
  return now - (state.commits?.lateAt ?? 0) < HOUR_MS;
}

const listingOf = (store: Store, key: string): Table<1> => new Table(store.rows, `listed:${key}`);

/**
 * Lists an object under these keys and no others, so that it is found without reading every object: a Kustomization under
 * its sources or else its revision, a release under what it is made from, and a chart under its name or its digest.
 */
export function listUnder(store: Store, object: FluxObject, keys: string[]): void {
  const [own, before = []] = [refKey(object.ref), object.progress?.listed];
  for (const key of before) if (!keys.includes(key)) listingOf(store, key).delete(own);
  for (const key of keys) if (!before.includes(key)) listingOf(store, key).put(own, 1);
  if (before.length + keys.length > 0) progressOf(object).listed = keys.length > 0 ? keys : undefined;
}

export function listedUnder(store: Store, key: string | undefined): FluxObject[] {
  return key === undefined ? [] : store.objects.all(listingOf(store, key).keys()).filter(({ deletedAt }) => !deletedAt);
}

/** A review reads all of a source's Kustomizations, so a larger cluster's come a millisecond further apart for each object. */
export function reviewSoon(store: Store, sources: string[] = [], at?: number): void {
  const dueAt = at ?? store.now + Math.min(15 * MOMENT_MS, Math.max(MOMENT_MS, store.state.objectCount));
  for (const source of sources) {
    const { due } = commitsStateOf(store);
    due[source] = earliest(due[source], dueAt) ?? dueAt;
    store.wake("commitsAt", dueAt);
  }
}

/** A Kustomization, or something that it changed, has taken a step. */
export function noteMove(store: Store, kustomization: FluxObject | undefined, at: number): void {
  const progress = kustomization?.progress;
  if (progress) progress.movedAt = Math.max(progress.movedAt ?? at, at);
  reviewSoon(store, progress?.sources);
}
