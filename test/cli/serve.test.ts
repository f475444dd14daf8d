import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseEnv } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { startRuntime } from "../../src/cli/running/runtime.ts";
import { holdup, running, serving } from "../support/command.ts";
import * as f from "../support/flux.ts";
import { seeded } from "../support/random.ts";
import { scratch, startSlack } from "../support/service.ts";
import { recording } from "../support/timetable.ts";

const QUICK = { HOLDUP_CONFIG: '{"settle": "2s"}' };

/** The recording, moved to end just now, and cut where the repair begins. */
function waitingParent() {
  const events = recording("waiting-parent");
  const shift = Date.now() - Date.parse(events.at(-1).timestamp);
  const moved = events.map((event) => f.stamped(event, Date.parse(event.timestamp) + shift));
  const repair = moved.findIndex(({ message }) => message.includes("fix(envoy-gateway)"));
  return [moved.slice(0, repair), moved.slice(repair)];
}

async function expectOneResolved({ caller }, slack) {
  await expect.poll(() => caller.incidents()).toMatchObject([{ root: { name: "envoy-gateway" }, recovery: "fixed" }]);
  await expect.poll(() => slack.messages.map(({ text }) => [...text][0])).toEqual(["🟢", "🟢"]);
  expect(slack.posts).toMatchObject([
    { firstText: expect.stringContaining("envoy-gateway failed and its release was rolled back") },
  ]);
}

test("a cascade is one message and one incident, across a kill -9 between the post and the repair", async () => {
  const [data, slack, [fault, repair]] = [scratch(), await startSlack(), waitingParent()];
  slack.now = Date.now;
  const first = await serving(data, { ...QUICK, ...slack.variables });
  for (const event of fault) expect((await first.caller.deliver(event)).status).toBe(202);
  await expect.poll(() => slack.posts).toHaveLength(1);
  await first.kill("SIGKILL");
  const second = await serving(data, { ...QUICK, ...slack.variables });
  for (const event of repair) expect((await second.caller.deliver(event)).status).toBe(202);
  await expectOneResolved(second, slack);
  expect(slack.violations).toEqual([]);
});

test.each([1, 2])("kill -9 at random moments loses nothing that got a 202, and doubles no message (seed %i)", async (seed) => {
  const [data, slack, random] = [scratch(), await startSlack(), seeded(seed)];
  const [fault, repair] = waitingParent();
  const start = () => serving(data, { ...QUICK, ...slack.variables });
  let service = await start();
  const crash = async (afterMs) => {
    await sleep(afterMs);
    await service.kill("SIGKILL");
    service = await start();
  };
  // As Flux does, an event is sent again unless it was answered.
  const send = async (events) => {
    const doomed = random.between(0, events.length - 1);
    for (const [index, event] of events.entries()) {
      const answer = service.caller.deliver(event).catch(() => undefined);
      if (index === doomed) await crash(random.between(0, 8));
      if ((await answer)?.status !== 202) expect((await service.caller.deliver(event)).status).toBe(202);
    }
  };
  await send(fault);
  await crash(random.between(500, 2200));
  await expect.poll(() => slack.posts).toHaveLength(1);
  await send(repair);
  await crash(random.between(500, 1500));
  await expectOneResolved(service, slack);
});

test("one cluster's flood does not hold another's incident up", async () => {
  const slack = await startSlack();
  const { caller } = await serving(scratch(), { ...QUICK, ...slack.variables });
  const statuses = new Set();
  const flood = async (sender) => {
    for (let count = 0; slack.posts.length === 0 && count < 5000; count++) {
      statuses.add(
        (await caller.deliver(f.stamped(f.heartbeat(`app-${sender}-${count}`, "a"), Date.now()), { cluster: "noisy" })).status,
      );
    }
  };
  await Promise.all([
    ...Array.from({ length: 16 }, (_, sender) => flood(sender)),
    caller.deliver(f.stamped(f.buildFails("web", "a"), Date.now())),
  ]);
  expect([[...statuses], slack.posts]).toMatchObject([
    [202],
    [{ text: expect.stringContaining("prod: Kustomization web cannot be built") }],
  ]);
});

test("serve makes and keeps its secrets, prints neither, records what arrives, and stops with its launcher", async () => {
  const data = scratch();
  const record = join(data, "recording.jsonl");
  const start = () => running(["serve", "--data", data, "--record", record], /holdup demo/);
  const first = await start();
  const secrets = parseEnv(readFileSync(join(data, "secrets.env"), "utf8"));
  first.child.kill("SIGKILL");
  await first.closed;
  await expect(fetch(`${first.caller.url}/healthz`)).rejects.toThrow();

  const { caller, stdout } = await start();
  const event = f.stamped(f.gitFails("fleet", "bot:hunter2@git.example.com", "authentication required"), Date.now());
  const options = { key: secrets.HOLDUP_INGEST_KEY, cluster: "edge" };
  expect([(await caller.deliver(event)).status, (await caller.deliver(event, options)).status]).toEqual([401, 202]);
  expect(await holdup(["incidents", "--data", data, "--url", caller.url])).toMatchObject({ code: 0 });
  expect(statSync(join(data, "secrets.env")).mode & 0o077).toBe(0);
  for (const secret of [...Object.values(secrets), "hunter2"])
    expect(stdout + readFileSync(record, "utf8")).not.toContain(secret);
  expect(JSON.parse((await holdup(["replay", record, "--json"])).stdout).incidents).toMatchObject([{ cause: "source-auth" }]);

  await caller.deliver(event, { ...options, cluster: "other" });
  expect((await holdup(["replay", record])).stderr).toContain("Choose one with --cluster");
  expect((await holdup(["replay", record, "--cluster", "other"])).stdout).toContain("1 input, 1 incident");
  expect((await holdup(["serve", "--data", scratch(), "--port", new URL(caller.url).port])).stderr).toContain("is in use");
});

