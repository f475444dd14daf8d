import { ingestKeyName, readConfig } from "../../config.ts";
import { Problem } from "../../incident/problem.ts";
import { variablesOf } from "../settings.ts";

/** Of several keys, the first is the one to sign with. */
export function keyFor(cluster: string, data: string): string {
  const [key] = readConfig(
    Object.fromEntries(Object.entries(variablesOf(data)).filter(([name]) => name.startsWith("HOLDUP_INGEST_KEY"))),
  ).ingestKeys(cluster);
  if (!key)
    throw new Problem(
      `HOLDUP_INGEST_KEY is not set, nor is ${ingestKeyName(cluster)}. Set one, or give the folder in which \`holdup serve\` keeps it with --data.`,
    );
  return key;
}
