// Keeps the agent's own Alerts, and finds the namespaces whose events would not reach Holdup.
import { isDeepStrictEqual } from "node:util";
import type { FluxItem } from "../flux/snapshot.ts";
import { type Envelope, MAX_UNCOVERED } from "../flux/snapshot-envelope.ts";
import { type Alert, type AlertApi, alertApiOf, alertName, alertsFor, canName, DEFAULT_NAME } from "./alerts.ts";
import { type Access, apiRequest, type Listing, pagesOf, type Reader } from "./kubernetes.ts";

/** etcd takes an object of 1.5 MiB. Together these Alerts hold about 4,000 namespaces. */
const MAX_ALERT_BYTES = 1024 * 1024;
const MAX_ALERTS = 4;

const MAX_REASON_LENGTH = 300;

const LOCKDOWN = /^--no-cross-namespace-refs(=(true|True|TRUE|t|T|1))?$/;

export interface CoverageSettings {
  cluster: string;
  /** The Provider for which the agent keeps Alerts, beside it. Without one, it writes nothing. */
  provider?: { name: string; namespace: string };
}

/** One look at a cluster's Alerts. */
export interface Coverage {
  api: AlertApi;
  /** For each namespace, the kinds whose events reach Holdup. */
  covered: Map<string, Set<string>>;
  /** notification-controller lets an Alert cover only its own namespace. */
  lockdown: boolean;
  /** Why the agent's own Alerts could not be kept. */
  fault?: string;
}

type Gaps = Pick<Envelope, "uncovered" | "uncoveredBecause">;

interface Provider {
  metadata: { name: string; namespace: string; uid: string };
  spec: { address?: string; suspend?: boolean };
}

interface Controller {
  spec: { template: { spec: { containers: { args?: string[] }[] } } };
}

/** The only Alerts that the agent's role lets it write. */
export function ownAlertNames(provider: string): string[] {
  return Array.from({ length: MAX_ALERTS }, (_, index) => alertName(provider, index));
}

/** The only Providers that its role lets it read, since the address of another can be a secret. */
export function knownProviderNames(own: string = DEFAULT_NAME): string[] {
  return [...new Set([DEFAULT_NAME, own])];
}

async function list<T>(read: Reader, path: string, listing?: Listing): Promise<T[]> {
  return (await Array.fromAsync(pagesOf<T>(read, path, listing))).flat();
}

export async function listNamespaces(read: Reader): Promise<string[]> {
  const namespaces = await list<{ metadata: { name: string } }>(read, "/api/v1/namespaces", { brief: true });
  return namespaces.map(({ metadata }) => metadata.name);
}

async function isLockedDown(read: Reader): Promise<boolean> {
  const fieldSelector = "metadata.name=notification-controller";
  return (await list<Controller>(read, "/apis/apps/v1/deployments", { fieldSelector }))
    .flatMap(({ spec }) => spec.template.spec.containers)
    .some(({ args }) => args?.some((argument) => LOCKDOWN.test(argument)));
}

/** Writes what differs, and says whether anything did. The Provider owns the Alerts, so they go when Holdup is uninstalled. */
async function keepAlerts(
  access: Access,
  api: AlertApi,
  provider: Provider,
  namespaces: string[],
  present: Alert[],
): Promise<boolean> {
  const { name: owner, namespace, uid } = provider.metadata;
  const ownerReferences = [{ apiVersion: api.apiVersion, kind: "Provider", name: owner, uid }];
  const wanted = alertsFor(api, { name: owner, namespace }, namespaces, MAX_ALERT_BYTES);
  let changed = false;
  for (const [index, name] of ownAlertNames(owner).entries()) {
    const path = `/apis/${api.apiVersion}/namespaces/${namespace}/alerts/${name}`;
    const found = present.find(({ metadata }) => metadata.namespace === namespace && metadata.name === name);
    const alert = wanted[index];
    if (alert) {
      const isSame = isDeepStrictEqual(found?.spec, { ...found?.spec, ...alert.spec });
      if (isSame && isDeepStrictEqual(found?.metadata.ownerReferences, ownerReferences)) continue;
      // A role can limit a creation to certain names only where it is a server-side apply.
      await apiRequest(access, "PATCH", `${path}?fieldManager=holdup-agent&force=true`, {
        body: JSON.stringify({ ...alert, metadata: { ...alert.metadata, ownerReferences } }),
        contentType: "application/apply-patch+yaml",
      });
      console.log(`Wrote Alert ${namespace}/${name}, with ${alert.spec.eventSources.length} event sources.`);
    } else if (found?.spec.providerRef.name === owner) {
      await apiRequest(access, "DELETE", path);
      console.log(`Deleted Alert ${namespace}/${name}, which is no longer needed.`);
    } else continue;
    changed = true;
  }
  return changed;
}

