import { createRoute, z } from "@hono/zod-openapi";
import type { Context } from "hono";
import type { CommitPage } from "../correlate/commits/reader.ts";
import type { Paging } from "../history/history.ts";
import { clusterDoubtSchema, commitSchema, shaSchema } from "../incident/commit.ts";
import { clusterNameSchema } from "../incident/incident.ts";
import { patternSchema } from "../incident/match.ts";
import { Problem } from "../incident/problem.ts";
import { listed } from "../incident/words.ts";
import { DOUBTS, UNSEEN } from "../wording/commit.ts";
import { clusterFor, hubFor } from "./access.ts";
import { GUARDED } from "./auth.ts";
import { json, problems, routes } from "./http.ts";
import { nextCursorOf, nextCursorSchema, pagingFields, pagingOf } from "./paging.ts";

const MAX_NAMED_CLUSTERS = 30;

const onlySchema = z
  .string()
  .transform((text) => text.split(",").map((name) => name.trim()))
  .pipe(z.array(patternSchema).max(50))
  .describe("Count only these Kustomizations: names or namespace/names, with commas between and * for any text");

/** A page of a cluster's commits. A cluster that is unknown, or hidden, is an error that names the known ones. */
export async function commitsOf(c: Context, cluster: string, paging: Paging): Promise<CommitPage> {
  const page = await clusterFor(c, cluster).commits(paging);
  if (page) return page;
  const names = await hubFor(c).clusterNames();
  const known = names.length > 0 ? `The known ones: ${listed(names, MAX_NAMED_CLUSTERS)}.` : "No cluster has spoken yet.";
  throw new Problem(`There is no cluster ${cluster}. ${known}`, 404);
}

export const commits = routes();

commits.openapi(
  createRoute({
    ...GUARDED,
    method: "get",
    path: "/v1/clusters/{cluster}/commits",
    operationId: "listCommits",
    summary: "List a cluster's commits, newest first, and how far each has come",
    request: { params: z.object({ cluster: clusterNameSchema }), query: z.strictObject(pagingFields(50, 100)) },
    responses: {
      200: json(
        z.object({ commits: z.array(commitSchema), nextCursor: nextCursorSchema, doubt: clusterDoubtSchema.optional() }),
        "A page",
      ),
      ...problems(400, 401, 404),
    },
  }),
  async (c) => {
    const page = await commitsOf(c, c.req.valid("param").cluster, pagingOf(c.req.valid("query")));
    return c.json({ commits: page.items, nextCursor: nextCursorOf(page), doubt: page.doubt }, 200);
  },
);

commits.openapi(
  createRoute({
    ...GUARDED,
    method: "get",
    path: "/v1/clusters/{cluster}/commits/{sha}",
    operationId: "getCommit",
    summary: "Say whether a commit is live, and if not, what holds it",
    request: {
      params: z.object({ cluster: clusterNameSchema, sha: shaSchema }),
      query: z.strictObject({ only: onlySchema.optional() }),
    },
    responses: { 200: json(commitSchema, "The commit"), ...problems(400, 401, 404) },
  }),
  async (c) => {
    const { cluster, sha } = c.req.valid("param");
    const commit = await clusterFor(c, cluster).commit(sha, c.req.valid("query").only);
    if (commit) return c.json(commit, 200);
    const { doubt } = await commitsOf(c, cluster, { limit: 1 });
    const why = doubt ? DOUBTS[doubt] : UNSEEN;
    throw new Problem(`Cluster ${cluster} has no commit ${sha}. ${why}`, 404);
  },
);
