import { type Command, Option } from "commander";
import { runAgent } from "../../agent/run.ts";
import { command } from "../options.ts";
import { connect } from "./connect.ts";
import { printKey } from "./keys.ts";
import { addSnapshot } from "./snapshot.ts";

function agentOption(flags: string, description: string): Option {
  return new Option(flags, description).implies({ snapshots: true });
}

export function addConnecting(program: Command): void {
  program.commandsGroup("Work with a cluster:");
  command(program, "connect <cluster>", "print the manifests that make a cluster send to Holdup", "data", "context", "server")
    .addOption(
      new Option("--url <url>", "Holdup's address, as the cluster reaches it (default: HOLDUP_PUBLIC_URL)").env("HOLDUP_URL"),
    )
    .option("-n, --namespace <names...>", "the namespaces to cover (default: all that kubectl lists)")
    .option("--flux-namespace <name>", "where Flux runs", "flux-system")
    .option("--no-cross-namespace-refs", "give each namespace its own key, Provider and Alert")
    .option("--no-secret", "leave the Secret out")
    .option("--snapshots", "add the agent, which sends snapshots and, without --namespace, covers each new namespace")
    .addOption(
      agentOption("--logs [namespaces...]", "let the agent read the logs of sick pods, everywhere or in these namespaces"),
    )
    .addOption(agentOption("--read-groups <groups...>", "more API groups in which it may read what a health check waits for"))
    .addOption(agentOption("--image <image>", "run it from this image of Holdup"))
    .action(connect);
  command(program, "key <cluster>", "print the key that signs for this cluster alone", "data")
    .option("-n, --namespace <name>", "print the key that signs only for this namespace")
    .action(printKey);
  command(program, "agent", "run the agent, in a cluster; its settings are environment variables")
    .option("--server <url>", "use this Kubernetes API, and not that of the pod's own cluster")
    .action(({ server }) => runAgent(process.env, server));
  addSnapshot(program);
}
