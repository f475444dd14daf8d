import { appendFileSync } from "node:fs";
import { readConfig } from "../../config.ts";
import { readable } from "../../destinations/slack/message.ts";
import { parseInput, recordedLine } from "../../flux/recording.ts";
import { Client } from "../client.ts";
import { bundled, policyFile, secretsPath, withSecrets } from "../settings.ts";
import { indented, say, warn } from "../terminal.ts";
import { whereMessagesGo } from "./config.ts";
import { claimDataFolder } from "./data-folder.ts";
import { startRuntime, untilStopped } from "./runtime.ts";
import { replaceWorkerd } from "./workerd.ts";

export interface ServeOptions {
  host: string;
  port: number;
  data: string;
  config?: string;
  record?: string;
}

/** The message in a line of the log, if it holds one. */
export function messageIn(line: string): { method: string; text: string } | undefined {
  return line.startsWith('{"decision":"message"') ? JSON.parse(line) : undefined;
}

function printLog(line: string): void {
  const message = process.stdout.isTTY ? messageIn(line) : undefined;
  if (message) say(`Message (${message.method}):`, indented(readable(message.text)));
  else say(line.startsWith("{") ? `{"time":"${new Date().toISOString()}",${line.slice(1)}` : line);
}

/** Each line names its cluster. `{cluster}` in the name gives each cluster a file of its own. */
function recorder(pattern: string): (cluster: string, body: string) => void {
  if (!pattern.includes("{cluster}")) appendFileSync(pattern, "", { mode: 0o600 });
  return (cluster, body) => {
    try {
      appendFileSync(pattern.replaceAll("{cluster}", cluster), `${recordedLine(parseInput(body), cluster)}\n`, { mode: 0o600 });
    } catch (error) {
      warn(`holdup: an input of ${cluster} was stored, but not recorded: ${(error as Error).message}`);
    }
  };
}

export async function serve({ host, port, data, config, record }: ServeOptions): Promise<void> {
  const file = policyFile(config);
  const { slack, dynamo, apiToken, ingestKeys, policy } = readConfig(process.env, file);
  const release = claimDataFolder(data);
  replaceWorkerd(data);
  const variables = withSecrets(data, process.env);
  const stopped = untilStopped();
  const script = bundled("worker.js");
  const { url, stop } = await startRuntime({
    script,
    host,
    port,
    data,
    variables,
    policy: file?.text,
    onLog: printLog,
    onAccepted: record ? recorder(record) : undefined,
  });
  // The Hub's timers, the dead man's switch among them, start with its first call.
  await new Client(url, variables.HOLDUP_API_TOKEN).request("GET", "/metrics").catch((error) => warn(`holdup: ${error.message}`));
  const made = [!apiToken && "HOLDUP_API_TOKEN", ingestKeys("").length === 0 && "HOLDUP_INGEST_KEY"].filter(Boolean);
  say(
    `Holdup is at ${url}`,
    `  History:  ${dynamo ? `DynamoDB table ${dynamo.table}` : `embedded, in ${data}`}`,
    `  Messages: ${whereMessagesGo(policy, slack?.channel)}`,
    ...(made.length > 0 ? [`  Secrets:  ${made.join(" and ")} in ${secretsPath(data)}`] : []),
    "Next, connect a cluster, by an address at which it can reach this service:",
    `  holdup connect prod --snapshots --url ADDRESS${data === ".holdup" ? "" : ` --data ${data}`} | kubectl apply -f -`,
    "Or see it at work without one: holdup demo",
  );
  await stopped;
  await stop();
  release();
}
