// Which Git repository a source's commits come from.

import * as z from "zod";
import { hashOf } from "./commit.ts";
import { fits, fitsCluster, patternSchema } from "./match.ts";
import { type Ref, refKey, refPath } from "./ref.ts";

const MAX_REPOSITORIES = 50;
const NAME_HELP = "a name is 1 to 40 lower-case letters, digits or hyphens";
const URL_HELP = "must be the repository's web address, such as https://github.com/acme/fleet";

/** Without credentials, `.git` or a last slash. */
export function webAddressOf(url: string): string {
  const { origin, pathname } = new URL(url);
  return origin + pathname.replace(/(\.git)?\/?$/, "");
}

const repositorySchema = z.strictObject({
  type: z
    .enum(["github", "gitlab", "gitea"], "must be github, gitlab or gitea, which is also for Forgejo")
    .optional()
    .describe("The host that is told of commits; Forgejo is gitea. Without it, commits are only linked."),
  url: z
    .url({ protocol: /^https?$/, error: URL_HELP, abort: true })
    .max(300)
    .refine((url) => /\/[^/]+\/[^/]+/.test(new URL(url).pathname), URL_HELP)
    .transform(webAddressOf)
    .describe("The repository's web address"),
  api: z
    .url({ protocol: /^https?$/, error: "must be an http or https URL" })
    .max(300)
    .transform(webAddressOf)
    .optional()
    .describe("The address of the host's API, where it does not follow from `url`"),
  sources: z
    .array(
      patternSchema.regex(
        /^([A-Z][A-Za-z]+\/)?[a-z0-9*-]+\/[a-z0-9*.-]+$/,
        "must be a source's namespace/name or Kind/namespace/name, such as flux-system/flux-system",
      ),
    )
    .min(1, "must name a source")
    .max(500)
    .default(["flux-system/flux-system"])
    .describe("The Flux sources that follow it, or whose artifacts are built from it; * stands for any text"),
  clusters: z
    .array(patternSchema)
    .min(1, "must name a cluster. Leave it out for all of them.")
    .max(500)
    .optional()
    .describe("The clusters in which those sources follow it; * stands for any text. All of them by default."),
});

export const repositorySettingsSchema = z.strictObject({
  repositories: z
    .record(z.string().regex(/^[a-z0-9-]{1,40}$/), repositorySchema, {
      error: ({ code }) => (code === "invalid_key" ? NAME_HELP : undefined),
    })
    .refine((all) => Object.keys(all).length <= MAX_REPOSITORIES, `can be at most ${MAX_REPOSITORIES}`)
    .default({})
    .describe("Git repositories, by name. A source belongs to the first that names it. Their tokens are variables."),
});

export type Repository = z.output<typeof repositorySchema> & { name: string };
export type Repositories = z.output<typeof repositorySettingsSchema>["repositories"];

export function repositoryOf(repositories: Repositories = {}, cluster: string, source: Ref | undefined): Repository | undefined {
  if (!source) return undefined;
  const found = Object.entries(repositories).find(
    ([, { sources, clusters }]) =>
      fitsCluster(clusters?.join(), cluster) &&
      sources.some((pattern) => fits(pattern, /^[A-Z]/.test(pattern) ? refKey(source) : refPath(source))),
  );
  return found && { ...found[1], name: found[0] };
}

/** The whole hash of a Git commit. An artifact's digest is none, though Git can have hashes of that length too. */
export function gitShaOf(revision: string | undefined, source: Ref | undefined): string | undefined {
  const hash = hashOf(revision);
  return hash?.length === 40 || (hash?.length === 64 && source?.kind === "GitRepository") ? hash : undefined;
}
