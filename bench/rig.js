import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { Agent, request } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { build } from "esbuild";
import { workerOptions } from "../scripts/options.js";
import { startRuntime } from "../src/cli/running/runtime.ts";
import { clusterKey } from "../src/flux/ingest-keys.ts";
import { signatureOf } from "../src/flux/signature.ts";
import { CHANNEL, SlackServer, TOKEN } from "../test/support/slack-server.ts";

const KEY = "a-key-for-the-benchmarks";
export const SENDERS = 32;

export function report(name, figure, holds) {
  console.log(`${holds === undefined ? "     " : holds ? "ok   " : "MISS "}${name}: ${figure}`);
  if (holds === false) process.exitCode = 1;
}

export function percentile(values, share) {
  return values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * share))];
}

export const median = (values) => percentile(values, 0.5);
export const whole = (value) => Math.round(value).toLocaleString("en-US");

export async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

export async function until(condition, what) {
  for (let tries = 0; !(await condition()); tries++) {
    if (tries === 600) throw new Error(`Gave up waiting for ${what}`);
    await sleep(200);
  }
}

const SCRATCH = mkdtempSync(join(tmpdir(), "holdup-bench-"));
process.on("exit", () => rmSync(SCRATCH, { recursive: true, force: true }));

export const scratch = () => mkdtempSync(join(SCRATCH, "run-"));

/** A request that is signed beforehand, so that signing is not measured. */
export function signed(value, cluster = "prod", route = "events") {
  const body = JSON.stringify(value);
  return {
    path: `/v1/clusters/${cluster}/${route}`,
    body,
    headers: { "x-signature": signatureOf(clusterKey(KEY, cluster), body) },
  };
}

const agent = new Agent({ keepAlive: true });

/** Sends each request once, from several senders at a time. Gives the rate, and each answer's time. */
export async function load(url, requests, senders = SENDERS) {
  const times = [];
  let next = 0;
  const sender = async () => {
    while (next < requests.length) {
      const { path, body, headers } = requests[next++];
      const start = performance.now();
      const [response] = await once(request(url + path, { method: "POST", headers, agent }).end(body), "response");
      await once(response.resume(), "end");
      if (response.statusCode >= 300) throw new Error(`${path} answered ${response.statusCode}`);
      times.push(performance.now() - start);
    }
  };
  const ms = await timed(() => Promise.all(Array.from({ length: senders }, sender)));
  return { ms, perSecond: (requests.length / ms) * 1000, times };
}

/** Runs a Worker in workerd, with a loopback Slack that keeps to Slack's rates on the real clock. */
export async function start(entry = "src/worker.ts", policy = {}, more = {}) {
  const data = scratch();
  const script = join(data, "worker.js");
  await build({ ...workerOptions, entryPoints: [entry], outdir: undefined, outfile: script });
  const slack = new SlackServer();
  if (entry === "src/worker.ts") slack.now = Date.now;
  await once(slack.server.listen(0, "127.0.0.1"), "listening");
  const variables = {
    HOLDUP_INGEST_KEY: KEY,
    HOLDUP_API_TOKEN: KEY,
    HOLDUP_CONFIG: JSON.stringify(policy),
    SLACK_BOT_TOKEN: TOKEN,
    SLACK_CHANNEL: CHANNEL,
    SLACK_API_URL: `http://127.0.0.1:${slack.server.address().port}`,
    ...more,
  };
  const { url, stop } = await startRuntime({
    script,
    host: "127.0.0.1",
    port: 0,
    data,
    variables,
    onLog: (line) => /^{"decision":"[\w-]+-failed"/.test(line) && console.error(line),
  });
  const call = async (path, body) => {
    const response = await fetch(url + path, {
      method: body ? "POST" : "GET",
      headers: { authorization: `Bearer ${KEY}`, "content-type": "application/json" },
      body: body && JSON.stringify(body),
    });
    if (!response.ok) throw new Error(`${path}: ${await response.text()}`);
    return response.status === 204 ? undefined : response.json();
  };
  return { url, data, slack, call, [Symbol.asyncDispose]: () => stop().then(() => slack.server.close()) };
}
