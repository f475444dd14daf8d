import { isOutage } from "../incident/cause.ts";
import type { CommitSummary } from "../incident/commit.ts";
import { FORMAT, type Summary } from "../incident/incident.ts";
import { iso } from "../incident/time.ts";
import { deliveryOf } from "./delivery.ts";
import { type Digest, type DigestRow, MAX_ROWS } from "./schema.ts";
import { rounded, spansOf, type TallyOptions, tally } from "./tally.ts";
import type { Period } from "./week.ts";

export { type Digest, type DigestRow, digestSchema } from "./schema.ts";

export interface DigestOptions extends TallyOptions {
  week: string | null;
  period: Period;
  previous: Period;
  /** The clusters that were asked for. The incidents and the commits are of these alone. */
  clusters?: string;
  /** Where Holdup's records begin. */
  recordedSince?: number;
  commits?: CommitSummary[];
  hazard?: Digest["hazard"];
}

function ranked(rows: DigestRow[]): DigestRow[] {
  return rows
    .sort((a, b) => b.blockedMinutes - a.blockedMinutes || b.minutes - a.minutes || (a.incident < b.incident ? -1 : 1))
    .slice(0, MAX_ROWS)
    .map((row) => ({ ...row, minutes: rounded(row.minutes), blockedMinutes: rounded(row.blockedMinutes) }));
}

/** A source's own fault, such as a branch that does not exist, is no outage of anything shared. */
function isSharedOutage({ cause, root }: DigestRow): boolean {
  return cause === "cluster-silent" || (isOutage(cause) && ["Host", "Service", "APIService"].includes(root.kind));
}

function stillOpen(summaries: Summary[], { period, now }: DigestOptions): Digest["open"] {
  return summaries
    .filter(({ status }) => status === "open")
    .map((summary) => ({ summary, since: spansOf(summary, now).at(-1)?.from ?? now }))
    .filter(({ since }) => since < period.to)
    .sort((a, b) => a.since - b.since)
    .map(({ summary: { id, cluster, root, cause }, since }) => ({ incident: id, cluster, root, cause, since: iso(since) }));
}

/** An import can bring records of a week that Holdup did not see. */
function coverageOf({ period, now, recordedSince = period.from }: DigestOptions, hasRecords: boolean): Digest["coverage"] {
  if (period.from > now) return "future";
  if (recordedSince <= period.from) return "whole";
  return recordedSince < period.to || hasRecords ? "partial" : "none";
}

/** Answers "what should we fix this week?" from the incidents and the commits of a period and of the one before. */
export function buildDigest(summaries: Summary[], options: DigestOptions): Digest {
  const { week, period, previous, now, clusters = null, commits = [], hazard = null } = options;
  // What is open now says nothing of a week that has not begun.
  const known = period.from > now ? [] : summaries;
  const current = tally(known, period, options);
  const before = tally(known, previous, options);
  const rows = [...current.rows].map(([key, row]) => {
    const last = before.rows.get(key);
    return { ...row, previousBlockedMinutes: last ? rounded(last.blockedMinutes) : null };
  });
  const [best] = [...current.changes.values()].sort((a, b) => b.savedMinutes - a.savedMinutes);
  const open = stillOpen(known, options);
  const delivery = { current: deliveryOf(commits, period), previous: deliveryOf(commits, previous) };
  return {
    format: FORMAT,
    week,
    from: iso(period.from),
    to: iso(period.to),
    clusters,
    coverage: coverageOf(options, current.totals.incidents + delivery.current.commits > 0),
    ranking: ranked(rows.filter((row) => !isSharedOutage(row))),
    outages: ranked(rows.filter(isSharedOutage)),
    gone: ranked([...before.rows].filter(([key]) => !current.rows.has(key)).map(([, row]) => row)),
    open: open.slice(0, MAX_ROWS),
    openCount: open.length,
    totals: current.totals,
    previous: before.totals,
    delivery,
    bestChange: best && best.savedMinutes > 0 ? { ...best, savedMinutes: rounded(best.savedMinutes) } : null,
    hazard,
  };
}
