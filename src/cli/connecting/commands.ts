import { type Command, Option } from "commander";
import { command } from "../options.ts";
import { connect } from "./connect.ts";
import { addSnapshot } from "./snapshot.ts";

export function addConnecting(program: Command): void {
  program.commandsGroup("Work with a cluster:");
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
  addSnapshot(program);
}
