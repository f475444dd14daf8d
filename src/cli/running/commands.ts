import type { Command } from "commander";
import { calling, clientOf, command } from "../options.ts";
import { exportHistory, importHistory } from "./backup.ts";
import { checkConfig, policyJsonSchema } from "./config.ts";

export function addRunning(program: Command): void {
  program.commandsGroup("Run it:");
  command(program, "serve", "run the service", "host", "port", "data", "config")
    .option("--record <file>", "keep what arrives, for `replay`")
    .action(async (options) => (await import("./serve.ts")).serve(options));
  command(program, "demo", "play a recorded incident through the service, and leave it up", "host", "port").action(
    async (options) => (await import("./demo.ts")).demo(options),
  );
  const config = command(program, "config", "check the policy file, or print its JSON Schema");
  command(config, "check [file]", "check a policy file and the environment's settings").action(checkConfig);
  command(config, "schema", "print the policy's JSON Schema").action(() => console.log(policyJsonSchema()));
  command(program, "create-table", "create the DynamoDB table that DYNAMODB_TABLE names").action(async () =>
    (await import("./create-table.ts")).createTable(),
  );
  calling(
    program,
    "export [file]",
    "write a backup of incidents, silences and commits, as JSON Lines; - is standard output",
  ).action((file, options) => exportHistory(clientOf(options), file));
  calling(program, "import <file>", "restore an export; - is standard input").action((file, options) =>
    importHistory(clientOf(options), file),
  );
}
