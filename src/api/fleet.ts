import type { Cluster } from "../cluster/cluster.ts";
import { ObjectFailure, type Remote } from "../durable/remote.ts";
import { type ClusterCommit, furthestBehindFirst } from "../incident/commit.ts";
import { clusterPatterns, fits, fitsCluster } from "../incident/match.ts";
import { Problem } from "../incident/problem.ts";
import { listed } from "../incident/words.ts";

/** Each cluster is one or two calls, and Cloudflare allows a request 1,000 of them. */
const MAX_ASKED = 200;
const MAX_NAMED = 30;

export function knownOnes(names: string[]): string {
  return names.length > 0 ? `The known ones: ${listed(names, MAX_NAMED)}.` : "No cluster has spoken yet.";
}

/** A pattern that fits no cluster is an error, so that a mistyped name is not taken for a cluster in which all is well. */
export function clustersFitting(all: string[], patterns: string | undefined, most: number = MAX_ASKED): string[] {
  const unknown = clusterPatterns(patterns).find((pattern) => !all.some((name) => fits(pattern, name)));
  if (unknown !== undefined)
    throw new Problem(`${patterns ? `There is no cluster ${unknown.slice(0, 63)}. ` : ""}${knownOnes(all)}`, 404);
  const names = all.filter((name) => fitsCluster(patterns, name));
  if (names.length > most)
    throw new Problem(`That is ${names.length} clusters. Name at most ${most}, with a pattern such as prod-*.`);
  return names;
}

/** Asks each cluster for one commit. Those furthest behind come first, and those that lack it last. */
export async function askFleet(
  names: string[],
  clusterOf: (name: string) => Pick<Remote<Cluster>, "commit" | "commits">,
  sha: string,
  { only, changed }: { only?: string[]; changed?: boolean } = {},
): Promise<ClusterCommit[]> {
  const ask = async (cluster: string): Promise<ClusterCommit> => {
    try {
      const commit = await clusterOf(cluster).commit(sha, only, changed);
      return commit
        ? { cluster, commit }
        : { cluster, commit: null, doubt: (await clusterOf(cluster).commits({ limit: 1 }))?.doubt };
    } catch (error) {
      if (error instanceof ObjectFailure) return { cluster, commit: null, error: error.message };
      throw error;
    }
  };
  const answers = await Promise.all(names.map(ask));
  return answers.sort((a, b) =>
    a.commit && b.commit ? furthestBehindFirst(a.commit, b.commit) : Number(!a.commit) - Number(!b.commit),
  );
}
