// The agent: it keeps the cluster's Alerts, and sends a snapshot each minute.
import { createServer } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod";
import { snapshotBody } from "../flux/snapshot.ts";
import { clusterNameSchema } from "../incident/incident.ts";
import { checked, Problem } from "../incident/problem.ts";
import { MINUTE_MS, SECOND_MS } from "../incident/time.ts";
import { listed } from "../incident/words.ts";
import { type Coverage, type CoverageSettings, cover, gapsIn } from "./coverage.ts";
import { type Access, apiRequest, type Reader } from "./kubernetes.ts";
import { readCluster, sendSnapshot } from "./snapshot.ts";

const COVER_EVERY_MS = 30 * SECOND_MS;
const SNAPSHOT_EVERY_MS = MINUTE_MS;

/** Every request has a timeout, so a round that lasts this long hangs. */
const HUNG_AFTER_MS = 10 * MINUTE_MS;

const required = z.string({ error: "is not set" }).trim().min(1, "is not set");

const variablesSchema = z.object({
  HOLDUP_URL: required.pipe(z.url({ protocol: /^https?$/, error: "must be an http or https URL" })),
  HOLDUP_CLUSTER: required.pipe(clusterNameSchema),
  HOLDUP_INGEST_KEY: required,
  HOLDUP_PROVIDER: z
    .string()
    .regex(/^[a-z0-9-]+\/[a-z0-9.-]+$/, "must be a Provider's namespace/name")
    .optional(),
  HOLDUP_LOGS: z.string().optional(),
  HOLDUP_HEALTH_PORT: z.coerce.number().int().min(1).max(65535).optional(),
  HOLDUP_SERVICE_ACCOUNT: z.string().optional(),
});

/** When each job began its latest round. */
const begunAt = new Map<string, number>();

/** Runs a job for ever. A round that fails is logged, and one that is slow delays only the job's own next round. */
async function repeat(name: string, everyMs: number, round: () => Promise<unknown>): Promise<void> {
  for (;;) {
    begunAt.set(name, performance.now());
    const due = sleep(everyMs);
    await round().catch((error: Error) => console.error(`${name}: ${error.message}`));
    await due;
  }
}

/** Says only whether the agent hangs. If its health hung on Holdup's, an outage of Holdup could fail a health check of Flux. */
function serveHealth(port: number): void {
  createServer((_, response) => {
    response.statusCode = performance.now() - Math.min(...begunAt.values()) < HUNG_AFTER_MS ? 200 : 503;
    response.end();
  }).listen(port);
}

export async function runAgent(environment: object, server?: string): Promise<void> {
  const variables = checked(variablesSchema, environment, "A setting is wrong");
  const { HOLDUP_URL: url, HOLDUP_CLUSTER: cluster, HOLDUP_INGEST_KEY: key, HOLDUP_LOGS, HOLDUP_HEALTH_PORT } = variables;
  const [namespace, name] = variables.HOLDUP_PROVIDER?.split("/") ?? [];
  const settings: CoverageSettings = { cluster, provider: namespace && name ? { namespace, name } : undefined };
  const logs = HOLDUP_LOGS === "*" || HOLDUP_LOGS?.match(/[^\s,]+/g) || false;
  const access: Access = { server, serviceAccount: variables.HOLDUP_SERVICE_ACCOUNT };
  const read: Reader = (path, options) => apiRequest(access, "GET", path, options);

  // A container's first process is not stopped by a signal that it does not handle.
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit());
  if (HOLDUP_HEALTH_PORT) serveHealth(HOLDUP_HEALTH_PORT);

  let latest: Promise<Coverage>;
  const covering = repeat("Alerts", COVER_EVERY_MS, () => {
    latest = cover(access, settings);
    return latest;
  });
  const sending = repeat("Snapshot", SNAPSHOT_EVERY_MS, async () => {
    const snapshot = await readCluster(read, "nothing is sent", { logs });
    const gaps = await gapsIn(latest, settings, snapshot.flux);
    if (gaps.uncovered?.length) console.error(`Not covered: ${listed(gaps.uncovered, 10)}. ${gaps.uncoveredBecause}`);
    try {
      console.log(await sendSnapshot(JSON.stringify(snapshotBody({ ...snapshot, ...gaps })), url, cluster, key));
    } catch (error) {
      if (!(error instanceof Problem && error.status === 401)) throw error;
      console.error(`${error.message}\nThe agent stops, to be started again with the key that its Secret holds now.`);
      process.exit(1);
    }
  });
  await Promise.all([covering, sending]);
}
