import { IANAZone } from "luxon";
import * as z from "zod";
import { holdsSchema } from "../incident/holds.ts";

export const DAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"] as const;

const MAX_TEAMS = 50;

export const teamNameSchema = z.string().regex(/^[a-z0-9-]{1,63}$/, "must be 1 to 63 lower-case letters, digits or hyphens");

const recipients = {
  channel: z.string().max(40).optional().describe("A channel's ID; SLACK_CHANNEL by default"),
  to: z.array(z.string().max(40)).max(20).optional().describe("The destinations that get it; the default destination if omitted"),
};

const teamSchema = z.strictObject({
  holds: holdsSchema
    .refine(
      ({ namespace, name, metadata = {} }) => namespace || name || Object.keys(metadata).length > 0,
      "must give a namespace, a name or metadata",
    )
    .describe("The team's objects, as in a route"),
  ...recipients,
});

export const digestSettingsSchema = z.strictObject({
  timeZone: z
    .string()
    .refine((zone) => zone === "UTC" || IANAZone.isValidZone(zone), "must be an IANA time zone, such as Europe/Berlin")
    .default("UTC")
    .describe("Where weeks begin, the digest's hour falls and times are told"),
  digest: z
    .strictObject({
      enabled: z.boolean().default(true),
      day: z.enum(DAYS).default("monday"),
      hour: z.int().min(0).max(23).default(9),
      ...recipients,
      clusters: z
        .array(
          z.string().regex(/^[a-z0-9*-]{1,63}(, ?[a-z0-9*-]{1,63})*$/, "must be a cluster's name, or a pattern such as prod-*"),
        )
        .min(1)
        .max(20)
        .optional()
        .describe("The clusters that the posted digest covers; all by default"),
      teams: z
        .record(teamNameSchema, teamSchema)
        .refine((teams) => Object.keys(teams).length <= MAX_TEAMS, `can be at most ${MAX_TEAMS}`)
        .optional()
        .describe("The teams that get a digest of their own, by name"),
    })
    .prefault({}),
});

export type DigestSettings = z.output<typeof digestSettingsSchema>;
