import { createRoute, z } from "@hono/zod-openapi";
import type { Context } from "hono";
import type { CommitPage } from "../correlate/commits/reader.ts";
import type { Paging } from "../history/history.ts";
import { type ClusterCommit, clusterCommitSchema, clusterDoubtSchema, commitSchema, shaSchema } from "../incident/commit.ts";
import { clusterNameSchema } from "../incident/incident.ts";
import { patternSchema } from "../incident/match.ts";
import { Problem } from "../incident/problem.ts";
import { whyUnseen } from "../wording/commit.ts";
import { clusterFor, hubFor } from "./access.ts";
import { GUARDED } from "./auth.ts";
import { askFleet, clustersFitting, knownOnes } from "./fleet.ts";
import { json, problems, routes } from "./http.ts";
import { nextCursorOf, nextCursorSchema, pagingFields, pagingOf } from "./paging.ts";

const onlySchema = z
  .string()
  .transform((text) => text.split(",").map((name) => name.trim()))
  .pipe(z.array(patternSchema).max(50))
  .describe("Count only these Kustomizations: names or namespace/names, with commas between and * for any text");

const narrowingFields = {
  only: onlySchema.optional(),
  changed: z
    .stringbool()
    .optional()
    .describe("Leave out the Kustomizations that another fault holds, once it has changed something"),
};

/** One commit in each of the caller's clusters that fit some patterns. */
export async function fleetOf(
  c: Context,
  sha: string,
  query: { cluster?: string; only?: string[]; changed?: boolean },
): Promise<ClusterCommit[]> {
  const names = clustersFitting(await hubFor(c).clusterNames(), query.cluster);
  return askFleet(names, (name) => clusterFor(c, name), sha, query);
}

/** A page of a cluster's commits. A cluster that is unknown, or hidden, is an error that names the known ones. */
export async function commitsOf(c: Context, cluster: string, paging: Paging): Promise<CommitPage> {
  const page = await clusterFor(c, cluster).commits(paging);
  if (page) return page;
  throw new Problem(`There is no cluster ${cluster}. ${knownOnes(await hubFor(c).clusterNames())}`, 404);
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
      query: z.strictObject(narrowingFields),
    },
    responses: { 200: json(commitSchema, "The commit"), ...problems(400, 401, 404) },
  }),
  async (c) => {
    const { cluster, sha } = c.req.valid("param");
    const { only, changed } = c.req.valid("query");
    const commit = await clusterFor(c, cluster).commit(sha, only, changed);
    if (commit) return c.json(commit, 200);
    throw new Problem(`Holdup has not seen ${sha} in ${cluster}. ${whyUnseen(await commitsOf(c, cluster, { limit: 1 }))}`, 404);
  },
);

commits.openapi(
  createRoute({
    ...GUARDED,
    method: "get",
    path: "/v1/commits/{sha}",
    operationId: "getFleetCommit",
    summary: "Say how far one commit has come in each cluster, those furthest behind first",
    request: {
      params: z.object({ sha: shaSchema }),
      query: z.strictObject({
        cluster: z.string().min(1).max(2000).optional().describe("Names or patterns, with commas between"),
        ...narrowingFields,
      }),
    },
    responses: { 200: json(z.object({ clusters: z.array(clusterCommitSchema) }), "Each cluster"), ...problems(400, 401, 404) },
  }),
  async (c) => c.json({ clusters: await fleetOf(c, c.req.valid("param").sha, c.req.valid("query")) }, 200),
);
