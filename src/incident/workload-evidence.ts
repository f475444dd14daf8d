import * as z from "zod";

/** What snapshots show of an incident's root. */
export const workloadEvidence = {
  why: z.string().optional().describe("Why the root is not ready, from snapshots"),
  pod: z
    .object({ name: z.string(), container: z.string().optional(), crashed: z.boolean().optional() })
    .optional()
    .describe("The root's pod that shows why. One that has `crashed` has the log of a previous container."),
};
