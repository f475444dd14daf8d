// What a snapshot keeps of workloads and claims.
import * as z from "zod";
import { concurrentArgument, controllerNameOf } from "./controllers.ts";
import { base, conditions, count, extra, listOf, name } from "./snapshot-fields.ts";

export const MAX_STARTUPS = 10;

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
const amounts = z.object({ cpu: quantity, memory: quantity }).optional();
const containerSchema = z.object({
  name,
  image: extra(z.string().max(1000)),
  livenessProbe: probeSchema.optional(),
  startupProbe: probeSchema.optional(),
  readinessProbe: probeSchema.optional(),
  restartPolicy: name.optional(),
  resources: z.object({ limits: amounts, requests: amounts }).optional(),
});
export const containers = listOf(containerSchema);

const templateSchema = z.object({
  containers: listOf(containerSchema.extend({ args: extra(z.array(z.string())) })),
  initContainers: containers,
});

const wholeWorkloadSchema = z.object({
  ...base,
  startups: z
    .array(z.object({ container: name, seconds: z.number() }))
    .max(MAX_STARTUPS)
    .optional(),
  spec: z
    .object({
      replicas: count,
      paused: extra(z.boolean()),
      suspend: extra(z.boolean()),
      storageClassName: extra(name),
      template: z.object({ spec: templateSchema.optional() }).optional(),
    })
    .optional(),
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

/** Of all arguments, only the `--concurrent` of Flux's controllers leaves. */
export const workloadSchema = wholeWorkloadSchema.transform((item) => {
  for (const container of item.spec?.template?.spec?.containers ?? []) {
    const isController = controllerNameOf(item.kind, item.metadata.name, container);
    container.args = isController && container.args ? concurrentArgument(container.args) : undefined;
  }
  return item;
});

export type WorkloadItem = z.output<typeof workloadSchema>;
export type Container = z.output<typeof containerSchema>;
export type Probe = z.output<typeof probeSchema>;
