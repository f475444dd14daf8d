import type { Command } from "commander";
import { command } from "../options.ts";
import { check } from "./check.ts";

export function addChecking(program: Command): void {
  command(
    program,
    "check [file]",
    "find what could hold the next deploy up, in a cluster or in rendered manifests (- is standard input)",
    "json",
    "context",
    "server",
  ).action(check);
}
