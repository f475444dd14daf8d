// The Worker with a clock that its caller moves, for `holdup demo`, the tests and the benchmarks. It is never deployed.

import { Hono } from "hono";
import { apiTokenOf, requireToken } from "./api/auth.ts";
import type { AppEnv } from "./api/http.ts";
import { type Env, hubAddress } from "./durable/env.ts";
import type { Hub } from "./hub/hub.ts";
import { sameSignature } from "./hub/links.ts";
import { web } from "./web/web.tsx";
import worker, { ClusterObject as RealCluster, HubObject as RealHub } from "./worker.ts";

type Binding = "CLUSTERS" | "HUB";

// Under miniflare all the objects share one isolate, and so these.
let drivenAt: number | undefined;
const alarms = new Map<string, { binding: Binding; at: number }>();

function driven(Real: typeof RealCluster | typeof RealHub, binding: Binding): typeof RealCluster {
  return class extends (Real as typeof RealCluster) {
    protected override now(): number {
      return drivenAt ?? super.now();
    }

    protected override schedule(at: number): void {
      if (drivenAt === undefined) super.schedule(at);
      else alarms.set(this.ctx.id.toString(), { binding, at });
    }

    async ring(): Promise<void> {
      await this.alarm();
    }

    async idle(): Promise<void> {
      await (this.service() as Hub).idle();
    }
  };
}

export const ClusterObject = driven(RealCluster, "CLUSTERS");
export const HubObject = driven(RealHub, "HUB");

function stubOf(stub: DurableObjectStub): { ring(): Promise<void>; idle(): Promise<void> } {
  return stub as never;
}

/** Rings each alarm up to a time, in order. Without a time it rings them all, and hands the objects back to the real clock. */
async function advance(env: Env, to: number | undefined): Promise<void> {
  const hub = stubOf(env.HUB.getByName(hubAddress(env).name));
  drivenAt = to === undefined ? undefined : (drivenAt ?? to);
  for (;;) {
    // A test may have damaged the Hub's store.
    await hub.idle().catch(() => {});
    const [id, alarm] = [...alarms].reduce<[string, { binding: Binding; at: number } | undefined]>(
      (first, next) => (first[1] && first[1].at <= next[1].at ? first : next),
      ["", undefined],
    );
    if (!alarm || alarm.at > (to ?? alarm.at)) break;
    alarms.delete(id);
    drivenAt &&= Math.max(drivenAt, alarm.at);
    await stubOf(env[alarm.binding].get(env[alarm.binding].idFromString(id))).ring();
  }
  drivenAt &&= Math.max(drivenAt, to ?? 0);
}

export default new Hono<AppEnv>()
  .post("/clock", async (c) => {
    // The usual check of the token would start the Hub, before its clock is set.
    if (!sameSignature(c.req.header("authorization"), `Bearer ${apiTokenOf(c.env)}`)) return c.body(null, 401);
    await advance(c.env, (await c.req.json<{ to?: number }>()).to);
    return c.body(null, 204);
  })
  // For the test that tries every route and page with a limited token.
  .get("/routes", requireToken, (c) => c.json([...worker.routes, ...web.routes].map(({ method, path }) => ({ method, path }))))
  .notFound((c) => worker.fetch(c.req.raw, c.env, c.executionCtx));
