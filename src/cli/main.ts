import { Command, InvalidArgumentError, Option } from "commander";
import { version } from "../../package.json";
import { clusterNameSchema } from "../incident/incident.ts";
import { checked, Problem } from "../incident/problem.ts";
import { act, addSilence, endSilence, forget, listSilences } from "./acts.ts";
import { exportHistory, importHistory } from "./backup.ts";
import { Client, LOCAL_URL } from "./client.ts";
import { connect, snapshot } from "./connect.ts";
import { demo } from "./demo.ts";
import { doctor } from "./doctor.ts";
import { checkConfig, explain, policyJsonSchema, replay } from "./offline.ts";
import { listIncidents, showDigest, showIncident } from "./readers.ts";
import { serve } from "./serve.ts";
import { variablesOf } from "./settings.ts";
import { warn } from "./terminal.ts";

function port(text: string): number {
  if (!/^\d{1,5}$/.test(text) || Number(text) > 65535) throw new InvalidArgumentError("It takes a number from 0 to 65535.");
  return Number(text);
}

const OPTIONS = {
  host: () => new Option("--host <address>", "the address to listen on").default("127.0.0.1"),
  port: () => new Option("--port <number>", "the port; 0 takes a free one").default(8787).argParser(port),
  data: () =>
    new Option("--data <dir>", "where `serve` keeps its data, and the secrets that it made")
      .env("HOLDUP_DATA")
      .default(".holdup"),
  config: () => new Option("--config <file>", "the policy file (default: holdup.yaml, if it exists)"),
  url: () => new Option("--url <url>", "Holdup's address").env("HOLDUP_URL").default(LOCAL_URL),
  json: () => new Option("--json", "print JSON"),
  by: () =>
    new Option("--by <name>", "who does it, for the timeline").default(process.env.USER || "Somebody at a terminal", "$USER"),
  context: () => new Option("--context <name>", "the kubectl context to read"),
  server: () => new Option("--server <url>", "read this Kubernetes API, such as `kubectl proxy`, and not through kubectl"),
};

const program = new Command("holdup")
  .description("Tells you what is holding your Flux deploys up.")
  .version(version)
  .showHelpAfterError("(--help says more)");

function command(parent: Command, usage: string, description: string, ...options: (keyof typeof OPTIONS)[]): Command {
  return options.reduce((made, name) => made.addOption(OPTIONS[name]()), parent.command(usage).description(description));
}

/** A command that calls the API. */
function calling(parent: Command, usage: string, description: string, ...options: (keyof typeof OPTIONS)[]): Command {
  return command(parent, usage, description, ...options, "url", "data");
}

function clientOf({ url, data }: { url: string; data: string }): Client {
  return new Client(url, variablesOf(data).HOLDUP_API_TOKEN);
}

program.commandsGroup("Run it:");
command(program, "serve", "run the service", "host", "port", "data", "config")
  .option("--record <file>", "keep what arrives, for `replay`")
  .action(serve);
command(program, "demo", "play a recorded incident through the service, and leave it up", "host", "port").action(demo);

program.commandsGroup("Set it up:");
command(program, "connect <cluster>", "print the manifests that make a cluster send to Holdup", "data", "context", "server")
  .addOption(
    new Option("--url <url>", "Holdup's address, as the cluster reaches it (default: HOLDUP_PUBLIC_URL)").env("HOLDUP_URL"),
  )
  .option("-n, --namespace <names...>", "the namespaces to cover (default: all that kubectl lists)")
  .option("--flux-namespace <name>", "where Flux runs", "flux-system")
  .option("--no-cross-namespace-refs", "give each namespace its own Secret, Provider and Alert")
  .option("--snapshots", "add the CronJob that sends snapshots")
  .option("--no-secret", "leave the Secret out")
  .action(connect);
calling(program, "doctor", "check the service, the store, Slack and what each cluster sends", "json").action((options) =>
  doctor(clientOf(options), options),
);
calling(program, "snapshot [cluster]", "list a cluster, project it, sign it and send it", "context", "server")
  .option("--print", "print exactly what would leave, and send nothing")
  .action(snapshot);
