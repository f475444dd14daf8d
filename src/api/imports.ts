import { createRoute, z } from "@hono/zod-openapi";
import { hubFor } from "./access.ts";
import { GUARDED, requireToken } from "./auth.ts";
import { limitBody } from "./body-limit.ts";
import { json, problems, routes } from "./http.ts";
import { changeSchema, EXPIRED_HEADER, MAX_IMPORT_BYTES } from "./schemas.ts";

export const imports = routes();

imports.openapi(
  createRoute({
    ...GUARDED,
    middleware: [requireToken, limitBody(MAX_IMPORT_BYTES, "an import")],
    method: "post",
    path: "/v1/import",
    operationId: "importBackup",
    summary: "Put exported incidents into history. One that is there in the same version, or a later one, stays.",
    request: { body: { ...json(z.object({ changes: z.array(changeSchema).max(100) }), "Lines of an export"), required: true } },
    responses: {
      204: {
        description: "Stored",
        headers: z.object({
          [EXPIRED_HEADER]: z
            .string()
            .optional()
            .describe("The ids of those that are past their retention, with commas between them"),
        }),
      },
      ...problems(400, 401, 403, 413, 503),
    },
  }),
  async (c) => {
    const expired = await hubFor(c).import(c.req.valid("json").changes);
    if (expired.length > 0) c.header(EXPIRED_HEADER, expired.join());
    return c.body(null, 204);
  },
);
