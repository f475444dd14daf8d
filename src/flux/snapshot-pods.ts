// What a snapshot keeps of pods, and of the warnings about them and their workloads.
import * as z from "zod";
import { clippedInside } from "../incident/words.ts";
import { CANNOT_PULL, CANNOT_START, NEVER_RAN, warningText } from "./kubelet.ts";
import { redact } from "./redact.ts";
import { redactOutput } from "./redact-output.ts";
import { base, conditions, count, extra, listOf, name, reference, text, time } from "./snapshot-fields.ts";
import { containers } from "./snapshot-workloads.ts";

export const MAX_EXCERPT_LINES = 5;
export const MAX_EXCERPT_LINE_LENGTH = 240;
const MAX_WARNING_LENGTH = 1500;

/** The runtime quotes a variable that it cannot set. */
const runtimeText = text.transform((message) => message.replace(/(invalid environment variable).*/s, "$1")).optional();

// The message of a container that has run is its own output, and that of a failed hook quotes its command.
const containerState = z.object({
  running: z.object({ startedAt: time }).optional(),
  waiting: z
    .object({ reason: name.optional(), message: runtimeText })
    .transform(({ reason = "", message }) => ({
      reason,
      message: CANNOT_PULL.test(reason) || CANNOT_START.test(reason) ? message : undefined,
    }))
    .optional(),
  terminated: z
    .object({ reason: name.optional(), message: runtimeText, exitCode: count, startedAt: time, finishedAt: time })
    .transform((ended) => ({ ...ended, message: NEVER_RAN.test(ended.reason ?? "") ? ended.message : undefined }))
    .optional(),
});
const containerStatusSchema = z.object({
  name,
  ready: z.boolean().optional(),
  started: z.boolean().nullish(),
  restartCount: count,
  state: containerState.optional(),
  lastState: containerState.optional(),
});
const containerStatuses = listOf(containerStatusSchema);

const outputLine = z
  .string()
  .max(50_000)
  .transform((line) => clippedInside(redactOutput(line.replace(/[\s\p{Cc}]+/gu, " ").trim()), MAX_EXCERPT_LINE_LENGTH));

/** The little of an application's own text that leaves the cluster, and only with `--logs`. */
export const excerptSchema = z.object({
  container: name,
  /** It is from a run that has ended, and not from the present one. */
  ended: z.boolean().default(true),
  /**
   * `error`: the log ends in this failure. `earlier`: the program went on after it. `last`: no line tells of a failure,
   * and this came last. `probe`: a probe's command printed it.
   */
  type: z.enum(["error", "earlier", "last", "probe"]),
  line: outputLine,
  around: z.array(outputLine).max(MAX_EXCERPT_LINES),
});

export const podSchema = z.object({
  ...base,
  excerpt: excerptSchema.optional(),
  spec: z
    .object({
      containers,
      initContainers: containers,
      terminationGracePeriodSeconds: count,
      volumes: extra(
        z
          .array(z.object({ persistentVolumeClaim: z.object({ claimName: name }).optional() }))
          .transform((all) => all.filter(({ persistentVolumeClaim }) => persistentVolumeClaim)),
      ),
    })
    .optional(),
  status: z
    .object({
      phase: name.optional(),
      reason: name.optional(),
      message: text.optional(),
      conditions,
      containerStatuses,
      initContainerStatuses: containerStatuses,
    })
    .optional(),
});

export const warningSchema = z
  .object({
    ...base,
    type: name.optional(),
    reason: name.optional(),
    message: z.string().optional(),
    lastTimestamp: extra(time),
    involvedObject: reference.extend({ uid: extra(name), fieldPath: extra(name) }),
  })
  .transform((warning) => {
    const message = warningText(warning.reason ?? "", warning.message ?? "");
    return { ...warning, message: message && clippedInside(redact(message), MAX_WARNING_LENGTH) };
  });

export type PodItem = z.output<typeof podSchema>;
export type WarningItem = z.output<typeof warningSchema>;
export type ContainerStatus = z.output<typeof containerStatusSchema>;
export type Excerpt = z.output<typeof excerptSchema>;
