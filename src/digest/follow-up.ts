// What became of the roots of earlier weeks.

import type { Summary } from "../incident/incident.ts";
import { isSharedOutage } from "./owners.ts";
import { type Digest, type DigestRow, MAX_ROWS, TOP_ROWS } from "./schema.ts";
import { endingOf, rootKeyOf, sumOf, type Tally } from "./tally.ts";

/** What the top rows of the week before did in this one. */
export function followUpsOf(before: DigestRow[], current: DigestRow[]): Digest["followUps"] {
  const rows = new Map(current.map((row) => [rootKeyOf(row), row]));
  return before
    .filter((row) => !isSharedOutage(row))
    .slice(0, TOP_ROWS)
    .map((last) => {
      const row = rows.get(rootKeyOf(last));
      const { cluster, root, incident, ending } = row ?? last;
      const { episodes = 0, minutes = 0, blockedMinutes = 0 } = row ?? {};
      const previous = { previousMinutes: last.minutes, previousBlockedMinutes: last.blockedMinutes };
      return { cluster, root, incident, ending, episodes, minutes, blockedMinutes, ...previous };
    });
}

/**
 * The roots that a change mended before a time, and that have not failed since, the costliest first. `summaries` has the
 * latest first, and reaches up to now. `heard` says whether a failure in a cluster would have been seen.
 */
export function stayedWell(
  summaries: Summary[],
  weeks: Tally[],
  before: number,
  heard: (cluster: string) => boolean,
): Digest["stayedWell"] {
  return [...Map.groupBy(summaries, rootKeyOf)]
    .flatMap(([key, all]) => {
      const latest = all[0] as Summary;
      const { id: incident, cluster, root, resolvedAt: fixedAt } = latest;
      const hasEnded = all.every(({ resolvedAt }) => Date.parse(resolvedAt ?? "") < before);
      const shares = weeks.flatMap((roots) => roots.get(key) ?? []);
      if (!fixedAt || !hasEnded || shares.length === 0 || endingOf(latest) !== "fixed" || !heard(cluster)) return [];
      return { cluster, root, incident, fixedAt, blockedMinutes: sumOf(shares, "blockedMinutes") };
    })
    .sort((a, b) => b.blockedMinutes - a.blockedMinutes)
    .slice(0, MAX_ROWS);
}
