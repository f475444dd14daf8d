// What doctor says of a cluster's agent, from what its latest snapshot says of itself.

import type { AgentReport } from "../cluster/cluster.ts";
import type { Unread } from "../flux/snapshot-envelope.ts";
import { type Check, ok, warning } from "../incident/check.ts";
import { listed } from "../incident/words.ts";

/** The first agent that sends all that this release reads. Raise it when snapshots gain something that the engine needs. */
const OLDEST_AGENT = "0.2.0";

function versionCheck(version: string | undefined, connect: string): Check {
  if (version && version.localeCompare(OLDEST_AGENT, "en", { numeric: true }) >= 0)
    return ok(`Its agent has version ${version}.`);
  return warning(
    `Its agent is too old: ${version ? `it has version ${version}` : "it gives no version"}, and Holdup needs ${OLDEST_AGENT} to verify commits and to say why pods fail.`,
    `Upgrade the chart. Or apply the output of \`${connect} --snapshots\`, and delete the CronJob holdup-snapshot.`,
  );
}

function cureFor({ verb, group, resource }: Unread): string {
  if (resource === "pods/log") return "Allow it with the chart's agent.logs, or with --logs on `holdup connect`.";
  if (verb === "get" && group) return `Add ${group} to the chart's agent.readGroups, or to --read-groups on \`holdup connect\`.`;
  return "Add that to the agent's role. The chart's role and that of `holdup connect --snapshots` list all that it needs.";
}

/** One check for each permission, with the namespaces in which it was missed. */
function permissionChecks(unread: Unread[]): Check[] {
  const permissions = Map.groupBy(
    unread,
    ({ verb, group, resource }) => `${verb} ${[resource, group].filter(Boolean).join(".")}`,
  );
  return [...permissions].map(([permission, same]) => {
    const namespaces = [...new Set(same.flatMap(({ namespace }) => namespace ?? []))];
    const where = namespaces.length > 0 ? ` in ${listed(namespaces, 5)}` : "";
    return warning(`Its agent may not ${permission}${where}, so messages lack what that would show.`, cureFor(same[0] as Unread));
  });
}

export function agentChecks({ agentVersion, uncovered, uncoveredBecause, unread = [] }: AgentReport, connect: string): Check[] {
  const cure = uncoveredBecause ?? `Apply the output of: ${connect}`;
  return [
    versionCheck(agentVersion, connect),
    ...(uncovered?.length
      ? [warning(`No Alert covers ${uncovered.length > 1 ? "the namespaces" : "namespace"} ${listed(uncovered, 10)}.`, cure)]
      : []),
    ...(!uncovered && uncoveredBecause ? [warning("Its agent cannot tell whether an Alert covers every namespace.", cure)] : []),
    ...permissionChecks(unread),
  ];
}
