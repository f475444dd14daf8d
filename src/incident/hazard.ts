import * as z from "zod";
import { refKey, refSchema } from "./ref.ts";

/** The annotation that accepts hazards. Its value is their ids, with commas between. */
export const ACCEPT = "holdup/accept";

const MAX_LEADING = 5;

/** An error stops deploys as soon as it is applied. A warning takes a second event, such as a slow rollout. */
export const SEVERITIES = {
  "bad-health-expression": "error",
  "missing-dependency": "error",
  "dependency-cycle": "error",
  "wide-gate": "warning",
  "few-workers": "warning",
  "unused-health-expression": "warning",
  "short-timeout": "warning",
  "crd-with-its-resource": "warning",
  "tight-liveness": "warning",
  "forgotten-suspension": "warning",
} as const;

export type HazardId = keyof typeof SEVERITIES;

const idSchema = z.enum(Object.keys(SEVERITIES) as [HazardId, ...HazardId[]]);

export const hazardNoteSchema = z.object({
  id: idSchema,
  severity: z.enum(["error", "warning"]),
  object: refSchema.describe("The Flux object whose spec must change"),
  summary: z.string().describe("What would happen, and to how many Kustomizations"),
  weight: z.number().describe("Ranks hazards of one severity. For a gate it is workloads × dependents."),
});

export const hazardSchema = hazardNoteSchema
  .extend({
    about: z.string().optional().describe("Tells it from the object's other hazards of the same id"),
    dependents: z.number().describe("The Kustomizations, other than the object, that it would reach"),
    advice: z.string().optional().describe("The id of the advice that an incident gives for the same hazard"),
    cure: z.string().describe("What to change, in one line"),
    detail: z.string(),
    target: refSchema.optional().describe("The object that the patch is for"),
    patch: z.string().optional().describe("YAML to merge into the target's manifest"),
  })
  .meta({ id: "Hazard" });

export const hazardReportSchema = z
  .object({
    hazards: z.array(hazardSchema).describe("Errors first, then by weight"),
    hazardCount: z.number().describe("All that were found, where the list is only the worst of them"),
    baselineCount: z.number().optional().describe("Hazards that the --baseline of `holdup check` has too, which are not listed"),
    acceptedCount: z.number().describe("Hazards that an annotation accepts, which are not listed"),
    notJudged: z
      .array(z.object({ id: idSchema, object: refSchema.optional(), reason: z.string() }))
      .describe("What the input does not show"),
  })
  .meta({ id: "HazardReport" });

export type Hazard = z.infer<typeof hazardSchema>;
export type HazardReport = z.infer<typeof hazardReportSchema>;

/** As much of a hazard as a digest needs. */
export type HazardNote = z.infer<typeof hazardNoteSchema>;

/** A cluster has too few workers only once, whichever Kustomization may wait longest. */
export function hazardKey({ id, object }: Pick<Hazard, "id" | "object">): string {
  return id === "few-workers" ? id : `${id}/${refKey(object)}`;
}

/** Two runs have found the same hazard if this is the same, though its words and its counts may differ. */
export function baselineKey(hazard: Pick<Hazard, "id" | "object" | "about">): string {
  return `${hazardKey(hazard)} ${hazard.about ?? ""}`;
}

/** What was not judged, as one line for each reason. */
export function doubtsOf({ notJudged }: HazardReport): string[] {
  const byReason = Map.groupBy(notJudged, ({ reason }) => reason);
  return [...byReason].map(([reason, same]) => `${same.map(({ id }) => id).join(", ")}: ${reason}`);
}

type Ranked = Pick<Hazard, "severity" | "weight">;

export function worstFirst(a: Ranked, b: Ranked): number {
  return Number(b.severity === "error") - Number(a.severity === "error") || b.weight - a.weight;
}

/** The hazards of a cluster from which a digest chooses. */
export function leadingHazards({ hazards }: HazardReport): HazardNote[] {
  return hazards.slice(0, MAX_LEADING).map((hazard) => hazardNoteSchema.parse(hazard));
}

/** The hazard that matters most, of all clusters, but for those to `skip`. */
export function worstHazard(
  notesByCluster: Iterable<readonly [cluster: string, notes: HazardNote[]]>,
  skip: (note: HazardNote & { cluster: string }) => boolean = () => false,
): (HazardNote & { cluster: string }) | undefined {
  const notes = [...notesByCluster].flatMap(([cluster, notes]) => notes.map((note) => ({ ...note, cluster })));
  return notes.filter((note) => !skip(note)).sort(worstFirst)[0];
}
