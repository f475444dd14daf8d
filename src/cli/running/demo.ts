import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { brotliDecompressSync } from "node:zlib";
import { readable } from "../../destinations/slack/message.ts";
import { inputTime, parseInput } from "../../flux/recording.ts";
import { signatureOf } from "../../flux/signature.ts";
import type { Incident } from "../../incident/incident.ts";
import { iso, MINUTE_MS, SECOND_MS } from "../../incident/time.ts";
import { counted } from "../../incident/words.ts";
import { commitFacts, commitHeadline, shortSha } from "../../wording/commit.ts";
import { Client } from "../client.ts";
import { type CommitList, commitsPath } from "../commits/commits.ts";
import { bundled, secretsPath, withSecrets } from "../settings.ts";
import { indented, say } from "../terminal.ts";
import { startRuntime, untilStopped } from "./runtime.ts";
import { messageIn } from "./serve.ts";

const PAUSE_MS = 1500;

const METHODS: Record<string, string> = { post: "posts", update: "edits its message", reply: "replies in the thread" };

/** The recording's events and snapshots, moved so that they end two minutes ago. */
function recentLines(): string[] {
  const lines = brotliDecompressSync(readFileSync(bundled("demo.jsonl.br")))
    .toString()
    .trim()
    .split("\n");
  const shift = Date.now() - 2 * MINUTE_MS - inputTime(parseInput(lines.at(-1) ?? ""));
  const moved = (time: string): string => iso(Date.parse(`${time}Z`) + shift).slice(0, 19);
  return lines.map((line) => line.replace(/\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d/g, moved));
}

/** Tells of each commit when an incident first holds it, and again when it has gone live. */
function commitTeller(client: Client): () => Promise<void> {
  const held = new Set<string>();
  return async () => {
    // Before its first event, the cluster is unknown.
    const { commits = [] } = await client.send<Partial<CommitList>>("GET", commitsPath("prod")).catch(() => ({ commits: [] }));
    for (const commit of commits.toReversed()) {
      const { revision, status, mayMend } = commit;
      const isNews = status === "live" ? held.delete(revision) : status === "held" && !mayMend && !held.has(revision);
      if (!isNews) continue;
      if (status === "held") held.add(revision);
      const answer = [commitHeadline(commit, "prod", Date.now()), ...commitFacts(commit)].join("\n");
      say("", `\`holdup commits ${shortSha(commit)}\` says:`, indented(answer, "  │ "), "");
    }
  };
}

/** Plays a recording through the running service, on a clock that jumps from one event to the next. */
export async function demo({ host, port }: { host: string; port: number }): Promise<void> {
  const data = mkdtempSync(join(tmpdir(), "holdup-demo-"));
  process.on("exit", () => rmSync(data, { recursive: true, force: true }));
  // The demo takes none of the environment's settings, so that it never reaches a real Slack or table.
  const variables = withSecrets(data, {});
  const messages: { method: string; text: string }[] = [];
  const stopped = untilStopped();
  const script = bundled("driven-worker.js");
  const { url, stop } = await startRuntime({
    script,
    host,
    port,
    data,
    variables,
    onLog: (line) => messages.push(...[messageIn(line)].filter((each) => each !== undefined)),
  });
  const client = new Client(url, variables.HOLDUP_API_TOKEN);
  const tellCommits = commitTeller(client);
  let posts = 0;
  const advance = async (to: number | undefined): Promise<void> => {
    await client.send("POST", "/clock", { to });
    // The log comes by another way than the answer.
    await sleep(15);
    for (const { method, text } of messages.splice(0)) {
      posts += Number(method === "post");
      say("", `Holdup ${METHODS[method]}:`, indented(readable(text), "  │ "), "");
      await sleep(process.stdout.isTTY ? PAUSE_MS : 0);
    }
    await tellCommits();
  };

  say("A recording of a real cluster: a commit breaks one app, and Flux tries it, fails and tries again.", "");
  let [events, errors, at] = [0, 0, 0];
  for (const body of recentLines()) {
    const input = parseInput(body);
    if (inputTime(input) > at) await advance(inputTime(input));
    at = Math.max(at, inputTime(input));
    if (input.type === "event") {
      const { timestamp, severity, reason, message, involvedObject } = input.event;
      events += 1;
      errors += Number(severity === "error");
      if (severity === "error" || reason === "NewArtifact")
        say(
          `${timestamp.slice(11, 19)} Flux: ${involvedObject.kind} ${involvedObject.name}: ${message.split("\n")[0]?.slice(0, 110)}`,
        );
    }
    const signature = signatureOf(variables.HOLDUP_INGEST_KEY ?? "", body);
    await fetch(`${url}/v1/clusters/prod/${input.type}s`, { method: "POST", headers: { "x-signature": signature }, body });
  }
  await advance(Date.now() - SECOND_MS);
  await advance(undefined);

  const { incidents } = await client.send<{ incidents: Incident[] }>("GET", "/v1/incidents");
  const { link } = await client.send<{ link: string }>("GET", `/v1/incidents/${incidents[0]?.id}/link`);
  say(
    `${counted(events, "event")} with ${counted(errors, "error")} became ${counted(incidents.length, "incident")} and ${counted(posts, "channel message")}.`,
    `The service stays up at ${url} until Ctrl-C. Its token is in ${secretsPath(data)}. Try:`,
    `  holdup show ${incidents[0]?.id} --url ${url} --data ${data}`,
    `  holdup commits --url ${url} --data ${data}`,
    "The incident's page:",
    `  ${link}`,
  );
  await stopped;
  await stop();
}
