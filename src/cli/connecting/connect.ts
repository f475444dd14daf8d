import * as z from "zod";
import { config } from "../../../package.json";
import { type AlertApi, alertApiOf, COMMON_ALERT_API, canName } from "../../agent/alerts.ts";
import { listNamespaces } from "../../agent/coverage.ts";
import { type Access, kubernetesReader } from "../../agent/kubernetes.ts";
import { namespaceKey } from "../../flux/ingest-keys.ts";
import { clusterNameSchema } from "../../incident/incident.ts";
import { checked } from "../../incident/problem.ts";
import { listed } from "../../incident/words.ts";
import { LOCAL_URL } from "../client.ts";
import { warn } from "../terminal.ts";
import { agentManifests } from "./agent-manifests.ts";
import { keyFor } from "./keys.ts";
import { alerting, secret, toDocuments } from "./manifests.ts";
import { groupSchema, imageSchema, namespaceSchema } from "./names.ts";

interface ConnectOptions extends Access {
  url?: string;
  data: string;
  namespace?: string[];
  fluxNamespace: string;
  crossNamespaceRefs: boolean;
  secret: boolean;
  snapshots?: boolean;
  logs?: true | string[];
  readGroups?: string[];
  image?: string;
}

/** An option's values, with spaces or commas between them. */
function names(values: string[], schema: z.ZodType<string>, option: string): string[] {
  return [...new Set(values.flatMap((list) => list.split(",")).map((name) => checked(schema, name.trim(), option)))];
}

function addressOf(given: string | undefined): string {
  const url = checked(
    z.url({ protocol: /^https?$/, error: "must be an http or https URL" }),
    given ?? (process.env.HOLDUP_PUBLIC_URL || LOCAL_URL),
    "--url",
  ).replace(/\/+$/, "");
  if (/^(127\.|localhost$|\[::1\])/.test(new URL(url).hostname))
    warn(`Warning: inside a cluster, ${url} is the pod itself. Give Holdup's address with --url.`);
  return url;
}

async function namespacesOf(options: ConnectOptions): Promise<string[]> {
  if (options.namespace) return names(options.namespace, namespaceSchema, "--namespace");
  return listNamespaces(kubernetesReader(options)).catch((error: Error) => {
    warn(
      `Warning: only ${options.fluxNamespace} is covered, since the cluster's namespaces could not be listed (${error.message}). Name them with --namespace.`,
    );
    return [];
  });
}

/** With `--namespace`, the output must not hang on whichever cluster kubectl happens to point at. */
async function alertApiFor(options: ConnectOptions, keepsAlerts: boolean): Promise<AlertApi> {
  try {
    if (options.namespace && !options.context && !options.server)
      throw new Error("with --namespace, the cluster is asked only if --context names it");
    return await alertApiOf(kubernetesReader(options));
  } catch (error) {
    if (!keepsAlerts)
      warn(
        `Note: ExternalArtifact, ArtifactGenerator and Flux Operator's kinds are left out, since not every cluster takes them (${(error as Error).message}).`,
      );
    return COMMON_ALERT_API;
  }
}

/** Prints what a cluster needs in order to send to Holdup. */
export async function connect(name: string, options: ConnectOptions): Promise<void> {
  const cluster = checked(clusterNameSchema, name, "The cluster's name");
  const url = addressOf(options.url);
  const home = checked(namespaceSchema, options.fluxNamespace, "--flux-namespace");
  const logs = Array.isArray(options.logs) ? names(options.logs, namespaceSchema, "--logs") : options.logs;
  const readGroups = names(options.readGroups ?? [], groupSchema, "--read-groups");
  const image = checked(imageSchema.optional(), options.image ?? (config.image || undefined), "--image");
  const key = options.secret ? keyFor(cluster, options.data) : undefined;
  const keepsAlerts = Boolean(options.snapshots) && options.crossNamespaceRefs && !options.namespace;
  const namespaces = keepsAlerts ? [] : [...new Set([home, ...(await namespacesOf(options))])];
  const api = await alertApiFor(options, keepsAlerts);
  const target = { cluster, url, api };

  const tooLong = options.crossNamespaceRefs ? namespaces.filter((namespace) => !canName(api, home, namespace)) : [];
  if (tooLong.length > 0)
    warn(
      `Warning: this Flux's Alert takes a namespace of at most ${api.maxNamespaceLength} characters, which leaves out ${listed(tooLong, 5)}. Upgrade Flux to 2.6 or later.`,
    );
  const senders: [namespace: string, covered: string[]][] = options.crossNamespaceRefs
    ? [[home, namespaces]]
    : namespaces.map((namespace) => [namespace, [namespace]]);
  const objects = senders.flatMap(([namespace, covered]) => [
    ...(key ? [secret(namespace, namespace === home ? key : namespaceKey(key, cluster, namespace))] : []),
    ...alerting(target, namespace, covered),
  ]);
  const agent = options.snapshots ? agentManifests(target, { namespace: home, keepsAlerts, logs, readGroups }, image) : [];
  const notes = [
    keepsAlerts
      ? "Sends Flux's events and snapshots to Holdup. The agent keeps an Alert for every namespace."
      : "Sends Flux's events to Holdup. Make it again when a namespace is added, or Flux is upgraded.",
    key && "A Secret holds a key. Encrypt it before you commit it, or leave it out with --no-secret.",
    options.snapshots && !image && "The last object is the agent's program, dist/agent.mjs, packed. --image does without it.",
  ];
  process.stdout.write(notes.flatMap((note) => (note ? [`# ${note}\n`] : [])).join("") + toDocuments([...objects, ...agent]));
}
