// The one place that decides what a caller may see and do. Routes and pages reach the objects only through it.

import type { Context } from "hono";
import { type Cluster, clusterOf } from "../cluster/cluster.ts";
import type { Remote } from "../durable/remote.ts";
import { type Hub, hubOf } from "../hub/hub.ts";
import { Problem } from "../incident/problem.ts";
import { checkCluster, forbidden, narrowedHub } from "./narrowed-hub.ts";
import type { Token } from "./tokens.ts";

declare module "hono" {
  interface ContextVariableMap {
    /** The token that the caller gave, or that made their cookie or link. */
    token: Token | undefined;
  }
}

export function tokenOf(c: Context): Token {
  const token = c.get("token");
  if (!token) throw new Problem("Sign in first.", 401);
  return token;
}

export function mayWrite(c: Context): boolean {
  return c.get("token")?.access === "write";
}

/** Who did something, for the timeline, where the caller gave no name. */
export function unnamedActor(c: Context): string {
  const { name } = tokenOf(c);
  return `Somebody with the ${name ? `token ${name}` : "API token"}`;
}

/** What the request itself shows: any method but GET and HEAD changes something, and a path can name a cluster. */
export function checkRequest(c: Context): void {
  if (!["GET", "HEAD"].includes(c.req.method) && !mayWrite(c)) throw forbidden(tokenOf(c), "can only read.");
  const cluster = c.req.param("cluster");
  if (cluster) checkCluster(tokenOf(c), cluster);
}

/** For what reaches every cluster. */
export function checkUnlimited(c: Context): void {
  const token = tokenOf(c);
  if (token.clusters) throw forbidden(token, "sees only a part, and this would reach further.");
}

/** The Hub, as far as the caller may see it. */
export function hubFor(c: Context): Remote<Hub> {
  const token = tokenOf(c);
  checkRequest(c);
  return token.clusters ? narrowedHub(hubOf(c.env), token, token.clusters) : hubOf(c.env);
}

/** A cluster's object, if the caller may see it. */
export function clusterFor(c: Context, name: string): Remote<Cluster> {
  checkRequest(c);
  checkCluster(tokenOf(c), name);
  return clusterOf(c.env, name);
}
