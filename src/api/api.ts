import { Problem } from "../incident/problem.ts";
import { VERSION } from "../incident/version.ts";
import { acts } from "./acts.ts";
import { backups } from "./backups.ts";
import { limitBody } from "./body-limit.ts";
import { commits } from "./commits.ts";
import { destinations, OUTGOING_WEBHOOK } from "./destinations.ts";
import { digest } from "./digest.ts";
import { hazards } from "./hazards.ts";
import { asProblem, problemResponse, routes } from "./http.ts";
import { incidents } from "./incidents.ts";
import { ingest } from "./ingest.ts";
import { service } from "./service.ts";
import { silences } from "./silences.ts";
import { slack } from "./slack.ts";

const MAX_REQUEST_BYTES = 16 * 1024;

export const api = routes();

api.on("POST", ["/v1/silences", "/v1/incidents/*"], limitBody(MAX_REQUEST_BYTES, "this request"));
// A parameter that is left empty, as in `?cluster=&status=open`, is one that is not given.
api.get("/v1/*", (c, next) => {
  const url = new URL(c.req.url);
  url.search = String(new URLSearchParams([...url.searchParams].filter(([, value]) => value !== "")));
  c.req.raw = new Request(url, c.req.raw);
  return next();
});
for (const group of [ingest, hazards, commits, incidents, acts, backups, digest, silences, service, destinations, slack])
  api.route("/", group);

const header = (name: string, description: string) => ({ type: "apiKey", in: "header", name, description }) as const;
api.openAPIRegistry.registerComponent("securitySchemes", "token", {
  type: "http",
  scheme: "bearer",
  description: "HOLDUP_API_TOKEN, or a named token, which gets 403 for what it may not do and 404 for what it may not see",
});
api.openAPIRegistry.registerComponent("securitySchemes", "signature", header("X-Signature", "sha256=<hex HMAC of the body>"));
api.openAPIRegistry.registerComponent("securitySchemes", "slack", header("X-Slack-Signature", "Slack's request signature"));
api.openAPIRegistry.registerWebhook(OUTGOING_WEBHOOK);
api.openAPIRegistry.registerPath({
  method: "get",
  path: "/openapi.json",
  operationId: "getOpenApi",
  summary: "Get this document",
  responses: { 200: { description: "OpenAPI 3.1" } },
});
// Building it takes longer than a request may on Cloudflare's free plan, and the Worker's start has a limit of its own.
const document = JSON.stringify(
  api.getOpenAPI31Document({
    openapi: "3.1.0",
    info: { title: "Holdup", version: VERSION, description: "What is holding your Flux deploys up" },
  }),
);
api.get("/openapi.json", (c) => c.body(document, 200, { "content-type": "application/json" }));

api.all("/v1/*", (c) => problemResponse(new Problem(`There is no route ${c.req.method} ${c.req.path.slice(0, 200)}`, 404)));
api.onError((error) => problemResponse(asProblem(error)));
