import type { Context } from "hono";
import { createMiddleware } from "hono/factory";
import type { Env } from "../durable/env.ts";
import { hmac, sameSignature } from "../hub/links.ts";
import { Problem } from "../incident/problem.ts";
import { configOf } from "../worker-config.ts";
import { checkRequest } from "./access.ts";
import type { AppEnv } from "./http.ts";
import { allTokens, type Token } from "./tokens.ts";

/** Nothing is ever open: without a token, nothing can be read. */
export function apiTokenOf(env: Env): string {
  const { apiToken } = configOf(env);
  if (!apiToken) throw new Problem("HOLDUP_API_TOKEN is not set. Set it with: wrangler secret put HOLDUP_API_TOKEN", 503);
  return apiToken;
}

export function tokensOf(env: Env): Token[] {
  apiTokenOf(env);
  return allTokens(configOf(env));
}

/** Makes the token that somebody gave this request's token. */
export async function checkToken<E extends AppEnv>(c: Context<E>, given: string): Promise<void> {
  const token = tokensOf(c.env).find(({ secret }) => sameSignature(hmac(secret, given), hmac(secret, secret)));
  if (!token) throw new Problem("The token is wrong. It is the value of HOLDUP_API_TOKEN, or of a named token.", 401);
  c.set("token", token);
}

export function bearerOf(c: Context): string | undefined {
  return /^Bearer +(\S+)$/i.exec(c.req.header("authorization") ?? "")?.[1];
}

export const requireToken = createMiddleware<AppEnv>(async (c, next) => {
  apiTokenOf(c.env);
  const given = bearerOf(c);
  if (!given) throw new Problem("The header Authorization: Bearer <HOLDUP_API_TOKEN> is missing", 401);
  await checkToken(c, given);
  checkRequest(c);
  await next();
});

/** What every route behind a token has. */
export const GUARDED = { security: [{ token: [] }], middleware: requireToken };