const config = command(program, "config", "check the policy file, or print its JSON Schema");
command(config, "check [file]", "check a policy file and the environment's settings").action(checkConfig);
command(config, "schema", "print the policy's JSON Schema").action(() => console.log(policyJsonSchema()));
command(program, "create-table", "create the DynamoDB table that DYNAMODB_TABLE names").action(async () =>
  (await import("./create-table.ts")).createTable(),
);

program.commandsGroup("Read:");
calling(program, "incidents", "list incidents, newest first", "json")
  .option("--cluster <name>", "only this cluster's")
  .option("--status <status>", "open, resolved or merged")
  .option("--cause <cause>", "only this cause")
  .option("--root <pattern>", "a name, namespace/name or Kind/namespace/name; * stands for any text")
  .option("--since <time>", "active at or after this date or time")
  .option("--until <time>", "begun before this date or time")
  .option("--limit <number>", "at most this many, up to 100")
  .option("--cursor <cursor>", "go on from an earlier page")
  .action((options) => listIncidents(clientOf(options), options));
calling(program, "show <id>", "print an incident and its timeline", "json").action((id, options) =>
  showIncident(clientOf(options), id, options),
);
calling(program, "digest", "print a week's flakiness digest", "json")
  .option("--week <week>", "such as 2026-W52 (default: the last complete one)")
  .action((options) => showDigest(clientOf(options), options));

program.commandsGroup("Act:");
calling(program, "acknowledge <id>", "end an incident's reminders", "by").action((id, options) =>
  act(clientOf(options), "acknowledge", id, options),
);
calling(program, "resolve <id>", "close an incident whose end Holdup cannot see", "by")
  .option("--reason <text>", "why, for the timeline")
  .action((id, options) => act(clientOf(options), "resolve", id, options));
calling(program, "forget <cluster>", "close all of a cluster that was taken down, and expect nothing more of it", "by").action(
  (cluster, options) => forget(clientOf(options), cluster, options),
);
const silence = command(program, "silence", "add, list and end silences");
calling(silence, "add", "silence the incidents whose blockers all match; * stands for any text", "by", "json")
  .option("--cluster <pattern>", "the cluster")
  .option("--kind <pattern>", "the blocker's kind")
  .option("--namespace <pattern>", "its namespace")
  .option("--name <pattern>", "its name")
  .option("--for <duration>", "how long", "2h")
  .requiredOption("--reason <text>", "why")
  .action((options) => addSilence(clientOf(options), options));
calling(silence, "list", "list the silences that are on", "json").action((options) => listSilences(clientOf(options), options));
calling(silence, "end <id>", "end a silence").action((id, options) => endSilence(clientOf(options), id));

program.commandsGroup("Files (JSON Lines; - is standard input or output):");
command(program, "replay <file>", "run a recording through the engine, and show what Slack would get", "json", "config")
  .option("--cluster <name>", "the cluster to take from the recording (default: all of it, as prod)", (name) =>
    checked(clusterNameSchema, name, "--cluster"),
  )
  .action(replay);
command(program, "explain <file>", "say what each event means, taken alone", "json").action(explain);
calling(program, "export [file]", "write all history").action((file, options) => exportHistory(clientOf(options), file));
calling(program, "import <file>", "put an export into history").action((file, options) => importHistory(clientOf(options), file));

// A closed pipe, as after `| head`, is no error.
process.stdout.on("error", () => process.exit());
try {
  await program.parseAsync();
} catch (error) {
  // A file that cannot be opened or written says so well enough in Node's own words.
  if (!(error instanceof Problem || (error as NodeJS.ErrnoException).syscall)) throw error;
  warn(`holdup: ${(error as Error).message}`);
  process.exitCode = 1;
}
// The launcher's channel must not keep a finished command alive.
process.channel?.unref();
