import { createRoute, z } from "@hono/zod-openapi";
import { ignoreSchema } from "../correlate/settings.ts";
import { silenceSchema } from "../incident/silence.ts";
import { timeSchema } from "../incident/time.ts";
import { hubFor, unnamedActor } from "./access.ts";
import { GUARDED } from "./auth.ts";
import { json, problems, routes } from "./http.ts";
import { actorSchema, idParams, silenceRequestSchema } from "./schemas.ts";

export const silences = routes();

silences.openapi(
  createRoute({
    ...GUARDED,
    method: "get",
    path: "/v1/silences",
    operationId: "listSilences",
    summary: "List the silences that are on",
    responses: { 200: json(z.object({ silences: z.array(silenceSchema) }), "All of them"), ...problems(401) },
  }),
  async (c) => c.json({ silences: await hubFor(c).silences() }, 200),
);

silences.openapi(
  createRoute({
    ...GUARDED,
    method: "post",
    path: "/v1/silences",
    operationId: "addSilence",
    summary: "Silence the incidents whose blockers all match, for a while",
    request: { body: { ...json(silenceRequestSchema, "What to match, for how long, and why"), required: true } },
    responses: { 201: json(silenceSchema, "The silence"), ...problems(400, 401, 403, 409) },
  }),
  async (c) => c.json(await hubFor(c).addSilence(c.req.valid("json")), 201),
);

silences.openapi(
  createRoute({
    ...GUARDED,
    method: "delete",
    path: "/v1/silences/{id}",
    operationId: "endSilence",
    summary: "End a silence. What is still broken is then posted.",
    request: { params: idParams, query: z.strictObject({ by: actorSchema }) },
    responses: { 200: json(silenceSchema, "The silence, ended"), ...problems(400, 401, 403, 404) },
  }),
  async (c) => {
    const { by = unnamedActor(c) } = c.req.valid("query");
    return c.json(await hubFor(c).endSilence(c.req.valid("param").id, by), 200);
  },
);

const ruleUseSchema = z.object({
  rule: ignoreSchema.shape.rules.unwrap().element,
  lastMatchedAt: timeSchema.nullable(),
  unused: z.boolean(),
});

silences.openapi(
  createRoute({
    ...GUARDED,
    method: "get",
    path: "/v1/ignore-rules",
    operationId: "listIgnoreRules",
    summary: "List the policy's ignore rules, and say which have never matched",
    responses: { 200: json(z.object({ rules: z.array(ruleUseSchema) }), "In the policy's order"), ...problems(401) },
  }),
  async (c) => c.json({ rules: await hubFor(c).ignoreRules() }, 200),
);
