import { readFileSync } from "node:fs";
import * as z from "zod";
import { ingestKeyName, readConfig } from "../config.ts";
import { clusterNameSchema } from "../incident/incident.ts";
import { checked, Problem } from "../incident/problem.ts";
import { LOCAL_URL } from "./client.ts";
import { type Access, kubernetesReader, pagesOf } from "./kubernetes.ts";
import { alerting, scriptMap, secret, snapshotJob, toYaml } from "./manifests.ts";
import { bundled, variablesOf } from "./settings.ts";
import { sendSnapshot, takeSnapshot } from "./snapshot.ts";
import { say, warn } from "./terminal.ts";

const namespaceSchema = z.string().regex(/^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/, "must be a namespace's name");

export interface ConnectOptions extends Access {
  url?: string;
  data: string;
  namespace?: string[];
  fluxNamespace: string;
  crossNamespaceRefs: boolean;
  snapshots?: boolean;
  secret: boolean;
}

/** Of several keys, the first is the one to sign with. */
function keyFor(cluster: string, data: string): string {
  const [key] = readConfig(
    Object.fromEntries(Object.entries(variablesOf(data)).filter(([name]) => name.startsWith("HOLDUP_INGEST_KEY"))),
  ).ingestKeys(cluster);
  if (!key)
    throw new Problem(
      `HOLDUP_INGEST_KEY is not set, nor is ${ingestKeyName(cluster)}. Set one, or give the folder in which \`holdup serve\` keeps it with --data.`,
    );
  return key;
}

async function namespacesOf(options: ConnectOptions): Promise<string[]> {
  if (options.namespace)
    return options.namespace
      .flatMap((list) => list.split(","))
      .map((name) => checked(namespaceSchema, name.trim(), "--namespace"));
  try {
    const pages = await Array.fromAsync(pagesOf<{ metadata: { name: string } }>(kubernetesReader(options), "/api/v1/namespaces"));
    return pages.flat().map(({ metadata }) => metadata.name);
  } catch (error) {
    warn(
      `Warning: only ${options.fluxNamespace} is covered, since the cluster's namespaces could not be listed (${(error as Error).message}). Name them with --namespace.`,
    );
    return [];
  }
}

/** Prints what a cluster needs in order to send to Holdup. */
export async function connect(name: string, options: ConnectOptions): Promise<void> {
  const cluster = checked(clusterNameSchema, name, "The cluster's name");
  const url = checked(
    z.url({ protocol: /^https?$/, error: "must be an http or https URL" }),
    options.url ?? (process.env.HOLDUP_PUBLIC_URL || LOCAL_URL),
    "--url",
  ).replace(/\/+$/, "");
  if (/^(127\.|localhost$|\[::1\])/.test(new URL(url).hostname))
    warn(`Warning: inside a cluster, ${url} is the pod itself. Give Holdup's address with --url.`);
  const home = checked(namespaceSchema, options.fluxNamespace, "--flux-namespace");
  const key = options.secret ? keyFor(cluster, options.data) : undefined;
  const namespaces = [...new Set([home, ...(await namespacesOf(options))])];
  const target = { cluster, url };
  const alerts = (options.crossNamespaceRefs ? [home] : namespaces).flatMap((namespace) => [
    ...(key ? [secret(namespace, key)] : []),
    ...alerting(target, namespace, options.crossNamespaceRefs ? namespaces : [namespace]),
  ]);
  const job = options.snapshots
    ? [...snapshotJob(target, home), scriptMap(home, readFileSync(bundled("snapshot.mjs"), "utf8"))]
    : [];
  const note = key
    ? "# The Secret holds the ingest key. Encrypt it before you commit it, or leave it out with --no-secret.\n"
    : "";
  process.stdout.write(
    `# Sends Flux's events to Holdup. Make it again when a namespace is added.\n${note}${toYaml([...alerts, ...job])}`,
  );
}

export async function snapshot(
  name: string | undefined,
  options: Access & { url: string; data: string; print?: boolean },
): Promise<void> {
  if (options.print) {
    console.log(await takeSnapshot(kubernetesReader(options)));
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
