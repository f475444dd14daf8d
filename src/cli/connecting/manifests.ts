// The manifests with which a cluster sends its events, and how they are printed.
import { Document, isScalar, visit } from "yaml";
import { type AlertApi, alertsFor, DEFAULT_NAME } from "../../agent/alerts.ts";

/** `kubectl apply` copies an object into an annotation, which holds 256 KiB. */
const MAX_ALERT_BYTES = 250 * 1024;

export interface Target {
  cluster: string;
  url: string;
  api: AlertApi;
}

export function secret(namespace: string, key: string): object {
  return { apiVersion: "v1", kind: "Secret", metadata: { name: DEFAULT_NAME, namespace }, stringData: { token: key } };
}

/** A Provider in `namespace`, and the Alerts for the namespaces that it covers. */
export function alerting({ cluster, url, api }: Target, namespace: string, covered: string[]): object[] {
  const metadata = { name: DEFAULT_NAME, namespace };
  const spec = { type: "generic-hmac", address: `${url}/v1/clusters/${cluster}/events`, secretRef: { name: DEFAULT_NAME } };
  return [
    { apiVersion: api.apiVersion, kind: "Provider", metadata, spec },
    ...alertsFor(api, metadata, covered, MAX_ALERT_BYTES),
  ];
}

/** Short enough to review: a list of words, or a list's plain item, takes one line. */
function toDocument(object: object): string {
  // Kubernetes reads YAML 1.1, in which a namespace named `no` or `on` needs quotes.
  const document = new Document(object, { version: "1.1", aliasDuplicateObjects: false });
  visit(document, {
    Seq: (_, list) => {
      list.flow = list.items.every(isScalar);
    },
    Map: (key, map) => {
      map.flow = typeof key === "number" && map.items.every(({ value }) => isScalar(value));
    },
  });
  return `---\n${document.toString({ lineWidth: 160, flowCollectionPadding: false })}`;
}

export function toDocuments(objects: object[]): string {
  return objects.map(toDocument).join("");
}
