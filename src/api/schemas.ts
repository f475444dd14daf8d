import { z } from "@hono/zod-openapi";
import { SNAPSHOT_KINDS } from "../flux/snapshot.ts";
import { commitDaySchema } from "../hub/commit-days.ts";
import type { Moment } from "../hub/hub.ts";
import { causeSchema } from "../incident/cause.ts";
import { commitSchema } from "../incident/commit.ts";
import { clusterNameSchema, incidentSchema, statusSchema } from "../incident/incident.ts";
import { matchSchema } from "../incident/match.ts";
import { silenceSchema } from "../incident/silence.ts";
import { DAY_MS, durationSchema, timeSchema } from "../incident/time.ts";
import { entrySchema } from "../incident/timeline.ts";

// What the API, the pages and the command all read.

export const MAX_IMPORT_BYTES = 16 * 1024 * 1024;
export const MAX_IMPORTED_ENTRIES = 20_000;
export const EXPIRED_HEADER = "Holdup-Expired";

export const idParams = z.object({ id: z.string().max(200) });

const MOMENT_HELP = "must be an RFC 3339 time, such as 2026-01-05T09:00:00Z, a date, or a while ago, such as 7d";

const momentSchema = z
  .string()
  .trim()
  .transform((text, context): Moment => {
    if (z.union([timeSchema, z.iso.date()]).safeParse(text).success) return Date.parse(text);
    const { data: agoMs } = durationSchema.safeParse(text.toLowerCase());
    if (agoMs === undefined) context.addIssue(MOMENT_HELP);
    return { agoMs: agoMs ?? 0 };
  });

/** A word of a fixed form, taken in any case and with spaces around it. */
export function asTyped<T extends z.ZodType>(
  schema: T,
  fold: "toLowerCase" | "toUpperCase" = "toLowerCase",
): z.ZodType<z.output<T>> {
  return z.preprocess((value) => (typeof value === "string" ? value.trim()[fold]() : value), schema);
}

export const clusterChoiceSchema = z
  .string()
  .max(1000)
  .overwrite((text) =>
    text
      .split(",")
      .map((pattern) => pattern.trim().toLowerCase())
      .filter(Boolean)
      .join(),
  )
  .regex(/^[a-z0-9*-]{1,63}(,[a-z0-9*-]{1,63})*$/, "must be a cluster's name, such as prod-eu, or a pattern, such as prod-*")
  .describe("A name, or several with commas between them; * stands for any text");

const typedPattern = z.string().trim().min(1).max(253);

export const filterSchema = z.object({
  q: z
    .string()
    .trim()
    .max(200)
    .optional()
    .describe(
      "Words to find, in any case, in the title, the cluster, the cause, the state, the why, the error, the commit, the blockers and what was held",
    ),
  cluster: clusterChoiceSchema.optional(),
  status: asTyped(statusSchema).optional().describe("Without it, all but the merged"),
  cause: asTyped(causeSchema).optional(),
  root: typedPattern.optional().describe("A name, namespace/name or Kind/namespace/name; * stands for any text"),
  since: momentSchema.optional().describe("Active at or after this time, date, or while ago, such as 7d"),
  until: momentSchema.optional().describe("Begun before this time"),
});

const personSchema = z.string().trim().min(1).max(100);
export const actorSchema = personSchema.optional().describe("Who does it, for the timeline. By default the token is named.");
export const reasonSchema = z.string().trim().min(1).max(500);

/** What kubectl takes for a kind, and no object has as its kind. */
const KIND_BY_ALIAS = new Map([
  ...SNAPSHOT_KINDS.map(({ resource, kind }) => [resource, kind] as const),
  ...Object.entries({ ks: "Kustomization", hr: "HelmRelease", deploy: "Deployment", sts: "StatefulSet", ds: "DaemonSet" }),
]);

const kindPattern = typedPattern
  .regex(/^[a-z0-9*]*$/i, "must be one kind, such as Deployment, or a pattern, such as *Repository")
  .refine((kind) => !KIND_BY_ALIAS.has(kind.toLowerCase()), {
    error: ({ input }) => `must be the kind's full name: ${KIND_BY_ALIAS.get(String(input).toLowerCase())}`,
  });

/** A field that no object could ever match is refused, since such a silence would only seem to work. */
export const silenceRequestSchema = matchSchema
  .extend({
    cluster: clusterChoiceSchema.optional(),
    kind: kindPattern.optional(),
    namespace: typedPattern
      .regex(/^[a-z0-9*-]{1,63}$/i, "must be one namespace, such as shop, or a pattern, such as shop-*")
      .optional(),
    name: typedPattern
      .regex(/^[^\s,/?|^$\\]*$/, "must be one object's name, without its kind or namespace, or a pattern, such as web-*")
      .optional(),
    author: personSchema,
    reason: reasonSchema,
    duration: durationSchema.refine((ms) => ms > 0 && ms <= 90 * DAY_MS, "must be more than 0s and at most 90d"),
  })
  .refine(
    ({ cluster, kind, namespace, name }) => cluster ?? kind ?? namespace ?? name,
    "Give a cluster, kind, namespace or name. To silence everything, give the name *.",
  )
  .transform(({ duration, ...request }) => ({ ...request, durationMs: duration }));

/** An incident's line of an export. */
export const changeSchema = z.object({
  incident: incidentSchema.refine(({ withheld }) => !withheld, "is not whole: a token that is kept to namespaces exported it"),
  entries: z.array(entrySchema).max(MAX_IMPORTED_ENTRIES),
});

export const importSchema = z
  .strictObject({
    changes: z.array(changeSchema).max(100).optional(),
    silences: z.array(silenceSchema).max(1000).optional(),
    commits: z.object({ cluster: clusterNameSchema, items: z.array(commitSchema).max(100) }).optional(),
    commitDays: z.array(commitDaySchema).max(100).optional(),
  })
  .refine((parts) => Object.keys(parts).length > 0, "It holds no incident, silence or commit");

export type Import = z.infer<typeof importSchema>;

/** A form or a URL gives a field that was left empty as an empty text. */
export function withoutEmpty(fields: unknown): unknown {
  return Object.fromEntries(Object.entries(fields as object).filter(([, value]) => value !== ""));
}

export type { RuleUse } from "../hub/changes.ts";
export type { ClusterReport } from "../hub/cluster-checks.ts";
export type { CommitDay } from "../hub/commit-days.ts";
export type { Check } from "../incident/check.ts";
