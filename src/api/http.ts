import { OpenAPIHono, type RouteConfig, z } from "@hono/zod-openapi";
import type { Context } from "hono";

import { HTTPException } from "hono/http-exception";
import type { Env } from "../durable/env.ts";
import { errorText, log } from "../durable/log.ts";
import { explainIssues, Problem } from "../incident/problem.ts";
import { configOf } from "../worker-config.ts";

export type AppEnv = { Bindings: Env };

const PROBLEM_JSON = "application/problem+json";

const TITLES: Record<number, string> = {
  400: "Bad Request",
  401: "Unauthorized",
  403: "Forbidden",
  404: "Not Found",
  409: "Conflict",
  413: "Content Too Large",
  415: "Unsupported Media Type",
  503: "Service Unavailable",
};

const problemSchema = z
  .object({ type: z.string(), title: z.string(), status: z.number(), detail: z.string() })
  .meta({ id: "Problem" });

export function titleOf({ status }: Problem): string {
  return TITLES[status] ?? "Internal Server Error";
}

/** Any other error may hold a secret, so it goes only to the log. Its 5xx makes Flux try again. */
export function asProblem(error: Error): Problem {
  if (error instanceof Problem) return error;
  if (error instanceof HTTPException) return new Problem(error.message || "The request is refused", error.status);
  log("request-failed", { error: errorText(error) });
  return new Problem("Holdup could not finish the request. Its log says why.", 500);
}

export function problemResponse(problem: Problem): Response {
  const { status, message: detail } = problem;
  const headers = {
    "content-type": PROBLEM_JSON,
    ...(status === 401 && { "www-authenticate": "Bearer" }),
  };
  return new Response(JSON.stringify({ type: "about:blank", title: titleOf(problem), status, detail }), { status, headers });
}

/** A group of routes, whose bad input is answered with the name of the field. */
export function routes(): OpenAPIHono<AppEnv> {
  return new OpenAPIHono<AppEnv>({
    defaultHook: (result) => {
      if (!result.success) throw new Problem(explainIssues(result.error));
    },
  });
}

export function json<T extends z.ZodType>(
  schema: T,
  description: string,
): { description: string; content: { "application/json": { schema: T } } } {
  return { description, content: { "application/json": { schema } } };
}

export function problems(...statuses: number[]): RouteConfig["responses"] {
  return Object.fromEntries(
    statuses.map((status) => [
      status,
      { description: TITLES[status] ?? "", content: { [PROBLEM_JSON]: { schema: problemSchema } } },
    ]),
  );
}

/** Where people reach the service: HOLDUP_PUBLIC_URL, or else where this request did. */
export function baseUrlOf<E extends AppEnv>(c: Context<E>): string {
  return configOf(c.env).publicUrl ?? new URL(c.req.url).origin;
}
