import * as z from "zod";
import { checked } from "../incident/problem.ts";
import { timeSchema } from "../incident/time.ts";
import { redact } from "./redact.ts";

export const MAX_SNAPSHOT_BYTES = 16 * 1024 * 1024;
export const MAX_SNAPSHOT_ITEMS = 50_000;
const MAX_MESSAGE_LENGTH = 40_000;

// These schemas are the projection: zod drops every field that is not named here.

const name = z.string().max(253);
const text = z.string().transform((value) => redact(value).slice(0, MAX_MESSAGE_LENGTH));
const time = timeSchema.nullish();
const count = z.number().optional();
const listOf = <T extends z.ZodType>(item: T) => z.array(item).nullish();

function keysMatching(pattern: RegExp) {
  const keep = (all: Record<string, unknown>): Record<string, string> =>
    Object.fromEntries(Object.entries(all).flatMap(([key, value]) => (pattern.test(key) ? [[key, redact(String(value))]] : [])));
  return z.record(z.string(), z.unknown()).transform(keep).nullish();
}

const base = {
  apiVersion: name.optional(),
  kind: name,
  metadata: z.object({
    name,
    namespace: name.optional(),
    uid: name.optional(),
    resourceVersion: name.optional(),
    generation: count,
    creationTimestamp: time,
    deletionTimestamp: time,
    labels: keysMatching(/^(kustomize|helm)\.toolkit\.fluxcd\.io\/name(space)?$/),
    annotations: keysMatching(/^(event\.toolkit\.fluxcd\.io\/|helm\.sh\/hook$)/),
    ownerReferences: listOf(z.object({ kind: name, name })),
  }),
};

const conditions = listOf(
  z.object({ type: name, status: name, reason: name.optional(), message: text.optional(), lastTransitionTime: time }),
);
const reference = z.object({ apiVersion: name.optional(), kind: name.optional(), namespace: name.optional(), name });
const expression = z.string().max(4000).optional();

const fluxSchema = z.object({
  ...base,
  spec: z
    .object({
      suspend: z.boolean().optional(),
      interval: name.optional(),
      timeout: name.optional(),
      wait: z.boolean().optional(),
      targetNamespace: name.optional(),
      dependsOn: listOf(reference.extend({ readyExpr: expression })),
      healthChecks: listOf(reference),
      healthCheckExprs: listOf(
        z.object({
          apiVersion: name.optional(),
          kind: name.optional(),
          current: expression,
          inProgress: expression,
          failed: expression,
        }),
      ),
      sourceRef: reference.optional(),
      chartRef: reference.optional(),
    })
    .optional(),
  status: z
    .object({
      observedGeneration: count,
      conditions,
      lastAppliedRevision: text.optional(),
      lastAttemptedRevision: text.optional(),
      inventory: z.object({ entries: listOf(z.object({ id: z.string().max(1000), v: name })) }).optional(),
    })
    .optional(),
});

const port = z.union([z.number(), name]);

// A probe's command is an argument, and its headers or query can hold a token. Of such a probe only the timing leaves.
const probeSchema = z
  .object({
    httpGet: z
      .object({
        path: z.string().optional(),
        port,
        host: name.optional(),
        scheme: name.optional(),
        httpHeaders: z.unknown().optional(),
      })
      .optional(),
    tcpSocket: z.object({ port, host: name.optional() }).optional(),
    grpc: z.object({ port, service: name.nullish() }).optional(),
    initialDelaySeconds: count,
    periodSeconds: count,
    timeoutSeconds: count,
    failureThreshold: count,
  })
  .transform((probe) =>
    probe.httpGet?.httpHeaders || probe.httpGet?.path?.includes("?") ? { ...probe, httpGet: undefined } : probe,
  );

const quantity = z.union([z.number(), name]).optional();
const containers = listOf(
  z.object({
    name,
    livenessProbe: probeSchema.optional(),
    startupProbe: probeSchema.optional(),
    resources: z.object({ limits: z.object({ cpu: quantity, memory: quantity }).optional() }).optional(),
  }),
);

const workloadSchema = z.object({
  ...base,
  spec: z.object({ replicas: count, template: z.object({ spec: z.object({ containers }).optional() }).optional() }).optional(),
  status: z
    .object({
      observedGeneration: count,
      replicas: count,
      readyReplicas: count,
      updatedReplicas: count,
      desiredNumberScheduled: count,
      updatedNumberScheduled: count,
      numberReady: count,
      phase: name.optional(),
      conditions,
    })
    .optional(),
});

// A terminated container's message is its own output, so it stays in the cluster.
const containerState = z.object({
  waiting: z.object({ reason: name.optional(), message: text.optional() }).optional(),
  terminated: z.object({ reason: name.optional(), exitCode: count, startedAt: time, finishedAt: time }).optional(),
});
const containerStatuses = listOf(
  z.object({
    name,
    ready: z.boolean().optional(),
    restartCount: count,
    state: containerState.optional(),
    lastState: containerState.optional(),
  }),
);

