import { type Command, Option } from "commander";
import { command } from "../options.ts";
import { check } from "./check.ts";

export function addChecking(program: Command): void {
  command(
    program,
    "check [path]",
    "find what could hold the next deploy up, in a cluster or in a file or a folder of manifests (- is standard input)",
    "json",
    "context",
    "server",
  )
    .addOption(
      new Option("--fail-on <severity>", "exit with 2 if a hazard is this severe").choices(["error", "warning"]).default("error"),
    )
    .option("--baseline <path>", "leave out the hazards of this report (from --json), or of these earlier manifests")
    .action(check);
}
