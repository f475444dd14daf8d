// The one place that decides what a caller may see and do. Routes and pages reach the objects only through it.

import type { Context } from "hono";
import { clusterOf } from "../cluster/cluster.ts";
import type { Remote } from "../durable/remote.ts";
import { type Hub, hubOf } from "../hub/hub.ts";
import type { Match } from "../incident/match.ts";
import { Problem } from "../incident/problem.ts";
import { type ClusterReader, narrowedCluster } from "./narrowed-cluster.ts";
import { narrowedHub } from "./narrowed-hub.ts";
import { checkCluster, forbidden, isLimited, outOfReach, reaches } from "./reach.ts";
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

/** For what reaches every cluster and namespace. */
export function checkUnlimited(c: Context): void {
  const token = tokenOf(c);
  if (isLimited(token)) throw outOfReach(token);
}

/** Whether the caller may end a silence that they see. */
export function mayEnd(c: Context, silence: Match): boolean {
  return mayWrite(c) && reaches(tokenOf(c), silence);
}

/** The Hub, as far as the caller may see it. */
export function hubFor(c: Context): Remote<Hub> {
  const token = tokenOf(c);
  checkRequest(c);
  return isLimited(token) ? narrowedHub(hubOf(c.env), token) : hubOf(c.env);
}

/** A cluster's object, as far as the caller may see it. */
export function clusterFor(c: Context, name: string): ClusterReader {
  const token = tokenOf(c);
  checkRequest(c);
  checkCluster(token, name);
  const cluster = clusterOf(c.env, name);
  return token.namespaces ? narrowedCluster(cluster, hubFor(c), token.namespaces) : cluster;
}
