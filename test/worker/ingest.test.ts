import { expect, test } from "vitest";
import * as f from "../support/flux.ts";
import { CHECKING, CRASHING, deployment, kustomization, pod, snapshot } from "../support/kubernetes.ts";
import { API_TOKEN, expectProblem, KEY, signature, startService, startWithSlack } from "../support/service.ts";

const FAILURE = f.stamped(f.buildFails("web", "a"), f.START);

test("bad requests are refused with their cause, and change nothing", async () => {
  const service = await startService();
  const post = (headers, body) =>
    fetch(`${service.url}/v1/clusters/prod/events`, { method: "POST", headers, body, duplex: "half" });
  const body = JSON.stringify(FAILURE);
  const huge = JSON.stringify({ ...FAILURE, message: "x".repeat(3 * 2 ** 20) });
  await expectProblem(service.deliver(FAILURE, { key: "wrong" }), 401, /X-Signature/);
  await expectProblem(post({}, body), 401, /generic-hmac/);
  await expectProblem(post({ "x-signature": signature(body) }, `${body} `), 401, /X-Signature/);
  await expectProblem(service.deliver("{"), 400, /not valid JSON/);
  await expectProblem(service.deliver("[".repeat(1_000_000)), 400, /not valid JSON/);
  await expectProblem(service.deliver({ ...FAILURE, involvedObject: { kind: "Kustomization" } }), 400, /involvedObject\.name/);
  await expectProblem(service.deliver({ ...FAILURE, timestamp: "yesterday" }), 400, /timestamp.*RFC 3339/);
  await expectProblem(service.deliver(FAILURE, { cluster: "Prod_1" }), 400, /cluster's name/);
  await expectProblem(service.deliver(huge), 413, /3 MiB/);
  await expectProblem(post({ "x-signature": signature(huge) }, new Blob([huge]).stream()), 413, /3 MiB/);
  await service.advance("10:00");
  expect(await service.incidents()).toEqual([]);
});

test("the signature is of the raw bytes, in which Go has escaped < and &", async () => {
  const service = await startService();
  const body = JSON.stringify({ ...FAILURE, message: "a <b> & c" })
    .replace("<", String.raw`\u003c`)
    .replace("&", String.raw`\u0026`);
  expect((await service.deliver(body)).status).toBe(202);
  await service.advance("0:05");
  expect((await service.incidents())[0].evidence.error).toBe("a <b> & c");
});

test("an unknown kind or reason is taken, and so is a huge message of broken entries", async () => {
  const service = await startService();
  const broken = `health check failed after 1m0s: timeout waiting for: [${"Deployment/a/b status: 'In, ".repeat(85_000)}`;
  await service.send([f.event("Gadget", "a", "info", "Whirred", "whirr"), f.fails("web", "a", "HealthCheckFailed", broken)]);
  await service.advance("0:05");
  expect(await service.incidents()).toMatchObject([{ status: "open", blockers: [{ name: "b" }] }]);
});

test("keys rotate in mid-stream, are trimmed, and can be a cluster's own", async () => {
  const service = await startService({ variables: { HOLDUP_INGEST_KEY: "old\n", HOLDUP_INGEST_KEY_PROD_EU: "eu" } });
  const statuses = (cluster) =>
    Promise.all(["old", "new", "eu"].map(async (key) => (await service.deliver(FAILURE, { cluster, key })).status));
  expect(await statuses("prod")).toEqual([202, 401, 401]);
  await service.restart({ variables: { HOLDUP_INGEST_KEY: "new, old" } });
  expect(await statuses("prod")).toEqual([202, 202, 401]);
  expect(await statuses("prod-eu")).toEqual([401, 401, 202]);
  await service.restart({ variables: { HOLDUP_INGEST_KEY: "new" } });
  await service.advance("1:00");
  await service.send(f.heartbeat("web", "b"), { key: "new" });
  await service.advance("2:00");
  expect(await service.incidents("cluster=prod")).toMatchObject([{ recovery: "fixed", episodeCount: 1 }]);
});

test("a signature made with the key's trailing newline is accepted, on a large body too", async () => {
  const service = await startService();
  for (const body of [FAILURE, { ...FAILURE, message: "x".repeat(2 ** 20) }]) {
    const keys = [KEY, `${KEY}\n`, `${KEY}\r\n`, `${KEY}x`, "\n"];
    const statuses = await Promise.all(keys.map(async (key) => (await service.deliver(body, { key })).status));
    expect(statuses).toEqual([202, 202, 202, 401, 401]);
  }
});

test("a large snapshot reaches its own cluster, and the object that checks it is no cluster", async () => {
  const service = await startService();
  const sick = snapshot(kustomization("gate", 10, CHECKING, { wait: true }), deployment("web", "gate"), pod("web", CRASHING));
  const large = { ...sick, padding: "x".repeat(2 ** 20) };
  await service.play([["1:00", large], ["2:00", large], ["2:10"]]);
  expect(await service.incidents()).toMatchObject([{ cluster: "prod", root: { name: "web" } }]);
  expect((await service.get("/v1/clusters")).clusters).toMatchObject([{ name: "prod" }]);
});

test("a snapshot that is malformed, too large or older than the last changes nothing, and says why", async () => {
  const service = await startService();
  const sick = snapshot(kustomization("gate", 10, CHECKING, { wait: true }), deployment("web", "gate"), pod("web", CRASHING));
  const deliver = (body) => service.deliver(body, { route: "snapshots" });
  await service.play([["1:00", sick], ["2:00", sick], ["2:10"]]);
  const before = await service.incidents();
  await expectProblem(deliver({ observedAt: "2026-01-05T14:01:30Z", items: [] }), 409, /older than the last/);
  await expectProblem(
    deliver({ observedAt: "2026-01-05T14:02:05Z", items: [{ kind: "Kustomization", metadata: {} }] }),
    400,
    /items\.0: metadata\.name/,
  );
  await expectProblem(deliver({ items: [] }), 400, /observedAt/);
  await expectProblem(deliver("x".repeat(16 * 2 ** 20 + 1)), 413, /16 MiB/);
  await service.advance("2:20");
  expect(before).toMatchObject([{ status: "open", root: { name: "web" } }]);
  expect(await service.incidents()).toEqual(before);
});

test("a credential in an error reaches no log, message or store", async () => {
  const { service, slack } = await startWithSlack();
  await service.play([
    [
      "0:00",
      f.gitFails(
        "fleet",
        "bot:hunter2@git.example.com",
        'Get "https://git.example.com/a?token=hunter3": authentication required',
      ),
    ],
    ["5:00"],
  ]);
  const [incident] = await service.incidents();
  const everything = JSON.stringify([
    incident,
    await service.get(`/v1/incidents/${incident.id}/timeline`),
    slack.messages,
    service.logs,
  ]);
  expect(slack.posts[0].text).toContain("https://***@git.example.com");
  expect(everything).not.toMatch(/hunter|xoxb|ingest-key|api-token/);
});

test("a deployed Worker with no key or token refuses and names the setting, and offers no clock", async () => {
  const service = await startService({ script: "dist/worker.js", variables: { HOLDUP_INGEST_KEY: "", HOLDUP_API_TOKEN: "" } });
  await expectProblem(service.deliver(FAILURE, { key: "" }), 503, /HOLDUP_INGEST_KEY/);
  await expectProblem(service.call("GET", "/v1/incidents"), 503, /HOLDUP_API_TOKEN/);
  await expectProblem(fetch(service.url), 503, /HOLDUP_API_TOKEN/);
  expect((await fetch(`${service.url}/healthz`)).status).toBe(200);
  await service.restart({ variables: { HOLDUP_API_TOKEN: API_TOKEN, HOLDUP_INGEST_KEY: "a" } });
  expect((await service.call("POST", "/clock", { to: 0 })).status).toBe(415);
  await service.restart({ policy: { settle: "soon" } });
  await expectProblem(service.deliver(FAILURE, { key: "a" }), 503, /HOLDUP_CONFIG: settle: must be a duration/);
});
