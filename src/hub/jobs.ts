import { fingerprint } from "../incident/fingerprint.ts";
import { DAY_MS, earliest } from "../incident/time.ts";
import { Table } from "../rows/rows.ts";
import { destinationJob } from "./destination-job.ts";
import { digestJob } from "./digest-job.ts";
import { DigestRecords } from "./digest-records.ts";
import { historyJob } from "./history-job.ts";
import type { HubParts } from "./parts.ts";
import { repositoryJobs } from "./repository-jobs.ts";
import type { Job } from "./runner.ts";

/** When a silence ends, its incidents stop showing it. */
function silencesJob({ notifier, records, atomically, now }: HubParts): Job {
  const stored = notifier.storedSilences;
  const run = async (): Promise<void> =>
    atomically(() => {
      for (const { id, endsAt } of stored.values()) if (Date.parse(endsAt) <= now()) stored.delete(id);
      records.reviewSilences();
      notifier.reconsider(now());
    });
  return { name: "silences", dueAt: () => earliest(...stored.values().map(({ endsAt }) => Date.parse(endsAt))), run };
}

/** When the policy has changed, what is open is routed by the new one. */
function policyJob({ config, records, notifier, rows, atomically, now }: HubParts): Job {
  const table = new Table<string>(rows, "policy");
  const policy = fingerprint(config.policy);
  const run = async (): Promise<void> =>
    atomically(() => {
      records.reviewSilences();
      notifier.tidy(now());
      // Nobody is told of an incident for being imported.
      for (const incident of records.open())
        if (!records.isAdopted(incident.id) || notifier.knows(incident.id)) notifier.observe(incident, now());
      notifier.reconsider(now());
      table.put("applied", policy);
    });
  return { name: "policy", dueAt: () => (table.get("applied") === policy ? undefined : now()), run };
}

/** Once a day, and when the retention has changed. */
function tidyJob({ config, history, records, notifier, repositories, rows, atomically, now }: HubParts): Job {
  const table = new Table<{ at: number; retention?: number }>(rows, "tidy");
  const { retention, reopenWithin, clusters } = config.policy;
  const longest = Math.max(reopenWithin, ...Object.values(clusters).map((cluster) => cluster.reopenWithin ?? 0));
  const run = async (): Promise<void> => {
    await history.expire(now());
    atomically(() => {
      records.dropEnded(now() - longest - DAY_MS);
      notifier.tidy(now());
      repositories.tidy(now());
      new DigestRecords(rows).dropBefore(now() - retention);
      table.put("last", { at: now(), retention });
    });
  };
  const dueAt = (): number | undefined => {
    const last = table.get("last");
    return last?.retention === retention ? last.at + DAY_MS : now();
  };
  return { name: "tidy", dueAt, run };
}

export function createJobs(parts: HubParts): Job[] {
  const destinations = parts.notifier.outboxes.map((outbox) => destinationJob(parts, outbox));
  return [
    policyJob(parts),
    silencesJob(parts),
    historyJob(parts),
    ...destinations,
    ...repositoryJobs(parts),
    digestJob(parts),
    tidyJob(parts),
  ];
}
