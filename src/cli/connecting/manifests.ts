// The manifests with which a cluster sends its events.
import { toYaml } from "../../flux/yaml.ts";

/** The name of the Secret, the Provider and the first Alert. */
export const NAME = "holdup";
const NOTIFICATION = "notification.toolkit.fluxcd.io/v1beta3";

/** `kubectl apply` copies an object into an annotation, which holds 256 KiB. */
const MAX_SOURCES_BYTES = 250 * 1024;

export interface Target {
  cluster: string;
  url: string;
  /** The kinds whose events it sends. */
  kinds: string[];
}

interface Manifest {
  metadata: { name: string; namespace: string };
  [field: string]: unknown;
}

export function secret(namespace: string, key: string): Manifest {
  return { apiVersion: "v1", kind: "Secret", metadata: { name: NAME, namespace }, stringData: { token: key } };
}

/** An Alert has no wildcard for namespaces, so it lists every kind in each. Hundreds of namespaces take several Alerts. */
export function alerting({ cluster, url, kinds }: Target, namespace: string, covered: string[]): Manifest[] {
  let bytes = 0;
  const sources = covered.map((each) =>
    kinds.map((kind) => ({ kind, name: "*", namespace: each === namespace ? undefined : each })),
  );
  const shares = Map.groupBy(sources, (ofNamespace) => {
    bytes += JSON.stringify(ofNamespace).length;
    return Math.floor(bytes / MAX_SOURCES_BYTES);
  });
  return [
    {
      apiVersion: NOTIFICATION,
      kind: "Provider",
      metadata: { name: NAME, namespace },
      spec: { type: "generic-hmac", address: `${url}/v1/clusters/${cluster}/events`, secretRef: { name: NAME } },
    },
    ...[...shares].map(([index, share]) => ({
      apiVersion: NOTIFICATION,
      kind: "Alert",
      metadata: { name: index === 0 ? NAME : `${NAME}-${index + 1}`, namespace },
      spec: { providerRef: { name: NAME }, eventSeverity: "info", eventSources: share.flat() },
    })),
  ];
}

export function toDocuments(objects: object[]): string {
  return objects.map((object) => `---\n${toYaml(object)}`).join("");
}
