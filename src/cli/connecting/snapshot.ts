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
  options: Access & { url: string; data: string; print?: boolean },
): Promise<void> {
  if (options.print) {
    sayJson(snapshotBody(await readCluster(kubernetesReader(options), "nothing is printed")));
    return;
  }
  const cluster = checked(
    clusterNameSchema,
    name ?? process.env.HOLDUP_CLUSTER ?? "",
    "The cluster's name, as an argument or in HOLDUP_CLUSTER",
  );
  const key = keyFor(cluster, options.data);
  say(await sendSnapshot(await takeSnapshot(kubernetesReader(options)), options.url, cluster, key));
}

export function addSnapshot(program: Command): void {
  calling(program, "snapshot [cluster]", "list a cluster, project it, sign it and send it", "context", "server")
    .option("--print", "print exactly what would leave, and send nothing")
    .action(snapshot);
}