const podSchema = z.object({
  ...base,
  spec: z.object({ containers, terminationGracePeriodSeconds: count }).optional(),
  status: z
    .object({ phase: name.optional(), conditions, containerStatuses, initContainerStatuses: containerStatuses })
    .optional(),
});

const warningSchema = z.object({
  ...base,
  type: name.optional(),
  reason: name.optional(),
  // What follows "probe failed" is the probe's own output.
  message: text.transform((message) => /^\w+ probe (failed|errored)/.exec(message)?.[0] ?? message.slice(0, 500)).optional(),
  involvedObject: reference,
});

export type FluxItem = z.output<typeof fluxSchema>;
export type WorkloadItem = z.output<typeof workloadSchema>;
export type PodItem = z.output<typeof podSchema>;
export type WarningItem = z.output<typeof warningSchema>;
export type Probe = z.output<typeof probeSchema>;
export type Condition = NonNullable<z.output<typeof conditions>>[number];

export interface Snapshot {
  observedAt: string;
  flux: FluxItem[];
  workloads: WorkloadItem[];
  pods: PodItem[];
  warnings: WarningItem[];
}

/** What a snapshot lists: each kind with its API group and its resource's name. */
export const SNAPSHOT_KINDS = [
  { kind: "Kustomization", group: "kustomize.toolkit.fluxcd.io", resource: "kustomizations", part: "flux" },
  { kind: "HelmRelease", group: "helm.toolkit.fluxcd.io", resource: "helmreleases", part: "flux" },
  { kind: "GitRepository", group: "source.toolkit.fluxcd.io", resource: "gitrepositories", part: "flux" },
  { kind: "OCIRepository", group: "source.toolkit.fluxcd.io", resource: "ocirepositories", part: "flux" },
  { kind: "HelmRepository", group: "source.toolkit.fluxcd.io", resource: "helmrepositories", part: "flux" },
  { kind: "HelmChart", group: "source.toolkit.fluxcd.io", resource: "helmcharts", part: "flux" },
  { kind: "Bucket", group: "source.toolkit.fluxcd.io", resource: "buckets", part: "flux" },
  { kind: "Deployment", group: "apps", resource: "deployments", part: "workloads" },
  { kind: "StatefulSet", group: "apps", resource: "statefulsets", part: "workloads" },
  { kind: "DaemonSet", group: "apps", resource: "daemonsets", part: "workloads" },
  { kind: "Job", group: "batch", resource: "jobs", part: "workloads" },
  { kind: "PersistentVolumeClaim", group: "", resource: "persistentvolumeclaims", part: "workloads" },
  { kind: "Pod", group: "", resource: "pods", part: "pods" },
  { kind: "Event", group: "", resource: "events", part: "warnings" },
] as const;

const PART_BY_KIND = new Map<string, string>(SNAPSHOT_KINDS.map(({ kind, part }) => [kind, part]));

export const snapshotSchema = z
  .object({ observedAt: timeSchema, items: z.array(z.looseObject({ kind: z.string() })).max(MAX_SNAPSHOT_ITEMS) })
  .meta({ id: "Snapshot" });

export function conditionOf(item: { status?: { conditions?: Condition[] | null } }, type: string): Condition | undefined {
  return item.status?.conditions?.find((condition) => condition.type === type);
}

/** Checks a snapshot, whole or already projected, and keeps only what Holdup reads. */
export function projectSnapshot(value: unknown): Snapshot {
  const { observedAt, items } = checked(snapshotSchema, value, "Not a snapshot");
  const read = <T extends z.ZodType>(part: string, schema: T): z.output<T>[] =>
    items.flatMap((item, index) =>
      PART_BY_KIND.get(item.kind) === part ? [checked(schema, item, `Not a snapshot: items.${index}`)] : [],
    );
  const pods = read("pods", podSchema).filter(
    (pod) => pod.status?.phase !== "Succeeded" && conditionOf(pod, "Ready")?.status !== "True",
  );
  const unready = new Set(pods.map(({ metadata }) => `Pod/${metadata.namespace}/${metadata.name}`));
  const warnings = read("warnings", warningSchema).filter(
    ({ type, involvedObject: { kind, namespace, name } }) => type === "Warning" && unready.has(`${kind}/${namespace}/${name}`),
  );
  return { observedAt, flux: read("flux", fluxSchema), workloads: read("workloads", workloadSchema), pods, warnings };
}

/** The snapshot as it is sent and recorded. */
export function snapshotBody({ observedAt, flux, workloads, pods, warnings }: Snapshot): { observedAt: string; items: object[] } {
  return { observedAt, items: [...flux, ...workloads, ...pods, ...warnings] };
}
