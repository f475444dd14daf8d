// The least that ingest can cost: verify the signature, validate the event, and insert one row.

import { DurableObject } from "cloudflare:workers";
import { Hono } from "hono";
import { clusterKey } from "../src/flux/ingest-keys.ts";
import { parseEvent } from "../src/flux/recording.ts";
import { signatureOf } from "../src/flux/signature.ts";
import { sameSignature } from "../src/hub/links.ts";

export class ClusterObject extends DurableObject {
  constructor(state, env) {
    super(state, env);
    state.storage.sql.exec("CREATE TABLE IF NOT EXISTS events (event TEXT)");
  }

  insert(event) {
    this.ctx.storage.sql.exec("INSERT INTO events VALUES (?)", JSON.stringify(event));
  }
}

export class HubObject extends DurableObject {}

export default new Hono().post("/v1/clusters/:cluster/events", async (c) => {
  const body = new Uint8Array(await c.req.arrayBuffer());
  if (!sameSignature(c.req.header("x-signature"), signatureOf(clusterKey(c.env.HOLDUP_INGEST_KEY, c.req.param("cluster")), body)))
    return c.body(null, 401);
  await c.env.CLUSTERS.getByName(c.req.param("cluster")).insert(parseEvent(new TextDecoder().decode(body)));
  return c.body(null, 202);
});
