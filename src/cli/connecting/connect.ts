import { readFileSync } from "node:fs";
import * as z from "zod";
import type { Access } from "../../agent/kubernetes.ts";
import { ingestKeyName } from "../../config.ts";
import { clusterNameSchema } from "../../incident/incident.ts";
import { checked } from "../../incident/problem.ts";
import { LOCAL_URL } from "../client.ts";
import { bundled } from "../settings.ts";
import { warn } from "../terminal.ts";
import { alertLimitsOf } from "./alert-schema.ts";
import { nameable, namespaceSchema, namespacesOf } from "./connect-namespaces.ts";
import { keyFor } from "./keys.ts";
import { alerting, secret, toDocuments } from "./manifests.ts";
import { scriptMap, snapshotJob } from "./snapshot-manifests.ts";

interface ConnectOptions extends Access {
  url?: string;
  data: string;
  namespace?: string[];
  fluxNamespace: string;
  crossNamespaceRefs: boolean;
  snapshots?: boolean;
  secret: boolean;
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
  const { kinds, maxNamespaceLength } = await alertLimitsOf(options);
  const target = { cluster, url, kinds };
  const coverage: [namespace: string, covered: string[]][] = options.crossNamespaceRefs
    ? [[home, nameable(namespaces, home, maxNamespaceLength)]]
    : namespaces.map((namespace) => [namespace, [namespace]]);
  const alerts = coverage.flatMap(([namespace, covered]) => [
    ...(key ? [secret(namespace, key)] : []),
    ...alerting(target, namespace, covered),
  ]);
  const job = options.snapshots
    ? [...snapshotJob(target, home), scriptMap(home, readFileSync(bundled("snapshot.mjs"), "utf8"))]
    : [];
  if (coverage.length > 1)
    warn(
      `Warning: --no-cross-namespace-refs puts the cluster's key in every namespace. Any tenant who can read Secrets can then forge events for all of ${cluster}, and for every cluster that shares the key. Give ${cluster} a key of its own, in ${ingestKeyName(cluster)}.`,
    );
  const notes = [
    "Sends Flux's events to Holdup. Make it again when a namespace is added, or Flux is upgraded.",
    key && "The Secret holds the ingest key. Encrypt it before you commit it, or leave it out with --no-secret.",
    alerts.some(({ metadata }) => metadata.name.endsWith("-2")) &&
      "The namespaces are shared out among several Alerts, since one for them all would need kubectl apply --server-side.",
  ];
  process.stdout.write(`${notes.flatMap((note) => (note ? [`# ${note}\n`] : [])).join("")}${toDocuments([...alerts, ...job])}`);
}
