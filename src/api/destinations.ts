import { createRoute, type RouteConfig, z } from "@hono/zod-openapi";
import { webhookSchema } from "../destinations/webhook.ts";
import { checkSchema } from "../incident/check.ts";
import { hubFor } from "./access.ts";
import { GUARDED } from "./auth.ts";
import { json, problems, routes } from "./http.ts";

export const destinations = routes();

destinations.openapi(
  createRoute({
    ...GUARDED,
    method: "post",
    path: "/v1/test-messages",
    operationId: "sendTestMessages",
    summary: "Send a marked test through each destination",
    responses: { 200: json(z.object({ checks: z.array(checkSchema) }), "What came of each"), ...problems(401, 403) },
  }),
  async (c) => c.json({ checks: await hubFor(c).sendTests() }, 200),
);

export const OUTGOING_WEBHOOK: RouteConfig = {
  method: "post",
  path: "incident",
  operationId: "receiveWebhookEvent",
  summary: "What a destination of type webhook is sent, signed as Standard Webhooks says",
  request: {
    headers: z.object({
      "webhook-id": z.string().describe("The same for each try of one event. Drop a request whose id you have taken."),
      "webhook-timestamp": z.string().describe("When this try was made, in seconds since 1970"),
      "webhook-signature": z.string().describe("v1, and the base64 of the HMAC-SHA256 of ID.TIMESTAMP.BODY"),
    }),
    body: { required: true, content: { "application/json": { schema: webhookSchema } } },
  },
  responses: {
    200: { description: "Any 2xx takes it. After another answer, or nothing in 15 s, it is tried again." },
    410: { description: "Nothing more is sent, until the address or the key is changed, or a test message is taken" },
  },
};
