// The agent where its cluster or its settings fail it. cluster.test.ts has it at work.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect, onTestFinished, test } from "vitest";
import { holdup } from "../support/command.ts";
import { listen, sendJson, serverOf } from "../support/http.ts";
import { freePorts } from "./api-server.ts";

test.each([
  [{}, /HOLDUP_URL: is not set; HOLDUP_CLUSTER: is not set; HOLDUP_INGEST_KEY: is not set/],
  [
    { HOLDUP_URL: "holdup:8787", HOLDUP_CLUSTER: "Prod", HOLDUP_INGEST_KEY: "key" },
    /HOLDUP_URL: must be an http.*HOLDUP_CLUSTER/,
  ],
])("it names each setting that is wrong: %j", async (env, error) => {
  expect(await holdup([], { script: "dist/agent.mjs", env })).toMatchObject({ code: 1, stderr: expect.stringMatching(error) });
});

test("while the API server fails, it says why, sends nothing, stays alive, and stops when it is told to", async () => {
  const [port] = await freePorts(1);
  const sent = [];
  const server = await listen(serverOf((_, response) => sendJson(response, { message: "etcd is away" }, 500)));
  const HOLDUP_URL = await listen(serverOf(({ url }, response) => sent.push(url) && response.end()));
  const env = { HOLDUP_URL, HOLDUP_CLUSTER: "prod", HOLDUP_INGEST_KEY: "key", HOLDUP_HEALTH_PORT: port };
  const child = spawn(process.execPath, ["bin/holdup.js", "agent", "--server", server], { env });
  onTestFinished(() => child.kill());
  let log = "";
  child.stderr.on("data", (text) => {
    log += text;
  });
  await expect
    .poll(() => log.split("\n").sort())
    .toEqual(["", "Alerts: 500 etcd is away", expect.stringMatching(/^Snapshot: .*away/)]);
  expect([(await fetch(`http://127.0.0.1:${port}/healthz`)).status, sent]).toEqual([200, []]);
  child.kill("SIGTERM");
  expect(await once(child, "exit")).toEqual([0, null]);
});
