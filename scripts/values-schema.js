// The schema of the chart's values. It holds the policy's, so that Helm refuses a bad policy before it stops the running service.
import * as z from "zod";
import { groupSchema, imageSchema, namespaceSchema } from "../src/cli/connecting/names.ts";
import { clusterNameSchema } from "../src/incident/incident.ts";

const fields = (shape) => z.strictObject(shape).partial();
const orEmpty = (schema) => z.string().regex(new RegExp(`^$|${z.toJSONSchema(schema).pattern}`));

const text = z.string();
const enabled = z.boolean();
const strings = z.record(text, text);
const object = z.looseObject({});
const objects = z.array(object);
const url = text.regex(/^$|^https?:\/\/\S+$/);

const pod = {
  resources: object,
  extraEnv: objects,
  extraVolumes: objects,
  extraVolumeMounts: objects,
  podAnnotations: strings,
  podLabels: strings,
  nodeSelector: strings,
  tolerations: objects,
  affinity: object,
  priorityClassName: text,
};

const values = fields({
  global: object,
  image: fields({
    repository: orEmpty(imageSchema),
    tag: text,
    digest: text.regex(/^$|^sha256:[0-9a-f]{64}$/),
    pullPolicy: z.enum(["Always", "IfNotPresent", "Never"]),
  }),
  imagePullSecrets: z.array(z.strictObject({ name: text })),
  existingSecret: text.min(1),
  nameOverride: text,
  fullnameOverride: text,
  service: fields({
    enabled,
    type: z.enum(["ClusterIP", "NodePort", "LoadBalancer"]),
    port: z.int().min(1).max(65535),
    annotations: strings,
  }),
  policy: object,
  publicUrl: url,
  persistence: fields({ enabled, existingClaim: text, storageClass: text, accessModes: z.array(text).min(1), size: text }),
  ingress: fields({ enabled, className: text, annotations: strings, host: text, tlsSecretName: text }),
  httpRoute: fields({ enabled, annotations: strings, parentRefs: objects, hostnames: z.array(text) }),
  serviceMonitor: fields({ enabled, interval: text, labels: strings }),
  prometheusRule: fields({ enabled, labels: strings }),
  grafanaDashboard: fields({ enabled, labels: strings, annotations: strings }),
  ...pod,
  podSecurityContext: object,
  securityContext: object,
  agent: fields({
    enabled,
    cluster: orEmpty(clusterNameSchema),
    url,
    logs: z.union([z.boolean(), z.array(namespaceSchema).meta({ uniqueItems: true })]),
    readGroups: z.array(groupSchema),
    provider: object,
    ...pod,
  }),
});

/** `policyText` is what `holdup config schema` prints. */
export function valuesSchema(policyText) {
  // Helm's regular expressions are Go's, which cannot look ahead or behind.
  const { $schema, ...policy } = JSON.parse(policyText, (key, value) =>
    key === "pattern" && /\(\?<?[=!]/.test(value) ? undefined : value,
  );
  const schema = z.toJSONSchema(values, { target: "draft-7" });
  return { ...schema, properties: { ...schema.properties, policy } };
}
