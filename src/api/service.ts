import { createRoute, z } from "@hono/zod-openapi";
import { clusterReportSchema } from "../hub/cluster-checks.ts";
import { checkSchema } from "../incident/check.ts";
import { clusterNameSchema } from "../incident/incident.ts";
import { VERSION } from "../incident/version.ts";
import { hubFor, unnamedActor } from "./access.ts";
import { GUARDED } from "./auth.ts";
import { checksOf, resetHub } from "./checks.ts";
import { baseUrlOf, json, problems, routes } from "./http.ts";
import { nextCursorOf, nextCursorSchema, pagingFields, pagingOf } from "./paging.ts";
import { unreportedRefusals } from "./refusals.ts";
import { actorSchema } from "./schemas.ts";

/** Each cluster of a page is one call to its object. */
export const CLUSTERS_PER_PAGE = 40;

export const service = routes();

service.openapi(
  createRoute({
    method: "get",
    path: "/healthz",
    operationId: "getHealth",
    summary: "Say that the Worker runs",
    responses: { 200: json(z.object({ ok: z.boolean() }), "It does") },
  }),
  (c) => c.json({ ok: true }, 200),
);

service.openapi(
  createRoute({
    ...GUARDED,
    method: "get",
    path: "/v1/clusters",
    operationId: "listClusters",
    summary: "Say what each cluster sends, and what is missing",
    request: { query: z.strictObject(pagingFields(CLUSTERS_PER_PAGE, CLUSTERS_PER_PAGE)) },
    responses: {
      200: json(z.object({ clusters: z.array(clusterReportSchema), nextCursor: nextCursorSchema }), "A page"),
      ...problems(400, 401),
    },
  }),
  async (c) => {
    const page = await hubFor(c).clusters(pagingOf(c.req.valid("query")), baseUrlOf(c));
    return c.json({ clusters: page.items, nextCursor: nextCursorOf(page) }, 200);
  },
);

service.openapi(
  createRoute({
    ...GUARDED,
    method: "delete",
    path: "/v1/clusters/{cluster}",
    operationId: "forgetCluster",
    summary: "Forget a cluster that was taken down. Its open incidents are closed, and its history stays.",
    request: {
      params: z.object({ cluster: clusterNameSchema }),
      query: z.strictObject({ by: actorSchema }),
    },
    responses: {
      200: json(z.object({ closed: z.number() }), "How many incidents were closed"),
      ...problems(400, 401, 403, 404, 503),
    },
  }),
  async (c) => {
    const { by = unnamedActor(c) } = c.req.valid("query");
    return c.json({ closed: await hubFor(c).forget(c.req.valid("param").cluster, by) }, 200);
  },
);

service.openapi(
  createRoute({
    ...GUARDED,
    method: "get",
    path: "/v1/checks",
    operationId: "getChecks",
    summary: "Try the store and the destinations, and name the cure for what fails",
    responses: {
      200: json(z.object({ version: z.string(), checks: z.array(checkSchema) }), "Holdup's version, and what was found"),
      ...problems(401),
    },
  }),
  async (c) => c.json({ version: VERSION, checks: await checksOf(c) }, 200),
);

service.openapi(
  createRoute({
    ...GUARDED,
    method: "post",
    path: "/v1/reset-hub",
    operationId: "resetHub",
    summary: "Start the Hub's store afresh, if it is damaged. The clusters then send what is open again.",
    responses: {
      200: json(
        z.object({ keptOld: z.boolean().describe("The damaged files were moved to the top of the data folder") }),
        "Done",
      ),
      ...problems(401, 403, 409),
    },
  }),
  async (c) => c.json(await resetHub(c), 200),
);

service.openapi(
  createRoute({
    ...GUARDED,
    method: "get",
    path: "/metrics",
    operationId: "getMetrics",
    summary: "Get metrics for Prometheus",
    responses: {
      200: { description: "Prometheus's text format", content: { "text/plain": { schema: z.string() } } },
      ...problems(401),
    },
  }),
  async (c) => {
    const text = await hubFor(c).metrics(unreportedRefusals());
    return c.text(text, 200, { "content-type": "text/plain; version=0.0.4; charset=utf-8" });
  },
);
