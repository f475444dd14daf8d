import { IANAZone } from "luxon";
import * as z from "zod";

export const DAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"] as const;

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
      channel: z.string().max(40).optional().describe("A channel's ID; SLACK_CHANNEL by default"),
      to: z
        .array(z.string().max(40))
        .max(20)
        .optional()
        .describe("The destinations that get it; the default destination if omitted"),
      clusters: z
        .array(
          z.string().regex(/^[a-z0-9*-]{1,63}(, ?[a-z0-9*-]{1,63})*$/, "must be a cluster's name, or a pattern such as prod-*"),
        )
        .min(1)
        .max(20)
        .optional()
        .describe("The clusters that the posted digest covers; all by default"),
    })
    .prefault({}),
});

export type DigestSettings = z.output<typeof digestSettingsSchema>;
