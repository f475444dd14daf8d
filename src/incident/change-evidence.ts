import * as z from "zod";
import { refSchema } from "./ref.ts";

const commitSchema = z.object({
  revision: z.string().describe("For an OCI artifact, the Git commit that it was built from"),
  subject: z.string().optional(),
  source: refSchema.optional().describe("The source that fetched it"),
  range: z
    .object({ count: z.number(), from: z.string().describe("The first of them") })
    .optional()
    .describe("Set where several commits arrived since the last good one. `revision` is the latest of them, and none is blamed."),
  after: z.string().optional().describe("The last revision without the change"),
  via: refSchema.optional().describe("The source, ConfigMap or Secret through which the change reached the release"),
});

/** What is known of the change that brought a fault, and of the changes behind it. */
export const changeEvidence = {
  commit: commitSchema.optional().describe("The commit that changed what fails"),
  chart: z.object({ from: z.string(), to: z.string() }).optional().describe("The versions of the chart whose upgrade failed"),
  revert: z.string().optional().describe("The SHA to revert, where one Git commit brought the fault and that is safe"),
  laterCommits: z.number().optional().describe("Later commits that have not reached those who are held"),
};
