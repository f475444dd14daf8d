// The answers that several hosts give in the same shape.

import * as z from "zod";
import type { GitCommit } from "./host.ts";

/** For a write whose answer is not needed. A proxy's page is still not taken for it. */
export const anyObject = z.object({});

export const idSchema = z.object({ id: z.number() }).transform(({ id }) => id);
export const commentsSchema = z.array(z.object({ id: z.number(), body: z.string() }));

const shaSchema = z.object({ sha: z.string() });

/** GitHub's comparison of two commits, which Gitea has copied. */
export const comparisonSchema = z
  .object({ commits: z.array(shaSchema.extend({ parents: z.array(shaSchema) })) })
  .transform(({ commits }): GitCommit[] =>
    commits.map(({ sha, parents }) => ({ sha, parents: parents.map((each) => each.sha) })),
  );
