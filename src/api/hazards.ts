import { createRoute, z } from "@hono/zod-openapi";
import { hazardReportSchema } from "../incident/hazard.ts";
import { clusterNameSchema } from "../incident/incident.ts";
import { Problem } from "../incident/problem.ts";
import { clusterFor, hubFor } from "./access.ts";
import { GUARDED } from "./auth.ts";
import { baseUrlOf, json, problems, routes } from "./http.ts";

export const hazards = routes();

hazards.openapi(
  createRoute({
    ...GUARDED,
    method: "get",
    path: "/v1/clusters/{cluster}/hazards",
    operationId: "getHazards",
    summary: "Say what could hold the next deploy up, from the cluster's latest snapshot",
    request: { params: z.object({ cluster: clusterNameSchema }) },
    responses: { 200: json(hazardReportSchema, "As `holdup check --json` prints it"), ...problems(400, 401, 404) },
  }),
  async (c) => {
    const { cluster } = c.req.valid("param");
    const report = await clusterFor(c, cluster).hazards();
    if (report) return c.json(report, 200);
    // An empty list would read as a clean bill.
    const { snapshotsRefused } = await hubFor(c).cluster(cluster, baseUrlOf(c));
    throw new Problem(`Hazards are found in snapshots. ${snapshotsRefused ?? `Cluster ${cluster} has sent no snapshot.`}`, 404);
  },
);