test.runIf(process.platform === "linux")("the address that is announced is the one that --host gives", async () => {
  const options = { script: "dist/worker.js", host: "127.0.0.2", port: 0, data: scratch(), variables: {}, onLog: () => {} };
  const { url, stop } = await startRuntime(options);
  onTestFinished(stop);
  expect([new URL(url).hostname, (await fetch(`${url}/healthz`)).status]).toEqual(["127.0.0.2", 200]);
});

test("a second serve on one folder refuses, and the first goes on", async () => {
  const data = scratch();
  const { caller } = await serving(data);
  expect(await holdup(["serve", "--data", data, "--port", "0"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(`${data} is in use by another`),
  });
  expect((await caller.deliver(f.stamped(f.buildFails("web", "a"), Date.now()))).status).toBe(202);
});

test("serve refuses a folder that it cannot write", async () => {
  const data = scratch();
  // Permissions would not stop root.
  writeFileSync(join(data, "state"), "");
  for (const folder of [data, join(data, "state", "below")]) {
    expect(await holdup(["serve", "--data", folder, "--port", "0"])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(`${folder} cannot be written`),
    });
  }
});

const childOf = (pid) => Number(readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8"));

test.runIf(process.platform === "linux")(
  "a workerd that outlives both launcher and command makes way for the next serve",
  async () => {
    const data = scratch();
    const { child, caller } = await serving(data);
    const command = childOf(child.pid);
    // Stopped first, neither can see the other die and tidy up.
    for (const signal of ["SIGSTOP", "SIGKILL"]) for (const pid of [child.pid, command]) process.kill(pid, signal);
    expect((await fetch(`${caller.url}/healthz`)).status).toBe(200);
    const next = await serving(data);
    await expect(fetch(`${caller.url}/healthz`)).rejects.toThrow();
    expect((await next.caller.deliver(f.stamped(f.buildFails("web", "a"), Date.now()))).status).toBe(202);
  },
);

test.runIf(process.platform === "linux")("workerd does not outlive a command that is killed outright", async () => {
  const { child, caller, closed } = await serving(scratch());
  process.kill(childOf(child.pid), "SIGKILL");
  await closed;
  await expect.poll(() => fetch(`${caller.url}/healthz`).catch(() => "gone")).toBe("gone");
});

test.each([
  [{ HOLDUP_CONFIG: '{"tokens": {"ci": {}}}' }, /HOLDUP_TOKEN_CI is not set/],
  [{ HOLDUP_CONFIG: '{"settle": 30}' }, /HOLDUP_CONFIG: settle: must be a duration, such as 30s/],
  [{ HOLDUP_CONFIG: "settle=30s" }, /HOLDUP_CONFIG must be a JSON object/],
  [{ HOLDUP_CONFIG: '{"ignore": {"rules": [{"nmae": "a"}]}}' }, /nmae/],
  [{ SLACK_BOT_TOKEN: "xoxb-1" }, /SLACK_CHANNEL is not set.*channel's ID/],
  [{ SLACK_BOT_TOKEN: "xoxb-1", SLACK_CHANNEL: "#deploys" }, /SLACK_CHANNEL: must be a channel's ID/],
  [{ HOLDUP_PUBLIC_URL: "holdup.example.com" }, /HOLDUP_PUBLIC_URL: must be an http or https URL/],
  [{ DYNAMODB_TABLE: "holdup" }, /AWS_REGION is not set/],
])("a bad setting stops serve: %j", async (env, error) => {
  expect(await holdup(["serve", "--data", scratch()], { env })).toMatchObject({ code: 1, stderr: expect.stringMatching(error) });
});

test("the demo shows each message and the held commit going live, and ends with a link to the incident's page", async () => {
  const { stdout } = await running(["demo"], /signature=\w{64}/);
  expect(stdout).toMatch(
    /Holdup posts:\n.*🔴 prod: Deployment web\/frontdoor .*holding up.*replies in the thread:\n.*🟢.*1 incident and 1 channel message/s,
  );
  expect(stdout).toMatch(/\(5f599f7\) is held: .*\(5f599f7\) is live, after/s);
  expect(stdout).toContain('Why: container frontdoor crashes with exit code 1: "unknown directive');
  expect(await (await fetch(stdout.trim().split(/\s/).at(-1))).text()).toContain("frontdoor was fixed");
});
