import * as z from "zod";
import type { CommitSummary } from "../incident/commit.ts";
import { SECOND_MS } from "../incident/time.ts";
import type { Period } from "./week.ts";

export const deliverySchema = z.object({
  commits: z.number().describe("Commits that arrived. One that went to several clusters counts once."),
  live: z.number().describe("Those that have gone live wherever they arrived"),
  held: z.number().describe("Those that an incident held"),
  unverified: z.number().describe("Those whose outcome Holdup has not been able to see"),
  medianSeconds: z.number().nullable().describe("From arriving to being live, in the cluster that took longest"),
  slowestSeconds: z.number().nullable(),
});

export type Delivery = z.infer<typeof deliverySchema>;

function medianOf(sorted: number[]): number | undefined {
  const [low, high] = [sorted[(sorted.length - 1) >> 1], sorted[sorted.length >> 1]];
  return low === undefined || high === undefined ? undefined : (low + high) / 2;
}

const seconds = (ms: number | undefined): number | null => (ms === undefined ? null : Math.round(ms / SECOND_MS));

/** How the commits that arrived in a period fared. */
export function deliveryOf(summaries: CommitSummary[], { from, to }: Period): Delivery {
  const within = summaries.filter(({ at }) => at >= from && at < to);
  const commits = [...Map.groupBy(within, ({ sha }) => sha).values()];
  const times = commits
    .map((each) => each.reduce((longest, { tookMs = Number.POSITIVE_INFINITY }) => Math.max(longest, tookMs), 0))
    .filter(Number.isFinite)
    .sort((a, b) => a - b);
  return {
    commits: commits.length,
    live: times.length,
    held: commits.filter((each) => each.some(({ held }) => held)).length,
    unverified: commits.filter((each) => each.some(({ unverified }) => unverified)).length,
    medianSeconds: seconds(medianOf(times)),
    slowestSeconds: seconds(times.at(-1)),
  };
}
