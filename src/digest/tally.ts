// Adds up what the incidents of one period cost.

import type { Summary } from "../incident/incident.ts";
import { refKey } from "../incident/ref.ts";
import { EARLIEST_TIME, MINUTE_MS } from "../incident/time.ts";
import type { Digest, DigestRow } from "./schema.ts";
import type { Period } from "./week.ts";

/** One incident's share of a period. */
export interface Share extends Pick<DigestRow, "episodes" | "flakes" | "minutes" | "blockedMinutes" | "ending"> {
  summary: Summary;
}

/** A period's incidents by their cluster and root, the latest first. */
export type Tally = Map<string, Share[]>;

export interface TallyOptions {
  now: number;
  /** The longest that an incident of a cluster waits to be posted. One that lasted longer unposted was routed to nobody. */
  postedWithinMs?: (cluster: string) => number;
}

export const rounded = (minutes: number): number => Math.round(minutes * 10) / 10;

export const rootKeyOf = ({ cluster, root }: Pick<Summary, "cluster" | "root">): string => `${cluster}/${refKey(root)}`;

export function sumOf(shares: Share[], field: "episodes" | "flakes" | "minutes" | "blockedMinutes"): number {
  return rounded(shares.reduce((sum, share) => sum + share[field], 0));
}

/** When each episode began and ended. One whose start cannot be believed counts from when Holdup learnt of it. */
export function spansOf({ episodes, openedAt }: Summary, now: number): Period[] {
  return episodes.map(({ startedAt, resolvedAt }) => {
    const end = resolvedAt ? Date.parse(resolvedAt) : Math.max(now, Date.parse(startedAt));
    const from = [startedAt, openedAt].map((time) => Date.parse(time ?? "")).find((time) => time >= EARLIEST_TIME) ?? end;
    return { from: Math.min(from, end), to: end };
  });
}

/** Deploys can flow again while the root still fails, so a recovery is told only where the summary vouches for it. */
export function endingOf({ episodes, recovered }: Summary, index: number = episodes.length - 1): DigestRow["ending"] {
  const recovery = episodes[index]?.recovery;
  if (!recovery) return "open";
  if (index < episodes.length - 1 || recovered === undefined) return null;
  if (!recovered) return "unknown";
  return recovery === "unknown" ? null : recovery;
}

function touches(span: Period, period: Period): boolean {
  return span.from < period.to && (span.to > period.from || span.from >= period.from);
}

/** An episode that spans two weeks gives each its own minutes, and is a flake in the week of its end. */
function shareOf(summary: Summary, spans: Period[], period: Period): Share {
  const { from, to } = period;
  const share: Share = { summary, episodes: 0, flakes: 0, minutes: 0, blockedMinutes: 0, ending: null };
  for (const [index, span] of spans.entries()) {
    if (!touches(span, period)) continue;
    const { recovery, held = 0 } = summary.episodes[index] ?? {};
    const minutes = (Math.min(span.to, to) - Math.max(span.from, from)) / MINUTE_MS;
    share.episodes++;
    share.flakes += Number(recovery === "self-healed" && span.to <= to);
    share.minutes += minutes;
    share.blockedMinutes += minutes * held;
    share.ending = endingOf(summary, index);
  }
  return share;
}

/** Gives the tally of any period. `summaries` has the latest first, and their times are read once for all periods. */
export function tallier(summaries: Summary[], now: number): (period: Period) => Tally {
  const timed = summaries.map((summary) => ({ summary, spans: spansOf(summary, now) }));
  return (period) => {
    const within = timed.filter(({ spans }) => spans.some((span) => touches(span, period)));
    const shares = within.map(({ summary, spans }) => shareOf(summary, spans, period));
    return Map.groupBy(shares, ({ summary }) => rootKeyOf(summary));
  };
}

/** Why nobody was told of an incident, where that is one of the reasons that the digest counts. */
function quietAs(summary: Summary, { postedWithinMs }: TallyOptions): "muted" | "silenced" | "blips" | undefined {
  const { muted, posted, silenced, status, cluster, openedAt, resolvedAt } = summary;
  if (muted) return "muted";
  if (posted) return undefined;
  if (silenced) return "silenced";
  const outlasted = Date.parse(resolvedAt ?? "") - Date.parse(openedAt ?? "") > (postedWithinMs?.(cluster) ?? Number.NaN);
  return status === "resolved" && !outlasted ? "blips" : undefined;
}

export function totalsOf(roots: Tally, options: TallyOptions): Digest["totals"] {
  const shares = [...roots.values()].flat();
  const {
    muted = [],
    silenced = [],
    blips = [],
  } = Object.groupBy(shares, ({ summary }) => quietAs(summary, options) ?? "posted");
  return {
    incidents: shares.length,
    episodes: sumOf(shares, "episodes"),
    flakes: sumOf(shares, "flakes"),
    blockedMinutes: sumOf(shares, "blockedMinutes"),
    muted: muted.length,
    silenced: silenced.length,
    blips: blips.length,
  };
}
