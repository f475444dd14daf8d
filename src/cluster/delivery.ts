import { clusterAddress, type Env } from "../durable/env.ts";
import { type Remote, remote } from "../durable/remote.ts";
import type { FluxEvent } from "../flux/event.ts";
import { parseEvent } from "../flux/recording.ts";
import { tenantEvent } from "../flux/tenant-event.ts";
import { fingerprint } from "../incident/fingerprint.ts";
import { Problem } from "../incident/problem.ts";
import { configOf } from "../worker-config.ts";
import { claimedNamespace, type KeyStanding, signerOf } from "./signatures.ts";

/** On Cloudflare's free plan a request has 10 ms of the Worker's time, and reading and checking 1 MiB takes most of that. */
const MAX_BYTES_IN_WORKER = 128 * 1024;

/** What a cluster sends, by the name of its route. */
export type Delivery = "events" | "snapshots";

/** What came with a body from a cluster, none of which is trusted yet. */
export interface Envelope {
  cluster: string;
  input: Delivery;
  signature: string;
}

/** A body that none of its cluster's keys has signed, and the namespace that it claims to be about. */
export interface Unsigned {
  namespace: string | undefined;
}

/** All that a delivery asks of a Cluster object. */
export interface Receiver {
  event(name: string, event: FluxEvent, key: KeyStanding): void;
  snapshot(name: string, body: ArrayBuffer, key: KeyStanding): void;
  verify(envelope: Envelope, body: ReadableStream): Promise<Unsigned | undefined>;
}

function receiverOf(env: Env, name: string): Remote<Receiver> {
  return remote(clusterAddress(env, name));
}

/** Checks the signature on the raw bytes, and has the cluster's object store what they say. */
export async function verifyAndStore(env: Env, envelope: Envelope, body: ArrayBuffer): Promise<Unsigned | undefined> {
  const { cluster, input, signature } = envelope;
  const config = configOf(env);
  if (config.ingestKeys(cluster).length === 0)
    throw new Problem("HOLDUP_INGEST_KEY is not set. Set it with: wrangler secret put HOLDUP_INGEST_KEY", 503);
  const bytes = new Uint8Array(body);
  const namespaceOf = (): string | undefined => (input === "events" ? claimedNamespace(bytes) : undefined);
  const signer = signerOf(config, { cluster, bytes, signature, namespaceOf });
  if (!signer) return { namespace: namespaceOf() };
  if (input === "snapshots") await receiverOf(env, cluster).snapshot(cluster, body, signer.key);
  else {
    const event = parseEvent(new TextDecoder().decode(body));
    await receiverOf(env, cluster).event(cluster, signer.isTenant ? tenantEvent(event) : event, signer.key);
  }
  await env.RECORDER?.fetch(`http://recorder/${cluster}`, { method: "POST", body });
  return undefined;
}

/**
 * A large body is passed on unread to an object, which has far more time. That is one of 16 that belong to no cluster,
 * so that a stranger can neither create objects nor keep a cluster's own busy.
 */
export async function deliver(env: Env, envelope: Envelope, request: Request): Promise<Unsigned | undefined> {
  const bytes = Number(request.headers.get("content-length"));
  return request.body && bytes > MAX_BYTES_IN_WORKER
    ? receiverOf(env, `verifier ${fingerprint(envelope.cluster).at(-1)}`).verify(envelope, request.body)
    : verifyAndStore(env, envelope, await request.arrayBuffer());
}
