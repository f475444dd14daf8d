import { createRoute, z } from "@hono/zod-openapi";
import { LINK_LASTS_MS, signedPath } from "../hub/links.ts";
import { incidentSchema } from "../incident/incident.ts";
import { entrySchema } from "../incident/timeline.ts";
import { hubFor, tokenOf } from "./access.ts";
import { GUARDED } from "./auth.ts";
import { baseUrlOf, json, problems, routes } from "./http.ts";
import { nextCursorOf, nextCursorSchema, pagingFields, pagingOf } from "./paging.ts";
import { filterSchema, idParams } from "./schemas.ts";

export const incidents = routes();

incidents.openapi(
  createRoute({
    ...GUARDED,
    method: "get",
    path: "/v1/incidents",
    operationId: "listIncidents",
    summary: "List incidents, newest first",
    request: { query: filterSchema.extend(pagingFields(50, 100)).strict() },
    responses: {
      200: json(z.object({ incidents: z.array(incidentSchema), nextCursor: nextCursorSchema }), "A page"),
      ...problems(400, 401, 503),
    },
  }),
  async (c) => {
    const { limit, cursor, ...filter } = c.req.valid("query");
    const page = await hubFor(c).list(filter, pagingOf({ limit, cursor }));
    return c.json({ incidents: page.items, nextCursor: nextCursorOf(page) }, 200);
  },
);

incidents.openapi(
  createRoute({
    ...GUARDED,
    method: "get",
    path: "/v1/incidents/{id}",
    operationId: "getIncident",
    summary: "Get one incident. A merged one names its survivor in mergedInto, and in a Link header.",
    request: { params: idParams },
    responses: { 200: json(incidentSchema, "The incident"), ...problems(401, 404, 503) },
  }),
  async (c) => {
    const incident = await hubFor(c).incident(c.req.valid("param").id);
    if (incident.mergedInto) c.header("link", `</v1/incidents/${incident.mergedInto}>; rel="successor-version"`);
    return c.json(incident, 200);
  },
);

incidents.openapi(
  createRoute({
    ...GUARDED,
    method: "get",
    path: "/v1/incidents/{id}/timeline",
    operationId: "getTimeline",
    summary: "Get an incident's timeline, oldest first",
    request: { params: idParams, query: z.strictObject(pagingFields(200, 1000)) },
    responses: {
      200: json(z.object({ entries: z.array(entrySchema), nextCursor: nextCursorSchema }), "A page"),
      ...problems(400, 401, 404, 503),
    },
  }),
  async (c) => {
    const page = await hubFor(c).timeline(c.req.valid("param").id, pagingOf(c.req.valid("query")));
    return c.json({ entries: page.items, nextCursor: nextCursorOf(page) }, 200);
  },
);

incidents.openapi(
  createRoute({
    ...GUARDED,
    method: "get",
    path: "/v1/incidents/{id}/link",
    operationId: "getIncidentLink",
    summary: "Get a link that opens this one incident's page for a week, or until this token is changed",
    request: { params: idParams },
    responses: { 200: json(z.object({ link: z.string() }), "The link"), ...problems(401, 404) },
  }),
  async (c) => {
    const { id } = await hubFor(c).incident(c.req.valid("param").id);
    return c.json({ link: baseUrlOf(c) + signedPath(tokenOf(c).secret, id, Date.now() + LINK_LASTS_MS) }, 200);
  },
);
