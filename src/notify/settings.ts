import * as z from "zod";
import { causeSchema } from "../incident/cause.ts";
import { holdsSchema } from "../incident/holds.ts";
import { metadataPatternsSchema, patternSchema } from "../incident/match.ts";
import { durationSchema } from "../incident/time.ts";
import type { Place } from "../wording/settings.ts";
import { SEVERITIES } from "./severity.ts";

export const channelSchema = z
  .string()
  .regex(/^[A-Z][\w-]{1,39}$/, "must be a channel's ID, such as C0123456789, and not its name");

const mentionSchema = z
  .string()
  .regex(/^(@?(here|channel)|[UWS][A-Z0-9]{2,20})$/, "must be here, channel, or the ID of a user (U…) or a user group (S…)");

/** The destination that is always there. Without a token, what it is sent goes to the log. */
export const SLACK = "slack";
export const MAX_DESTINATIONS = 20;

const routeSchema = z.strictObject({
  cluster: patternSchema.optional().describe("One pattern, or several with commas between them"),
  namespace: patternSchema.optional().describe("Of the root, or of a Flux object that fails on it"),
  cause: causeSchema.optional(),
  state: z.enum(["failed", "waiting"]).optional().describe("waiting: only a wait is known, which can be a slow rollout"),
  after: durationSchema.optional().describe("Matches once the episode has been open this long"),
  metadata: metadataPatternsSchema.optional().describe("Keys of the events' metadata, each with a pattern"),
  minHeld: z.int().min(0).optional().describe("Matches once the incident holds at least this many Kustomizations"),
  holds: holdsSchema.optional().describe("Matches if any object that the incident holds up does"),
  to: z
    .array(z.string().max(40))
    .max(MAX_DESTINATIONS + 1)
    .optional()
    .describe("The destinations to tell; none to tell nobody. By default slack, or with no Slack token the only other one."),
  severity: z.enum(SEVERITIES).optional().describe("For PagerDuty, Alertmanager and ntfy. By default a wait is a warning."),
  channel: channelSchema.optional(),
  mention: mentionSchema.optional(),
  continue: z.boolean().optional().describe("Try the later routes too"),
});

export const notifySettingsSchema = z.strictObject({
  blip: durationSchema
    .prefault("2m")
    .describe("How long an outage of a source, DNS, a webhook or the API server must last before it is posted"),
  remindEvery: durationSchema
    .prefault("4h")
    .describe("Until the first reminder; each later one takes twice as long, until somebody acknowledges. 0s for none"),
  routes: z
    .array(routeSchema)
    .max(200)
    .default([])
    .describe("The first route that matches an incident says who is told, unless it has `continue`"),
});

/** Where a route or a digest sends. What it leaves out is the default. */
export interface Recipients {
  to?: string[];
  channel?: string;
}

export type Route = z.output<typeof routeSchema>;

/** All that the decisions depend on, for one cluster. Durations are in milliseconds. */
export interface NotifySettings extends z.output<typeof notifySettingsSchema>, Place {
  settle: number;
  reopenWithin: number;
  timeZone: string;
}
