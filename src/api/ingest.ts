import { createRoute, type RouteConfig, z } from "@hono/zod-openapi";
import type { Context } from "hono";
import { deliver, type Envelope } from "../cluster/delivery.ts";
import { eventSchema, MAX_EVENT_BYTES } from "../flux/event.ts";
import { MAX_SNAPSHOT_BYTES, snapshotSchema } from "../flux/snapshot.ts";
import { clusterNameSchema } from "../incident/incident.ts";
import { checked, Problem } from "../incident/problem.ts";
import { limitBody } from "./body-limit.ts";
import { type AppEnv, json, problems, routes } from "./http.ts";
import { countRefusals } from "./refusals.ts";

const WRONG_SIGNATURE =
  "The X-Signature header is not the signature of this body under this cluster's key. A namespace's key signs only events about that namespace.";

export const ingest = routes();

/** These routes are declared like the others, but read their own body: the signature comes before the schema. */
function accept(input: Envelope["input"], summary: string, schema: z.ZodType, maxBytes: number): void {
  const route = createRoute({
    method: "post",
    path: `/v1/clusters/{cluster}/${input}`,
    operationId: input === "events" ? "sendEvent" : "sendSnapshot",
    summary,
    security: [{ signature: [] }],
    request: { params: z.object({ cluster: clusterNameSchema }), body: { ...json(schema, summary), required: true } },
    responses: { 202: { description: "Stored" }, ...problems(400, 401, 413, 503), ...(input === "snapshots" && problems(409)) },
  } satisfies RouteConfig);
  ingest.openAPIRegistry.registerPath(route);
  ingest.post(
    route.getRoutingPath(),
    countRefusals(input),
    limitBody(maxBytes, input === "events" ? "an event" : "a snapshot"),
    async (c: Context<AppEnv>) => {
      const cluster = checked(clusterNameSchema, c.req.param("cluster"), "The cluster's name");
      const signature = c.req.header("x-signature");
      if (!signature) throw new Problem("The X-Signature header is missing. Flux's Provider must be of type generic-hmac.", 401);
      const unsigned = await deliver(c.env, { cluster, input, signature }, c.req.raw);
      if (!unsigned) return c.body(null, 202);
      c.set("refusedNamespace", unsigned.namespace);
      throw new Problem(WRONG_SIGNATURE, 401);
    },
  );
}

accept("events", "Take one event from Flux's notification-controller", eventSchema, MAX_EVENT_BYTES);
accept("snapshots", "Take one snapshot of a cluster", snapshotSchema, MAX_SNAPSHOT_BYTES);
