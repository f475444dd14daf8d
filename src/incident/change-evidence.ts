import * as z from "zod";

const commitSchema = z.object({
  revision: z.string().describe("For an OCI artifact, the Git commit that it was built from"),
  subject: z.string().optional(),
  range: z
    .object({ count: z.number(), from: z.string().describe("The first of them") })
    .optional()
    .describe("Set where several commits arrived since the last good one. `revision` is the latest of them."),
});

/** What is known of the change that brought a fault, and of the changes behind it. */
export const changeEvidence = {
  commit: commitSchema.optional().describe("The commit that changed what fails"),
  laterCommits: z.number().optional().describe("Later commits that have not reached those who are held"),
};
