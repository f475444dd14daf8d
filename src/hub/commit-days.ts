// How each cluster's commits fared on each day, on its way into the digest's records and out of them.

import * as z from "zod";
import type { DigestNews } from "../cluster/digest-news.ts";
import { type ClusterChoice, isChosen, type Page, type Paging, pageOf } from "../history/history.ts";
import type { CommitSummary } from "../incident/commit.ts";
import { clusterNameSchema } from "../incident/incident.ts";
import { DAY_MS, SECOND_MS } from "../incident/time.ts";
import { DigestRecords } from "./digest-records.ts";
import type { HubParts } from "./parts.ts";

/** A day is one row, which holds 2 MB. */
const MAX_COMMITS_A_DAY = 15_000;

export const commitDaySchema = z
  .object({
    cluster: clusterNameSchema,
    day: z.iso.date().describe("In UTC"),
    commits: z
      .array(
        z.object({
          sha: z.string().max(300),
          at: z.number().describe("When it arrived, in milliseconds since 1970"),
          tookMs: z.number().optional().describe("Until it was live"),
          held: z.boolean().optional(),
          unverified: z.boolean().optional(),
        }),
      )
      .max(MAX_COMMITS_A_DAY),
  })
  .meta({ id: "CommitDay" });

export type CommitDay = z.infer<typeof commitDaySchema>;

/** A cluster publishes each day whole, as far as it knows it, so what came from an export is marked, and kept beside that. */
type Stored = CommitSummary & { imported?: true };

const keyOf = ({ sha, at }: CommitSummary): string => `${sha} ${at}`;

function storedOn(records: DigestRecords, day: string, cluster: string): Stored[] {
  return records.commits({ from: Date.parse(day), to: Date.parse(day) + DAY_MS }, { cluster });
}

function lacking(known: CommitSummary[]): (commit: CommitSummary) => boolean {
  const keys = new Set(known.map(keyOf));
  return (commit) => !keys.has(keyOf(commit));
}

/** Also counts the commits that have gone live since the cluster's last news. */
export function acceptNews({ rows, metrics }: HubParts, cluster: string, news: DigestNews): void {
  const records = new DigestRecords(rows);
  const days = news.days.map(([day, commits]): DigestNews["days"][number] => {
    const before = storedOn(records, day, cluster);
    const isUncounted = lacking(before.filter(({ tookMs }) => tookMs !== undefined));
    for (const { tookMs } of commits.filter(isUncounted))
      if (tookMs !== undefined) metrics.commitWentLive(cluster, tookMs / SECOND_MS);
    return [day, [...before.filter(({ imported }) => imported).filter(lacking(commits)), ...commits]];
  });
  records.accept(cluster, { ...news, days });
}

export function importCommitDays({ rows }: HubParts, days: CommitDay[]): void {
  const records = new DigestRecords(rows);
  for (const { cluster, day, commits } of days) {
    const before = storedOn(records, day, cluster);
    const added = commits.filter(lacking(before)).map((commit): Stored => ({ ...commit, imported: true }));
    records.accept(cluster, { days: [[day, [...added, ...before]]] });
  }
}

export function commitDaysOf({ rows }: HubParts, { limit, after = "" }: Paging, choice: ClusterChoice): Page<CommitDay> {
  const records = new DigestRecords(rows);
  const cursorOf = ({ day, cluster }: Omit<CommitDay, "commits">): string => `${day}.${cluster}`;
  const found: CommitDay[] = [];
  for (const day of records.days().filter((each) => each >= after.slice(0, each.length))) {
    for (const [cluster, stored] of records.ofDay(day))
      if (cursorOf({ day, cluster }) > after && isChosen(choice, cluster))
        found.push({ cluster, day, commits: stored.map(({ imported, ...commit }: Stored) => commit) });
    if (found.length > limit) break;
  }
  return pageOf(found, limit, cursorOf);
}
