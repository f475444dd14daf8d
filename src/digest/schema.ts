import * as z from "zod";
import { causeSchema } from "../incident/cause.ts";
import { hazardNoteSchema } from "../incident/hazard.ts";
import { FORMAT } from "../incident/incident.ts";
import { refSchema } from "../incident/ref.ts";
import { timeSchema } from "../incident/time.ts";
import { deliverySchema } from "./delivery.ts";

export const MAX_ROWS = 100;
export const MAX_ROW_INCIDENTS = 50;

/** The rows that a message lists as work, and that the next week's digest follows up. */
export const TOP_ROWS = 3;

/** The weeks that a digest looks at, its own included. */
export const WEEKS = 8;

const preventionSchema = z.object({
  id: z.string(),
  summary: z.string(),
  cluster: z.string(),
  incident: z.string(),
  savedMinutes: z.number().describe("The blocked minutes that it would have saved"),
});

const rowSchema = z.object({
  cluster: z.string(),
  root: refSchema,
  cause: causeSchema,
  why: z.string().nullable().describe("That of its latest incident"),
  owner: z
    .object({ kind: z.enum(["team", "namespace"]), name: z.string() })
    .nullable()
    .describe("The `team` of its metadata, or else its namespace"),
  ending: z
    .enum(["open", "fixed", "self-healed", "removed", "unknown"])
    .nullable()
    .describe(
      "How the week's last episode has ended. It is `unknown` where no recovery was seen, and null where that is not kept.",
    ),
  episodes: z.number(),
  flakes: z.number().describe("Episodes that healed by themselves"),
  minutes: z.number().describe("How long it failed"),
  blockedMinutes: z.number().describe("Minutes × Kustomizations held"),
  previousMinutes: z.number().nullable().describe("Null if it did not fail in the week before"),
  previousBlockedMinutes: z.number().nullable(),
  weeksFailed: z.number().describe(`In how many of the last ${WEEKS} weeks it failed`),
  prevention: preventionSchema.nullable().describe("The one change that would have saved most of this row's cost"),
  muted: z.boolean(),
  incident: z.string().describe("The id of its latest incident"),
  incidents: z.array(z.string()).describe(`The ids of its incidents, newest first, and at most ${MAX_ROW_INCIDENTS}`),
  incidentCount: z.number(),
});

const totalsSchema = z.object({
  incidents: z.number(),
  episodes: z.number(),
  flakes: z.number(),
  blockedMinutes: z.number(),
  muted: z.number().describe("Incidents whose blockers the policy ignores"),
  silenced: z.number().describe("Incidents that a silence kept from being posted"),
  blips: z.number().describe("Incidents that ended before they were due to be posted"),
});

const openSchema = z.object({
  incident: z.string(),
  cluster: z.string(),
  root: refSchema,
  cause: causeSchema,
  since: timeSchema,
});

const followUpSchema = rowSchema.pick({
  cluster: true,
  root: true,
  incident: true,
  ending: true,
  episodes: true,
  minutes: true,
  blockedMinutes: true,
  previousMinutes: true,
  previousBlockedMinutes: true,
});

const wellSchema = rowSchema
  .pick({ cluster: true, root: true, incident: true })
  .extend({ fixedAt: timeSchema, blockedMinutes: z.number().describe(`What it cost in the last ${WEEKS} weeks`) });

const coverageSchema = z
  .enum(["whole", "partial", "none", "future"])
  .describe("How much of the week Holdup has a record of: it may have begun later, or have let the records go");

const weekFiguresSchema = z.object({
  from: timeSchema,
  coverage: coverageSchema,
  blockedMinutes: z.number(),
  sufferedMinutes: z.number(),
  delivery: deliverySchema,
});

const hazardSchema = hazardNoteSchema.extend({ cluster: z.string() });

export const digestSchema = z
  .object({
    format: z.literal(FORMAT),
    week: z.string().nullable(),
    from: timeSchema,
    to: timeSchema,
    clusters: z.string().nullable().describe("The clusters that it was asked for; null for all"),
    team: z
      .string()
      .nullable()
      .describe("The team that it was asked for. All but `suffered` and the commits is then what the team caused."),
    coverage: coverageSchema,
    ranking: z.array(rowSchema).describe(`Most blocked minutes first, and at most ${MAX_ROWS}`),
    outages: z.array(rowSchema).describe("Shared things, such as a Git host or DNS"),
    suffered: z
      .object({ ranking: z.array(rowSchema), totals: totalsSchema, previous: totalsSchema })
      .describe("For a team: the faults of others that held it, counting only its own Kustomizations"),
    followUps: z.array(followUpSchema).describe(`What the top ${TOP_ROWS} rows of the week before did in this one`),
    stayedWell: z.array(wellSchema).describe("What was fixed before this week and has not failed since, the costliest first"),
    gone: z.array(rowSchema).describe("Last week's rows of the roots that did not fail again"),
    open: z
      .array(openSchema)
      .describe(`What began before the week's end and is still open, oldest first, and at most ${MAX_ROWS}`),
    openCount: z.number(),
    totals: totalsSchema,
    previous: totalsSchema,
    delivery: z.object({ current: deliverySchema, previous: deliverySchema }),
    weeks: z.array(weekFiguresSchema).describe(`The last ${WEEKS} weeks, which end with this one`),
    bestChange: preventionSchema.nullable().describe("The advice that would have saved most, over all rows"),
    hazard: hazardSchema.nullable().describe("The hazard that matters most, of those that no other week's digest has named"),
  })
  .meta({ id: "Digest" });

export type Digest = z.infer<typeof digestSchema>;
export type DigestRow = z.infer<typeof rowSchema>;
export type Prevention = z.infer<typeof preventionSchema>;
