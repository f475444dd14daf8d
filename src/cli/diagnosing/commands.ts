import type { Command } from "commander";
import { clusterNameSchema } from "../../incident/incident.ts";
import { checked } from "../../incident/problem.ts";
import { calling, clientOf, command } from "../options.ts";
import { doctor } from "./doctor.ts";
import { explain, replay } from "./offline.ts";

export function addDiagnosing(program: Command): void {
  program.commandsGroup("Diagnose (a file is JSON Lines; - is standard input):");
  calling(program, "doctor", "check the service, the store, the destinations and what each cluster sends", "json")
    .option("--send-test", "also send a marked test message through each destination")
    .action((options) => doctor(clientOf(options), options));
  command(program, "replay <file>", "run a recording through the engine, and show what would be sent where", "json", "config")
    .option("--cluster <name>", "the cluster to take from the recording (default: all of it, as prod)", (name) =>
      checked(clusterNameSchema, name, "--cluster"),
    )
    .action(replay);
  command(program, "explain <file>", "say what each event means, taken alone", "json").action(explain);
}
