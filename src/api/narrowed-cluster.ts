// What a token that is kept to namespaces gets of a cluster's object. Only access.ts uses it.

import type { Cluster } from "../cluster/cluster.ts";
import type { Remote } from "../durable/remote.ts";
import type { Hub } from "../hub/hub.ts";
import type { Commit } from "../incident/commit.ts";
import type { HazardReport } from "../incident/hazard.ts";
import type { Ref } from "../incident/ref.ts";
import { isHazardWithin, isWithin } from "../incident/team-view.ts";

/** All that routes and pages read from a cluster's object. */
export type ClusterReader = Pick<Remote<Cluster>, "commits" | "commit" | "hazards">;

/** The status is that of the whole commit, since a part that is live does not make it so. Only the team's own objects and incidents are named. */
function commitWithin(namespaces: string[], commit: Commit, seen: Set<string>): Commit {
  const own = <T extends Ref>(refs: T[]): T[] => refs.filter((ref) => isWithin(namespaces, ref));
  const ownIds = (ids: string[]): string[] => ids.filter((id) => seen.has(id));
  const { revision, originRevision, subject, arrivedAt, source, status, liveAt, firstLiveAt, mayMend, doubt } = commit;
  const { takenCount, pendingCount, uncountedCount } = commit;
  return {
    ...{ revision, originRevision, subject, arrivedAt, source, status, liveAt, firstLiveAt, mayMend, doubt },
    ...{ takenCount, pendingCount, uncountedCount },
    pending: own(commit.pending),
    missing: own(commit.missing),
    uncounted: own(commit.uncounted),
    heldBy: ownIds(commit.heldBy),
    broke: ownIds(commit.broke),
    mayHaveBroken: ownIds(commit.mayHaveBroken),
  };
}

function hazardsWithin(namespaces: string[], report: HazardReport): HazardReport {
  const hazards = report.hazards.filter((hazard) => isHazardWithin(namespaces, hazard));
  // A reason that is about no one object can name any.
  const notJudged = report.notJudged
    .filter(({ object }) => !object || isWithin(namespaces, object))
    .map((doubt) => (doubt.object ? doubt : { id: doubt.id, reason: "The snapshot does not show all that it needs." }));
  return { hazards, hazardCount: hazards.length, acceptedCount: 0, notJudged };
}

/** `hub` is narrowed for the same token. */
export function narrowedCluster(cluster: ClusterReader, hub: Remote<Hub>, namespaces: string[]): ClusterReader {
  const shown = async (commits: Commit[]): Promise<Commit[]> => {
    const seen = new Set((await hub.openIncidents()).map(({ id }) => id));
    return commits.map((commit) => commitWithin(namespaces, commit, seen));
  };
  return {
    commits: async (paging) => {
      const page = await cluster.commits(paging, namespaces);
      return page && { ...page, items: await shown(page.items) };
    },
    commit: async (sha, only, changed) => {
      const commit = await cluster.commit(sha, only, changed, namespaces);
      return commit && (await shown([commit]))[0];
    },
    hazards: async () => {
      const report = await cluster.hazards();
      return report && hazardsWithin(namespaces, report);
    },
  };
}
