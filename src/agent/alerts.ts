// The Alerts that send a cluster's events to Holdup, in the form that the cluster's Flux takes.
import * as z from "zod";
import { FLUX_KINDS } from "../flux/flux-kinds.ts";
import type { Reader } from "./kubernetes.ts";

export const NOTIFICATION_GROUP = "notification.toolkit.fluxcd.io";
export const ALERT_CRD = `alerts.${NOTIFICATION_GROUP}`;

/** The name of the Secret, the Provider and the first Alert that `holdup connect` prints. */
export const DEFAULT_NAME = "holdup";

/** The versions that Holdup can write, the newest first. Provider has always had the same ones as Alert. */
const VERSIONS = ["v1", "v1beta3"];

/** What a cluster's Alert takes. One event source that it refuses invalidates the whole Alert. */
export interface AlertApi {
  apiVersion: string;
  kinds: string[];
  /** Up to Flux 2.5, it is 53. */
  maxNamespaceLength?: number;
}

/** What every Flux from 2.2 on takes. */
export const COMMON_ALERT_API: AlertApi = {
  apiVersion: `${NOTIFICATION_GROUP}/v1beta3`,
  kinds: FLUX_KINDS.filter(({ alertNeeds }) => !alertNeeds).map(({ kind }) => kind),
};

export interface Alert {
  apiVersion: string;
  kind: string;
  metadata: { name: string; namespace: string; ownerReferences?: object[] };
  spec: {
    providerRef: { name: string };
    eventSeverity?: string;
    eventSources: { kind: string; name: string; namespace?: string; matchLabels?: object }[];
    suspend?: boolean;
  };
}

const withProperties = <T extends z.ZodRawShape>(shape: T) => z.object({ properties: z.object(shape) });
const sourceSchema = withProperties({
  kind: z.object({ enum: z.array(z.string()).optional() }),
  namespace: z.object({ maxLength: z.number().optional() }).optional(),
});
const versionSchema = z.object({
  openAPIV3Schema: withProperties({ spec: withProperties({ eventSources: z.object({ items: sourceSchema }) }) }),
});

/** Reads the cluster's own CRD, which changes with Flux's version, and which Flux Operator extends. */
export async function alertApiOf(read: Reader): Promise<AlertApi> {
  const crd = (await read(`/apis/apiextensions.k8s.io/v1/customresourcedefinitions/${ALERT_CRD}`)) as
    | { spec?: { versions?: { name: string; served: boolean; schema: unknown }[] } }
    | undefined;
  const [version] = VERSIONS.flatMap(
    (wanted) => crd?.spec?.versions?.filter(({ name, served }) => served && name === wanted) ?? [],
  );
  const { data } = versionSchema.safeParse(version?.schema);
  if (!version || !data) throw new Error("the cluster has no Alert of v1 or v1beta3, which takes Flux 2.2 or later");
  const { kind, namespace } = data.openAPIV3Schema.properties.spec.properties.eventSources.items.properties;
  return {
    apiVersion: `${NOTIFICATION_GROUP}/${version.name}`,
    kinds: FLUX_KINDS.map((facts) => facts.kind).filter((name) => kind.enum?.includes(name) ?? true),
    maxNamespaceLength: namespace?.maxLength,
  };
}

/** An Alert need not name its own namespace, however long. */
export function canName({ maxNamespaceLength }: AlertApi, home: string, namespace: string): boolean {
  return namespace === home || namespace.length <= (maxNamespaceLength ?? namespace.length);
}

/** The name of the Alert at `index`, of those that share the namespaces out. */
export function alertName(provider: string, index: number): string {
  return index === 0 ? provider : `${provider}-${index + 1}`;
}

/** An Alert has no wildcard for namespaces, so it lists every kind in each. Past `maxBytes`, another Alert takes over. */
export function alertsFor(
  api: AlertApi,
  provider: { name: string; namespace: string },
  namespaces: string[],
  maxBytes: number,
): Alert[] {
  const sources = namespaces
    .filter((namespace) => canName(api, provider.namespace, namespace))
    .map((namespace) => api.kinds.map((kind) => ({ kind, name: "*", ...(namespace !== provider.namespace && { namespace }) })));
  let bytes = 0;
  const shares = Map.groupBy(sources, (ofNamespace) => {
    bytes += JSON.stringify(ofNamespace).length;
    return Math.floor(bytes / maxBytes);
  });
  return [...shares].map(([index, share]) => ({
    apiVersion: api.apiVersion,
    kind: "Alert",
    metadata: { name: alertName(provider.name, index), namespace: provider.namespace },
    spec: { providerRef: { name: provider.name }, eventSeverity: "info", eventSources: share.flat() },
  }));
}
