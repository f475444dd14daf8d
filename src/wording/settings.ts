import * as z from "zod";
import type { Repositories } from "../incident/repository.ts";
import { linksSchema } from "./links.ts";

/** What the policy can say of one cluster, to make its messages' commands and links exact. */
export const clusterWordingSchema = z.strictObject({
  context: z.string().min(1).max(300).optional().describe("The kubectl context that commands for this cluster name"),
  repository: z
    .url({ protocol: /^https?$/, error: "must be the repository's web address, such as https://github.com/acme/fleet" })
    .max(300)
    .optional()
    .describe(
      "The web address of the cluster's Git repository, for links to the commits of sources that `repositories` does not name",
    ),
  links: linksSchema.optional(),
});

export type Place = z.output<typeof clusterWordingSchema> & { repositories?: Repositories };
