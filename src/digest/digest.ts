import type { CommitSummary } from "../incident/commit.ts";
import type { Holds } from "../incident/holds.ts";
import { FORMAT, type Summary } from "../incident/incident.ts";
import { iso } from "../incident/time.ts";
import { deliveryOf } from "./delivery.ts";
import { followUpsOf, stayedWell } from "./follow-up.ts";
import { causedAndSuffered, isSharedOutage } from "./owners.ts";
import { preventionOf } from "./prevention.ts";
import { rankingOf } from "./ranking.ts";
import { type Digest, MAX_ROWS } from "./schema.ts";
import { rootKeyOf, spansOf, type Tally, type TallyOptions, tallier, totalsOf } from "./tally.ts";
import type { Period } from "./week.ts";

export { type Digest, type DigestRow, digestSchema } from "./schema.ts";

export interface DigestOptions extends TallyOptions {
  week: string | null;
  period: Period;
  previous: Period;
  /** The weeks before `previous`, oldest first. */
  earlier?: Period[];
  /** The clusters that were asked for. The incidents and the commits are of these alone. */
  clusters?: string;
  /** The clusters that Holdup still follows; all by default. */
  followed?: string[];
  team?: { name: string; holds: Holds };
  /** Where Holdup's records begin. */
  recordedSince?: number;
  commits?: CommitSummary[];
  hazard?: Digest["hazard"];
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
function coverageOf(
  period: Period,
  { now, recordedSince = period.from }: DigestOptions,
  hasRecords: boolean,
): Digest["coverage"] {
  if (period.from > now) return "future";
  if (recordedSince <= period.from) return "whole";
  return recordedSince < period.to || hasRecords ? "partial" : "none";
}

/** Whether a failure in a cluster would be seen now. */
function hearing(summaries: Summary[], { followed }: DigestOptions): (cluster: string) => boolean {
  const silent = summaries.filter(({ cause, status }) => cause === "cluster-silent" && status === "open");
  return (cluster) => (followed?.includes(cluster) ?? true) && !silent.some((each) => each.cluster === cluster);
}

/** Answers "what should we fix this week?" from the incidents and the commits of a period and of those before it. */
export function buildDigest(summaries: Summary[], options: DigestOptions): Digest {
  const { week, period, previous, earlier = [], now, team, clusters = null, commits = [], hazard = null } = options;
  // What is open now says nothing of a week that has not begun. Ids sort by age.
  const known = (period.from > now ? [] : summaries)
    .filter(({ status }) => status !== "merged")
    .sort((a, b) => (a.id < b.id ? 1 : -1));
  const { caused, suffered } = causedAndSuffered(known, team?.holds);
  // A summary that an earlier release stored does not say whom it held, so a team's record of its week is not whole.
  const untold = team ? known.filter(({ held }) => !held) : [];
  const [causedIn, sufferedIn, untoldIn] = [tallier(caused, now), tallier(suffered, now), tallier(untold, now)];
  const weekOf = (each: Period) => {
    const [roots, othersRoots] = [causedIn(each), sufferedIn(each)];
    const [totals, othersTotals, delivery] = [
      totalsOf(roots, options),
      totalsOf(othersRoots, options),
      deliveryOf(commits, each),
    ];
    const hasRecords = totals.incidents + othersTotals.incidents + delivery.commits > 0;
    const coverage = untoldIn(each).size > 0 ? "partial" : coverageOf(each, options, hasRecords);
    return { from: iso(each.from), roots, othersRoots, totals, othersTotals, delivery, coverage };
  };
  const [before, current] = [weekOf(previous), weekOf(period)];
  const weeks = [...earlier.map(weekOf), before, current];
  const tallies: Tally[] = weeks.map(({ roots }) => roots);
  const [rows, rowsBefore] = [rankingOf(tallies), rankingOf(tallies.slice(0, -1))];
  const best = preventionOf([...current.roots.values()].flat().filter(({ summary }) => summary.advice.length > 0));
  const open = stillOpen(caused, options);
  return {
    format: FORMAT,
    week,
    from: iso(period.from),
    to: iso(period.to),
    clusters,
    team: team?.name ?? null,
    coverage: current.coverage,
    ranking: rows.filter((row) => !isSharedOutage(row)).slice(0, MAX_ROWS),
    outages: rows.filter(isSharedOutage).slice(0, MAX_ROWS),
    suffered: {
      ranking: rankingOf(weeks.map(({ othersRoots }) => othersRoots))
        .slice(0, MAX_ROWS)
        .map((row) => ({ ...row, prevention: null })),
      totals: current.othersTotals,
      previous: before.othersTotals,
    },
    followUps: followUpsOf(rowsBefore, rows),
    stayedWell: stayedWell(caused, tallies, period.from, hearing(known, options)),
    gone: rowsBefore.filter((row) => !current.roots.has(rootKeyOf(row))).slice(0, MAX_ROWS),
    open: open.slice(0, MAX_ROWS),
    openCount: open.length,
    totals: current.totals,
    previous: before.totals,
    delivery: { current: current.delivery, previous: before.delivery },
    weeks: (week ? weeks : []).map(({ from, coverage, totals, othersTotals, delivery }) => ({
      from,
      coverage,
      blockedMinutes: totals.blockedMinutes,
      sufferedMinutes: othersTotals.blockedMinutes,
      delivery,
    })),
    bestChange: best && best.savedMinutes > 0 ? best : null,
    hazard,
  };
}
