import * as z from "zod";

const servingSchema = z.object({
  ready: z.number(),
  wanted: z.number(),
  old: z.boolean().describe("All the pods that are ready are from before the rollout"),
});

export type Serving = z.infer<typeof servingSchema>;

/** What snapshots show of an incident's root. */
export const workloadEvidence = {
  why: z.string().optional().describe("Why the root is not ready, from snapshots"),
  log: z.array(z.string()).optional().describe("With `--logs`: the few lines around the one that `why` quotes, redacted"),
  pod: z
    .object({ name: z.string(), container: z.string().optional(), ran: z.boolean().optional(), crashed: z.boolean().optional() })
    .optional()
    .describe("The root's pod that shows why. One that `ran` has a log, and one that has `crashed` a previous log."),
  serving: servingSchema.optional().describe("The root's pods, while the incident is open and the root is not ready"),
  images: z
    .array(z.object({ name: z.string(), from: z.string(), to: z.string() }))
    .optional()
    .describe("The root's images that changed as the failure began"),
};
