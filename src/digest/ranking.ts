import { ownerOf } from "./owners.ts";
import { preventionOf } from "./prevention.ts";
import { type DigestRow, MAX_ROW_INCIDENTS } from "./schema.ts";
import { type Share, sumOf, type Tally } from "./tally.ts";

function rowOf(key: string, shares: Share[], earlier: Tally[]): DigestRow {
  const { summary, ending } = shares[0] as Share;
  const { id, cluster, root, cause, muted, why = null } = summary;
  const before = earlier.at(-1)?.get(key);
  return {
    cluster,
    root,
    cause,
    why,
    owner: ownerOf(summary),
    ending,
    episodes: sumOf(shares, "episodes"),
    flakes: sumOf(shares, "flakes"),
    minutes: sumOf(shares, "minutes"),
    blockedMinutes: sumOf(shares, "blockedMinutes"),
    previousMinutes: before ? sumOf(before, "minutes") : null,
    previousBlockedMinutes: before ? sumOf(before, "blockedMinutes") : null,
    weeksFailed: 1 + earlier.filter((roots) => roots.has(key)).length,
    prevention: preventionOf(shares),
    muted,
    incident: id,
    incidents: shares.slice(0, MAX_ROW_INCIDENTS).map((share) => share.summary.id),
    incidentCount: shares.length,
  };
}

/** A row for each root of the last of these weeks, with the most blocked minutes first. */
export function rankingOf(weeks: Tally[]): DigestRow[] {
  const earlier = weeks.slice(0, -1);
  return [...(weeks.at(-1) ?? [])]
    .map(([key, shares]) => rowOf(key, shares, earlier))
    .sort((a, b) => b.blockedMinutes - a.blockedMinutes || b.minutes - a.minutes || (a.incident < b.incident ? -1 : 1));
}
