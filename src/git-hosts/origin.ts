// What only the host knows of a commit that is blamed.

import { Refusal } from "../notify/destination.ts";
import type { Company } from "./comment.ts";
import type { GitHost } from "./host.ts";

export interface Origin {
  /** The pull request that merged it. A commit that was pushed has none. */
  pull?: number;
  company: Company;
}

/** For `catch`, where a host that answers and will not say must not keep the comment back. */
export function noneIfRefused(thrown: unknown): undefined {
  const isAnswer = thrown instanceof Refusal && thrown.remedy !== "limited" && !/^(no_answer|http_50[234])$/.test(thrown.message);
  if (!isAnswer) throw thrown;
}

/**
 * Flux fetches only a branch's head, so it never sees the commits that were merged just before. `after` is the last commit
 * without the fault. The way back to it follows first parents, which leaves out the commits of a branch that was merged.
 */
export async function originOf(host: GitHost, sha: string, after: string | undefined): Promise<Origin> {
  const pull = await host.pullOf(sha);
  const commits = (pull && after && (await host.commitsBetween(after, sha).catch(noneIfRefused))) || [];
  const parentOf = new Map(commits.map((commit) => [commit.sha, commit.parents[0] ?? ""]));
  let oldest = sha;
  for (let steps = commits.length; steps > 0 && parentOf.has(parentOf.get(oldest) ?? ""); steps--)
    oldest = parentOf.get(oldest) ?? "";
  const isMerge = commits.some((commit) => commit.sha === sha && commit.parents.length > 1);
  if (oldest === sha) return { pull, company: isMerge ? "merge" : "alone" };
  return { pull, company: (await host.pullOf(oldest)) === pull ? "pull" : "others" };
}
