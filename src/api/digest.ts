import { createRoute, z } from "@hono/zod-openapi";
import { digestSchema } from "../digest/digest.ts";
import { teamNameSchema } from "../digest/settings.ts";
import { weekSchema } from "../digest/week.ts";
import { hubFor } from "./access.ts";
import { GUARDED } from "./auth.ts";
import { json, problems, routes } from "./http.ts";
import { asTyped, clusterChoiceSchema } from "./schemas.ts";

export const digest = routes();

digest.openapi(
  createRoute({
    ...GUARDED,
    method: "get",
    path: "/v1/digest",
    operationId: "getDigest",
    summary: "Get a week's digest, of all clusters or of some, or a team's",
    request: {
      query: z.strictObject({
        week: asTyped(weekSchema, "toUpperCase").optional().describe("The last complete week by default"),
        cluster: clusterChoiceSchema.optional(),
        team: asTyped(teamNameSchema, "toLowerCase").optional().describe("One of the policy's digest.teams"),
      }),
    },
    responses: { 200: json(digestSchema, "The digest"), ...problems(400, 401, 404, 503) },
  }),
  async (c) => {
    const { week, cluster, team } = c.req.valid("query");
    return c.json(await hubFor(c).digest(week, { cluster, team }), 200);
  },
);
