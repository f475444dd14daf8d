import { type Commit, type CommitSummary, type DayOfCommits, shaOf } from "../../incident/commit.ts";
import { fingerprint } from "../../incident/fingerprint.ts";
import { refKey } from "../../incident/ref.ts";
import { iso, SECOND_MS } from "../../incident/time.ts";
import type { CommitLog } from "../store/commit.ts";
import type { Store } from "../store/store.ts";
import { COMMIT_SUMMARIES_KEPT_MS } from "../store/timings.ts";
import { commitsStateOf, summariesOf } from "./tables.ts";

const MAX_COMMITS_A_DAY = 5000;

/** The day in UTC of a time. */
function dayOf(at: number): string {
  return iso(at).slice(0, 10);
}

/** With each new day, the old ones go. */
function beginDay(store: Store): Record<string, CommitSummary> {
  const { commits } = store.state;
  const isKept = (day: string): boolean => day >= dayOf(store.now - COMMIT_SUMMARIES_KEPT_MS);
  for (const day of summariesOf(store).keys()) if (!isKept(day)) summariesOf(store).delete(day);
  if (commits) commits.unsentDays = commits.unsentDays?.filter(isKept);
  return {};
}

/** Keeps, for the digest, how a source's commits have fared so far. `statuses` are those of the log's commits, if they are not live. */
export function noteSummaries(store: Store, log: CommitLog, statuses: Commit["status"][]): void {
  const source = fingerprint(refKey(log.source)).slice(0, 4);
  const changed = log.rolling.flatMap((commit, index) => {
    const { liveAt, heldBy, summarized } = commit;
    const at = commit.at - (commit.at % SECOND_MS);
    const unverified = (!liveAt && statuses[index] === "unverified") || undefined;
    commit.summarized = [liveAt, heldBy && "held", unverified].join();
    if (commit.summarized === summarized || at <= store.now - COMMIT_SUMMARIES_KEPT_MS) return [];
    const summary = { sha: shaOf(commit).slice(0, 7), at, tookMs: liveAt && liveAt - at, held: heldBy && true, unverified };
    return { key: source + commit.at.toString(36), summary };
  });
  for (const [day, entries] of Map.groupBy(changed, ({ summary }) => dayOf(summary.at))) {
    const summaries = summariesOf(store).get(day) ?? beginDay(store);
    const isFull = Object.keys(summaries).length >= MAX_COMMITS_A_DAY;
    for (const { key, summary } of entries) if (!isFull || summaries[key]) summaries[key] = summary;
    summariesOf(store).put(day, summaries);
    const state = commitsStateOf(store);
    state.unsentDays = [...new Set([...(state.unsentDays ?? []), day])];
  }
}

/** The Hub has these days. One that has changed since stays marked. */
export function markSummariesSent(store: Store, sent: DayOfCommits[]): void {
  const { commits } = store.state;
  const isSent = (day: string): boolean =>
    sent.some(
      ([each, summaries]) =>
        each === day && fingerprint(summaries) === fingerprint(Object.values(summariesOf(store).get(day) ?? {})),
    );
  if (commits) commits.unsentDays = commits.unsentDays?.filter((day) => !isSent(day));
}
