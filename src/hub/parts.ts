import { type Config, policyFor } from "../config.ts";
import { connectDestinations } from "../destinations/destinations.ts";
import { errorText, log } from "../durable/log.ts";
import type { Host } from "../durable/timed-object.ts";
import { DynamoHistory } from "../history/dynamo.ts";
import { EmbeddedHistory } from "../history/embedded.ts";
import type { History } from "../history/history.ts";
import { Problem } from "../incident/problem.ts";
import { silenceOf } from "../incident/silence.ts";
import type { Destination } from "../notify/destination.ts";
import { Notifier } from "../notify/notifier.ts";
import { configOf } from "../worker-config.ts";
import { LINK_LASTS_MS, signedPath } from "./links.ts";
import { Metrics } from "./metrics.ts";
import { Records } from "./records.ts";
import { Repositories } from "./repositories.ts";

/** The parts that the Hub's jobs share. */
export interface HubParts extends Host {
  config: Config;
  history: History;
  records: Records;
  notifier: Notifier<Destination>;
  repositories: Repositories;
  metrics: Metrics;
}

export function createParts(host: Host): HubParts {
  const { env, rows, sql, now } = host;
  const config = configOf(env);
  const { policy, publicUrl, apiToken, dynamo } = config;
  const notifier = new Notifier({
    rows,
    settingsFor: (cluster) => policyFor(policy, cluster),
    linkTo:
      publicUrl && apiToken ? (id, now) => publicUrl + (id ? signedPath(apiToken, id, now + LINK_LASTS_MS) : "/") : undefined,
    destinations: connectDestinations(config, { rows, now, log }),
    onQuiet: ({ incidents }, reason) => log("not-posted", { reason, incidents: incidents.slice(0, 20) }),
  });
  const history = dynamo ? new DynamoHistory(dynamo, policy.retention) : new EmbeddedHistory(sql, policy.retention);
  const records = new Records(rows, (incident) => silenceOf(notifier.silences(now()), incident));
  const repositories = new Repositories(host, config, records);
  return { ...host, config, history, records, notifier, repositories, metrics: new Metrics(rows) };
}

/** Turns a store's failure into an answer that says so. */
export function fromHistory<T>(reading: Promise<T>): Promise<T> {
  return reading.catch((error) => {
    throw error instanceof Problem ? error : new Problem(`History is not available: ${errorText(error)}`, 503);
  });
}
