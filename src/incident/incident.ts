import * as z from "zod";
import { causeSchema } from "./cause.ts";
import { keptCommitsSchema } from "./commit.ts";
import { type DigestFacts, digestFactsOf } from "./digest-facts.ts";
import { evidenceSchema } from "./evidence.ts";
import { Problem } from "./problem.ts";
import { refSchema } from "./ref.ts";
import { timeSchema } from "./time.ts";

/** The version of every stored document, and of every call between objects. It rises whenever an earlier release would misread them. */
export const FORMAT = 2;

/** Refuses what a later release has stored. */
export function checkFormat(what: string, format: number): void {
  if (format > FORMAT)
    throw new Problem(`${what} has format ${format}, and this release reads up to ${FORMAT}. Upgrade Holdup.`, 503);
}

export const MAX_AFFECTED = 1000;
export const MAX_BLOCKERS = 50;
export const MAX_EPISODES = 500;
export const MAX_WHY_LENGTH = 300;

export const clusterNameSchema = z.string().regex(/^[a-z0-9-]{1,63}$/, "must be 1 to 63 lower-case letters, digits or hyphens");
export const incidentIdSchema = z.string().regex(/^[a-z0-9]{1,40}$/, "is not an incident's id");
export const statusSchema = z.enum(["open", "resolved", "merged"]);
const recoverySchema = z.enum(["fixed", "self-healed", "removed", "unknown"]);

const affectedSchema = refSchema.extend({
  role: z.enum(["failing", "waiting"]),
  link: z.enum(["stated", "inferred"]),
  metadata: z.record(z.string(), z.string()).optional().describe("The metadata of its own events"),
  earlier: z.literal(true).optional().describe("Only an earlier episode held it"),
});

const episodeSchema = z.object({
  startedAt: timeSchema,
  resolvedAt: timeSchema.nullable(),
  recovery: recoverySchema.nullable(),
  held: z.number().describe("Kustomizations held during this episode"),
});

const adviceSchema = z.object({
  id: z.string(),
  summary: z.string().describe("The line that a message shows"),
  detail: z.string(),
  target: refSchema.optional().describe("The object that the patch is for"),
  patch: z.string().optional().describe("YAML to merge into the target's manifest"),
});

export const incidentSchema = z
  .object({
    format: z.int().min(1).max(FORMAT),
    id: incidentIdSchema,
    version: z.int().positive(),
    cluster: clusterNameSchema,
    status: statusSchema,
    mergedInto: incidentIdSchema.optional(),
    muted: z.boolean(),
    cause: causeSchema,
    root: refSchema,
    blockers: z.array(refSchema).max(MAX_BLOCKERS),
    ignored: z.array(refSchema).describe("The blockers that the policy ignores"),
    confidence: z.enum(["certain", "likely", "unknown"]),
    why: z
      .string()
      .max(MAX_WHY_LENGTH)
      .nullable()
      .default(null)
      .describe("The deepest reason known for the root's fault, on one line"),
    chain: z.array(refSchema).describe("From the root to the first Kustomization that it holds"),
    affected: z.array(affectedSchema).max(MAX_AFFECTED),
    affectedCount: z.number(),
    heldCount: z.number().describe("The Kustomizations among the affected objects"),
    waitingCount: z.number().describe("The Kustomizations that wait for a dependency"),
    startedAt: timeSchema,
    openedAt: timeSchema.describe("When Holdup learnt of the latest episode"),
    updatedAt: timeSchema,
    resolvedAt: timeSchema.nullable(),
    recovery: recoverySchema.nullable(),
    episodes: z.array(episodeSchema).max(MAX_EPISODES),
    episodeCount: z.number(),
    evidence: evidenceSchema,
    advice: z.array(adviceSchema),
    keptCommits: keptCommitsSchema.optional(),
    metadata: z.record(z.string(), z.string()).describe("The metadata of Flux's events"),
    withheld: z
      .literal(true)
      .optional()
      .describe("It is another team's fault, of which this token sees only the root and its own objects"),
    posted: z.boolean().optional().describe("Whether any destination was told"),
    acknowledged: z.object({ by: z.string(), at: timeSchema }).optional(),
    silenced: z
      .object({ until: timeSchema, by: z.string(), reason: z.string() })
      .optional()
      .describe("The silence that covers it"),
  })
  .meta({ id: "Incident" });

export type Incident = z.infer<typeof incidentSchema>;
export type Affected = z.infer<typeof affectedSchema>;
export type Episode = z.infer<typeof episodeSchema>;
export type Advice = z.infer<typeof adviceSchema>;
export type { Evidence } from "./evidence.ts";
export type Recovery = z.infer<typeof recoverySchema>;

/** The part of an incident that filters and the digest read. */
export type Summary = Pick<
  Incident,
  "id" | "cluster" | "status" | "muted" | "cause" | "root" | "resolvedAt" | "episodes" | "posted" | "silenced"
> &
  DigestFacts & {
    openedAt?: string;
    advice: Pick<Advice, "id" | "summary">[];
    /** The namespaces of its blockers, with an empty one for a blocker that has none. */
    faultyIn?: string[];
  };

export function summarize(incident: Incident): Summary {
  const { id, cluster, status, muted, cause, root, openedAt, resolvedAt, episodes, posted, silenced } = incident;
  const advice = incident.advice.map(({ id, summary }) => ({ id, summary }));
  const faultyIn = [...new Set(incident.blockers.map(({ namespace = "" }) => namespace))];
  return {
    id,
    cluster,
    status,
    muted,
    cause,
    root,
    openedAt,
    resolvedAt,
    episodes,
    posted,
    silenced,
    advice,
    faultyIn,
    ...digestFactsOf(incident),
  };
}

/** When the latest episode began. */
export function episodeStart(incident: Incident): string {
  return incident.episodes.at(-1)?.startedAt ?? incident.startedAt;
}
