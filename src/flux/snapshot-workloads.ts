// What a snapshot keeps of workloads, their pods and the pods' warnings.
import * as z from "zod";
import { clippedInside } from "../incident/words.ts";
import { concurrentArgument, controllerNameOf } from "./controllers.ts";
import { base, conditions, count, extra, listOf, name, reference, text, time } from "./snapshot-fields.ts";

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
const containerSchema = z.object({
  name,
  image: extra(z.string().max(1000)),
  livenessProbe: probeSchema.optional(),
  startupProbe: probeSchema.optional(),
  readinessProbe: z.object({ initialDelaySeconds: count, periodSeconds: count }).optional(),
  resources: z.object({ limits: z.object({ cpu: quantity, memory: quantity }).optional() }).optional(),
});
const containers = listOf(containerSchema);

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
  spec: z.object({ replicas: count, template: z.object({ spec: templateSchema.optional() }).optional() }).optional(),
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

// A terminated container's message is its own output, so it stays in the cluster.
const containerState = z.object({
  running: z.object({ startedAt: time }).optional(),
  waiting: z.object({ reason: name.optional(), message: text.optional() }).optional(),
  terminated: z.object({ reason: name.optional(), exitCode: count, startedAt: time, finishedAt: time }).optional(),
});
const containerStatusSchema = z.object({
  name,
  ready: z.boolean().optional(),
  restartCount: count,
  state: containerState.optional(),
  lastState: containerState.optional(),
});
const containerStatuses = listOf(containerStatusSchema);

export const podSchema = z.object({
  ...base,
  spec: z.object({ containers, terminationGracePeriodSeconds: count }).optional(),
  status: z
    .object({ phase: name.optional(), conditions, containerStatuses, initContainerStatuses: containerStatuses })
    .optional(),
});

export const warningSchema = z.object({
  ...base,
  type: name.optional(),
  reason: name.optional(),
  // What follows "probe failed" is the probe's own output.
  message: text
    .transform((message) => /^\w+ probe (failed|errored)/.exec(message)?.[0] ?? clippedInside(message, 500))
    .optional(),
  involvedObject: reference,
});

export type WorkloadItem = z.output<typeof workloadSchema>;
export type PodItem = z.output<typeof podSchema>;
export type WarningItem = z.output<typeof warningSchema>;
export type Container = z.output<typeof containerSchema>;
export type ContainerStatus = z.output<typeof containerStatusSchema>;
export type Probe = z.output<typeof probeSchema>;
