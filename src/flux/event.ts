import * as z from "zod";
import { redact } from "../incident/redact.ts";
import { timeSchema } from "../incident/time.ts";

export const MAX_EVENT_BYTES = 3 * 1024 * 1024;
const MAX_METADATA_KEYS = 32;

const nameSchema = z.string().min(1).max(253);

/** The body of a webhook from notification-controller. */
export const eventSchema = z
  .object({
    involvedObject: z.object({
      kind: nameSchema,
      namespace: z.string().max(253).optional(),
      name: nameSchema,
      apiVersion: z.string().max(320).optional(),
      uid: z.string().max(253).optional(),
      resourceVersion: z.string().max(64).optional(),
    }),
    severity: z.enum(["info", "error", "trace"]),
    timestamp: timeSchema,
    message: z.string(),
    reason: z.string().max(1024).default(""),
    metadata: z.record(z.string(), z.string()).nullish(),
  })
  .meta({ id: "FluxEvent" });

export type FluxEvent = z.infer<typeof eventSchema>;

/** Drops the API group that older versions put before each key, and any credential. A value that is `known` to be free of them is not searched. */
export function plainMetadata(metadata: Record<string, string> | null | undefined, known?: string): Record<string, string> {
  const entries = Object.entries(metadata ?? {})
    .slice(0, MAX_METADATA_KEYS)
    .map(([key, value]): [string, string] => [key.slice(key.lastIndexOf("/") + 1).slice(0, 63), value])
    .filter(([key]) => !/token|secret|password|credential/i.test(key));
  return Object.fromEntries(
    entries.map(([key, value]) => [key, (value === known ? value : redact(value)).slice(0, key === "depends-on" ? 8000 : 300)]),
  );
}
