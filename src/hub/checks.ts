import { errorText } from "../durable/log.ts";
import { type Check, error, ok, warning } from "../incident/check.ts";
import { counted } from "../incident/words.ts";
import { destinationChecks } from "./destination-checks.ts";
import type { HubParts } from "./parts.ts";
import { repositoryChecks } from "./repository-checks.ts";
import type { JobStatus } from "./runner.ts";

async function storeChecks({ config, history, records, now }: HubParts): Promise<Check[]> {
  const store = config.dynamo ? `DynamoDB table ${config.dynamo.table}` : "The embedded store";
  try {
    await history.list({ status: "open" }, { limit: 1 }, now());
  } catch (thrown) {
    const cure =
      (thrown as Error).name === "ResourceNotFoundException"
        ? "Run: holdup create-table"
        : "Check AWS_REGION, the access key and its policy.";
    return [
      error(
        `${store} cannot be read (${errorText(thrown)}). ${counted(records.unsaved().length, "incident")} wait to be written.`,
        cure,
      ),
    ];
  }
  return [ok(`${store} can be read.`)];
}

function failedJobCheck({ name, error: text }: JobStatus): Check {
  if (name === "history")
    return error(`History cannot be written (${text}).`, "Check the access key's policy. Nothing is lost meanwhile.");
  if (name === "watchdog") return error(`The watchdog cannot be called (${text}).`, "Check HOLDUP_WATCHDOG_URL.");
  return error(`The job ${name} fails (${text}).`, "Read the service's log. The other jobs go on, and this one is tried again.");
}

/** Tries the store and the destinations. */
export async function serviceChecks(parts: HubParts, jobs: JobStatus[]): Promise<Check[]> {
  const { config } = parts;
  return [
    ...(await Promise.all([storeChecks(parts), destinationChecks(parts), repositoryChecks(parts)])).flat(),
    ...jobs.filter(({ failures }) => failures > 0).map(failedJobCheck),
    !config.publicUrl && warning("Messages have no link to their incident's page.", "Set HOLDUP_PUBLIC_URL."),
  ].filter((check) => check !== false);
}
