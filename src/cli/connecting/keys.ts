import { ingestKeyName, readConfig } from "../../config.ts";
import { clusterKey, namespaceKey } from "../../flux/ingest-keys.ts";
import { clusterNameSchema } from "../../incident/incident.ts";
import { checked, Problem } from "../../incident/problem.ts";
import { variablesOf } from "../settings.ts";
import { say } from "../terminal.ts";
import { namespaceSchema } from "./names.ts";

/** The key that signs for this cluster alone. Of several ingest keys, it is derived from the first. */
export function keyFor(cluster: string, data: string): string {
  const [key] = readConfig(
    Object.fromEntries(Object.entries(variablesOf(data)).filter(([name]) => name.startsWith("HOLDUP_INGEST_KEY"))),
  ).ingestKeys(cluster);
  if (!key)
    throw new Problem(
      `HOLDUP_INGEST_KEY is not set, nor is ${ingestKeyName(cluster)}. Set one, or give the folder in which \`holdup serve\` keeps it with --data.`,
    );
  return clusterKey(key, cluster);
}

export function printKey(name: string, { data, namespace }: { data: string; namespace?: string }): void {
  const cluster = checked(clusterNameSchema, name, "The cluster's name");
  const key = keyFor(cluster, data);
  say(namespace === undefined ? key : namespaceKey(key, cluster, checked(namespaceSchema, namespace, "--namespace")));
}