function coveredBy(alerts: Alert[], providers: Provider[], namespaces: string[], lockdown: boolean): Coverage["covered"] {
  const covered = new Map(namespaces.map((namespace) => [namespace, new Set<string>()]));
  const sending = new Set(providers.map(({ metadata }) => `${metadata.namespace}/${metadata.name}`));
  for (const { metadata, spec } of alerts) {
    if (spec.suspend || spec.eventSeverity === "error" || !sending.has(`${metadata.namespace}/${spec.providerRef.name}`))
      continue;
    for (const { kind, name, namespace = metadata.namespace, matchLabels } of spec.eventSources)
      if (name === "*" && !matchLabels && (!lockdown || namespace === metadata.namespace)) covered.get(namespace)?.add(kind);
  }
  return covered;
}

/** Brings the agent's own Alerts up to date. What is covered is then read from the cluster, and never assumed. */
export async function cover(access: Access, { cluster, provider: own }: CoverageSettings): Promise<Coverage> {
  const read: Reader = (path, options) => apiRequest(access, "GET", path, options);
  const [api, namespaces, lockdown] = await Promise.all([alertApiOf(read), listNamespaces(read), isLockedDown(read)]);
  const named = knownProviderNames(own?.name).map((name) =>
    list<Provider>(read, `/apis/${api.apiVersion}/providers`, { fieldSelector: `metadata.name=${name}` }),
  );
  const providers = (await Promise.all(named)).flat();
  const listAlerts = (): Promise<Alert[]> => list(read, `/apis/${api.apiVersion}/alerts`);
  let alerts = await listAlerts();
  let fault: string | undefined;
  if (own) {
    try {
      const provider = providers.find(({ metadata }) => metadata.namespace === own.namespace && metadata.name === own.name);
      if (!provider) throw new Error(`Provider ${own.namespace}/${own.name} is missing`);
      if (await keepAlerts(access, api, provider, lockdown ? [own.namespace] : namespaces, alerts)) alerts = await listAlerts();
    } catch (error) {
      fault = `The agent cannot keep its Alert: ${(error as Error).message}`;
      console.error(fault);
    }
  }
  // An address that is absent is in the Provider's Secret.
  const sending = providers.filter(
    ({ spec }) => !spec.suspend && (spec.address?.endsWith(`/v1/clusters/${cluster}/events`) ?? true),
  );
  return { api, lockdown, fault, covered: coveredBy(alerts, sending, namespaces, lockdown) };
}

function cureFor({ api, lockdown, fault }: Coverage, { cluster, provider }: CoverageSettings, namespace: string): string {
  if (lockdown && namespace !== provider?.namespace)
    return `Flux blocks cross-namespace references, so each namespace needs what \`holdup connect ${cluster} --no-cross-namespace-refs\` prints.`;
  if (fault) return fault;
  if (!canName(api, provider?.namespace ?? "", namespace))
    return `This Flux's Alert takes a namespace of at most ${api.maxNamespaceLength} characters. Upgrade Flux to 2.6 or later.`;
  return provider
    ? `See whether the Alert or Provider ${provider.namespace}/${provider.name} is suspended, or has another address.`
    : `Apply \`holdup connect ${cluster} --snapshots\` without --namespace, and the agent covers every namespace.`;
}

/** The namespaces that have a Flux object which an Alert could cover and none does. One made since the look is not judged yet. */
export async function gapsIn(look: Promise<Coverage>, settings: CoverageSettings, items: FluxItem[]): Promise<Gaps> {
  const because = (reason: string): Gaps => ({ uncoveredBecause: reason.slice(0, MAX_REASON_LENGTH) });
  const coverage = await look.catch((error: Error) => error);
  if (coverage instanceof Error) return because(`The agent cannot tell which namespaces are covered: ${coverage.message}`);
  const missed = items.flatMap(({ kind, metadata: { namespace = "" } }) =>
    coverage.api.kinds.includes(kind) && coverage.covered.get(namespace)?.has(kind) === false ? [{ kind, namespace }] : [],
  );
  const [first] = missed;
  return {
    uncovered: [...new Set(missed.map(({ namespace }) => namespace))].sort().slice(0, MAX_UNCOVERED),
    ...(first && because(`No Alert covers ${first.kind} in ${first.namespace}. ${cureFor(coverage, settings, first.namespace)}`)),
  };
}
