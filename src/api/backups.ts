import { createRoute, z } from "@hono/zod-openapi";
import { clusterOf } from "../cluster/cluster.ts";
import { commitDaySchema } from "../hub/commit-days.ts";
import { checkUnlimited, hubFor } from "./access.ts";
import { GUARDED, requireToken } from "./auth.ts";
import { limitBody } from "./body-limit.ts";
import { json, problems, routes } from "./http.ts";
import { nextCursorOf, nextCursorSchema, pagingFields, pagingOf } from "./paging.ts";
import { EXPIRED_HEADER, importSchema, MAX_IMPORT_BYTES } from "./schemas.ts";

export const backups = routes();

backups.openapi(
  createRoute({
    ...GUARDED,
    method: "get",
    path: "/v1/commit-days",
    operationId: "listCommitDays",
    summary: "List how each cluster's commits fared on each day, oldest first. The digest's figures come from these.",
    request: { query: z.strictObject(pagingFields(100, 100)) },
    responses: {
      200: json(z.object({ commitDays: z.array(commitDaySchema), nextCursor: nextCursorSchema }), "A page"),
      ...problems(400, 401),
    },
  }),
  async (c) => {
    const page = await hubFor(c).commitDays(pagingOf(c.req.valid("query")));
    return c.json({ commitDays: page.items, nextCursor: nextCursorOf(page) }, 200);
  },
);

backups.openapi(
  createRoute({
    ...GUARDED,
    middleware: [requireToken, limitBody(MAX_IMPORT_BYTES, "an import")],
    method: "post",
    path: "/v1/import",
    operationId: "importBackup",
    summary: "Take lines of an export. Whatever is there in the same version, or a later one, stays.",
    request: { body: { ...json(importSchema, "Incidents as `changes`, or any other line as it is"), required: true } },
    responses: {
      204: {
        description: "Stored",
        headers: z.object({
          [EXPIRED_HEADER]: z
            .string()
            .optional()
            .describe("The ids of the incidents that are past their retention, with commas between them"),
        }),
      },
      ...problems(400, 401, 403, 409, 413, 503),
    },
  }),
  async (c) => {
    checkUnlimited(c);
    const { commits, ...rest } = c.req.valid("json");
    if (commits) await clusterOf(c.env, commits.cluster).importCommits(commits.cluster, commits.items);
    const expired = await hubFor(c).import(rest);
    if (expired.length > 0) c.header(EXPIRED_HEADER, expired.join());
    return c.body(null, 204);
  },
);
