import { clusterOf } from "../cluster/cluster.ts";
import { clusterAddress } from "../durable/env.ts";
import { ObjectFailure, startAfresh } from "../durable/remote.ts";
import type { Incident } from "../incident/incident.ts";
import { Problem } from "../incident/problem.ts";
import { forgottenText } from "../incident/timeline.ts";
import { closeOrphan } from "./orphans.ts";
import { fromHistory, type HubParts } from "./parts.ts";

/** One page of history, which DynamoDB gives within one invocation's subrequests. Another forget closes the next. */
const MAX_IMPORTED = 500;

/** Closes all that is open in a cluster, and gives the count. A store that fails at that is started afresh. */
export async function forgetCluster(parts: HubParts, cluster: string, by: string, known: boolean): Promise<number> {
  const { env, history, records, atomically, now } = parts;
  const { items: stored } = await fromHistory(history.list({ cluster, status: "open" }, { limit: MAX_IMPORTED }, now()));
  // The Hub's own record of an incident is never older than history's.
  const stillOpen = (): Incident[] => [
    ...stored.filter(({ id }) => !records.get(id)),
    ...records.open().filter((incident) => incident.cluster === cluster),
  ];
  const before = new Set(stillOpen().map(({ id }) => id));
  // One that has never spoken can still have imported incidents.
  if (!known && before.size === 0) throw new Problem(`There is no cluster ${cluster}`, 404);
  const closed = await clusterOf(env, cluster)
    .forget(by)
    .catch(async (error) => {
      if (!(error instanceof ObjectFailure)) throw error;
      await startAfresh(clusterAddress(env, cluster), env.SET_ASIDE);
      return 0;
    });
  // What the cluster's object has not closed, it does not have. An incident that it has opened meanwhile stays open.
  const orphans = stillOpen().filter(({ id }) => before.has(id));
  atomically(() => {
    for (const incident of orphans) closeOrphan(parts, incident, by, forgottenText(by));
  });
  return closed + orphans.length;
}
