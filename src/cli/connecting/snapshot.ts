import type { Command } from "commander";
import { type Access, kubernetesReader } from "../../agent/kubernetes.ts";
import { readCluster, sendSnapshot, takeSnapshot } from "../../agent/snapshot.ts";
import { snapshotBody } from "../../flux/snapshot.ts";
import { clusterNameSchema } from "../../incident/incident.ts";
import { checked } from "../../incident/problem.ts";
import { calling } from "../options.ts";
import { say, sayJson } from "../terminal.ts";
import { keyFor } from "./keys.ts";

async function snapshot(
  name: string | undefined,
  options: Access & { url: string; data: string; print?: boolean; logs?: true | string[] },
): Promise<void> {
  const logs = Array.isArray(options.logs) ? options.logs.flatMap((names) => names.split(",")) : options.logs;
  if (options.print) {
    sayJson(snapshotBody(await readCluster(kubernetesReader(options), "nothing is printed", { logs })));
    return;
  }
  const cluster = checked(
    clusterNameSchema,
    name ?? process.env.HOLDUP_CLUSTER ?? "",
    "The cluster's name, as an argument or in HOLDUP_CLUSTER",
  );
  const key = keyFor(cluster, options.data);
  say(await sendSnapshot(await takeSnapshot(kubernetesReader(options), { logs }), options.url, cluster, key));
}

export function addSnapshot(program: Command): void {
  calling(program, "snapshot [cluster]", "list a cluster, project it, sign it and send it", "context", "server")
    .option("--logs [namespaces...]", "add the redacted lines of sick containers' logs that say why (default: every namespace)")
    .option("--print", "print exactly what would leave, and send nothing")
    .action(snapshot);
}
