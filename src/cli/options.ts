import { type Command, InvalidArgumentError, Option } from "commander";
import { Client, LOCAL_URL } from "./client.ts";
import { variablesOf } from "./settings.ts";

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

export function command(parent: Command, usage: string, description: string, ...options: (keyof typeof OPTIONS)[]): Command {
  return options.reduce((made, name) => made.addOption(OPTIONS[name]()), parent.command(usage).description(description));
}

/** A command that calls the API. */
export function calling(parent: Command, usage: string, description: string, ...options: (keyof typeof OPTIONS)[]): Command {
  return command(parent, usage, description, ...options, "url", "data");
}

export function clientOf({ url, data }: { url: string; data: string }): Client {
  return new Client(url, variablesOf(data).HOLDUP_API_TOKEN);
}
