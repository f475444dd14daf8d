// The Worker counts what it refuses, and tells the Hub. What the Hub cannot store, as on a full disk, stays counted here.

import type { Context, MiddlewareHandler } from "hono";
import type { Env } from "../durable/env.ts";
import { hubOf } from "../hub/hub.ts";
import { type Refusal, tally } from "../hub/refusals.ts";
import { clusterNameSchema } from "../incident/incident.ts";
import { SECOND_MS } from "../incident/time.ts";
import type { AppEnv } from "./http.ts";

declare module "hono" {
  interface ContextVariableMap {
    /** What an event with a wrong signature claimed to be about. */
    refusedNamespace: string | undefined;
  }
}

/** However much is refused, the Hub is called no more often than this. */
const REPORT_GAP_MS = SECOND_MS;

/** Anybody can be refused under any name. Past this many, they are counted without one. */
const MAX_UNREPORTED = 100;

let unreported: Refusal[] = [];
let reportAt = 0;

export function unreportedRefusals(): Refusal[] {
  return unreported;
}

async function report(env: Env, delayMs: number): Promise<void> {
  await new Promise((resolve) => setTimeout(resolve, delayMs));
  const refusals = unreported.splice(0);
  try {
    await hubOf(env).noteRefusals(refusals);
  } catch {
    unreported = tally([...refusals, ...unreported]);
  }
}

async function count({ req, res, var: { refusedNamespace } }: Context, input: Refusal["input"]): Promise<void> {
  const { detail } = await res.clone().json<{ detail: string }>();
  const name = clusterNameSchema.safeParse(req.param("cluster")).data ?? "";
  const hasRoom = unreported.length < MAX_UNREPORTED || unreported.some(({ cluster }) => cluster === name);
  const namespaces = refusedNamespace ? [refusedNamespace] : [];
  const refusal = { cluster: hasRoom ? name : "", input, status: res.status, detail, namespaces, count: 1, lastAt: Date.now() };
  unreported = tally([...unreported, refusal]);
}

/** Stands before everything that can refuse an event or a snapshot. */
export function countRefusals(input: Refusal["input"]): MiddlewareHandler<AppEnv> {
  return async (c, next) => {
    await next();
    if (!c.res.ok) await count(c, input);
    if (unreported.length === 0 || Date.now() < reportAt) return;
    reportAt = Math.max(Date.now(), reportAt + REPORT_GAP_MS);
    c.executionCtx.waitUntil(report(c.env, reportAt - Date.now()));
  };
}
