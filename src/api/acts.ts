import { createRoute, z } from "@hono/zod-openapi";
import { incidentSchema } from "../incident/incident.ts";
import { hubFor, unnamedActor } from "./access.ts";
import { GUARDED } from "./auth.ts";
import { json, problems, routes } from "./http.ts";
import { actorSchema, idParams, reasonSchema } from "./schemas.ts";

const actSchema = z.strictObject({ by: actorSchema, reason: reasonSchema.optional() });

export const acts = routes();

for (const [verb, summary] of [
  ["acknowledge", "Acknowledge an open incident, which ends its reminders"],
  ["resolve", "Resolve an open incident whose end Holdup cannot see"],
  ["reopen", "Undo a resolve"],
] as const) {
  acts.openapi(
    createRoute({
      ...GUARDED,
      method: "post",
      path: `/v1/incidents/{id}/${verb}`,
      operationId: `${verb}Incident`,
      summary,
      request: { params: idParams, body: json(actSchema, "Who does it, and why") },
      responses: { 200: json(incidentSchema, "The incident"), ...problems(400, 401, 403, 404, 409) },
    }),
    async (c) => {
      const { by = unnamedActor(c), reason } = c.req.valid("json");
      const { id } = c.req.valid("param");
      return c.json(await (verb === "resolve" ? hubFor(c).resolve(id, by, reason) : hubFor(c)[verb](id, by)), 200);
    },
  );
}
