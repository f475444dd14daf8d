import { expect, test } from "vitest";
import { incidentSchema } from "../../src/incident/incident.ts";
import * as f from "../support/flux.ts";
import { expectProblem, startService, startWithSlack } from "../support/service.ts";

const WEB = f.timesOut("web", "a", f.MINUTE, "Deployment/apps/web");
const texts = ({ checks }) => checks.map(({ text }) => text).join(" ");

test("every route in /openapi.json is behind the token, unless it says what else it takes", async () => {
  const service = await startService();
  const { paths, components } = await (await fetch(`${service.url}/openapi.json`)).json();
  const operations = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, { security }]) => ({ path, method, security })),
  );
  expect(Object.keys(paths)).toEqual(
    expect.arrayContaining([
      "/v1/clusters/{cluster}/events",
      "/v1/clusters/{cluster}/snapshots",
      "/v1/incidents",
      "/v1/incidents/{id}",
      "/v1/incidents/{id}/timeline",
      "/v1/digest",
    ]),
  );
  expect(components.schemas.Incident.required).toEqual(expect.arrayContaining(["root", "affectedCount", "recovery"]));
  expect(
    operations
      .filter(({ security }) => !security)
      .map(({ path }) => path)
      .sort(),
  ).toEqual(["/healthz", "/openapi.json"]);
  for (const { path, method } of operations.filter(({ security }) => security)) {
    await expectProblem(fetch(service.url + path.replace(/\{\w+\}/, "a"), { method: method.toUpperCase() }), 401, /./);
  }
});

test("every route in /openapi.json has an operationId of its own", async () => {
  const { paths } = await (await fetch(`${(await startService()).url}/openapi.json`)).json();
  const ids = Object.entries(paths).flatMap(([path, methods]) =>
    Object.values(methods).map(({ operationId = path }) => operationId),
  );
  expect(ids.filter((id, index) => !/^[a-z]\w+$/.test(id) || ids.indexOf(id) !== index)).toEqual([]);
});

test("a silence that could never match is refused, and whoever ends one is named", async () => {
  const service = await startService();
  const add = (match) => service.call("POST", "/v1/silences", { duration: "1h", author: "ada", reason: "work", ...match });
  for (const [match, detail] of [
    [{ name: "apps/web" }, /^name.*without its kind or namespace/],
    [{ name: "web, api" }, /^name/],
    [{ name: "web|api" }, /^name/],
    [{ cluster: "prod_eu" }, /^cluster/],
    [{ namespace: "shop.*" }, /^namespace/],
    [{ kind: "apps/v1" }, /^kind/],
    [{ kind: "deployments" }, /^kind.*Deployment/],
    [{ kind: "HR" }, /^kind.*HelmRelease/],
  ])
    await expectProblem(add(match), 400, detail);
  await service.play([["1:00", WEB], ["2:00"]]);
  const { id } = await (await add({ cluster: "Dev, prod", kind: "deployment", namespace: "Apps", name: " web " })).json();
  const [incident] = await service.incidents();
  expect(incident.silenced.by).toBe("ada");
  expect((await service.call("DELETE", `/v1/silences/${id}?by=grace`)).status).toBe(200);
  expect(JSON.stringify(await service.get(`/v1/incidents/${incident.id}/timeline`))).toContain("grace ended the silence");
});

test("bad input gets 400 with the field's name, and an unknown id 404", async () => {
  const service = await startService();
  for (const [path, status, detail] of [
    ["/v1/incidents?cursor=nonsense", 400, /^cursor/],
    ["/v1/incidents?limit=0", 400, /^limit/],
    ["/v1/incidents?limit=many", 400, /^limit/],
    ["/v1/incidents?status=bad", 400, /^status.*open/],
    ["/v1/incidents?since=yesterday", 400, /^since.*RFC 3339/],
    ["/v1/incidents?cause=gremlins", 400, /^cause/],
    ["/v1/incidents?clutser=prod", 400, /clutser/],
    ["/v1/digest?week=2026-W54", 400, /^week/],
    ["/v1/incidents/nothing", 404, /no incident/],
    ["/v1/incidents/nothing/timeline", 404, /no incident/],
    ["/v1/nothing", 404, /no route/],
  ]) {
    await expectProblem(service.call("GET", path), status, detail);
  }
  const silence = { name: "web", duration: "1h", author: "oncall", reason: "work" };
  await expectProblem(service.call("POST", "/v1/silences", { ...silence, nmae: "x" }), 400, /nmae/);
  await expectProblem(service.call("POST", "/v1/silences", { ...silence, duration: "1y" }), 400, /^duration/);
  await expectProblem(service.call("POST", "/v1/silences", { ...silence, name: undefined }), 400, /Give a cluster/);
  await expectProblem(service.call("POST", "/v1/silences", { ...silence, reason: "x".repeat(20_000) }), 413, /16 KiB/);
});

test("no number of wrong tokens locks the right one out", async () => {
  const service = await startService();
  const guess = () => fetch(`${service.url}/v1/incidents`, { headers: { authorization: "Bearer guess" } });
  for (let count = 0; count < 40; count++) await expectProblem(guess(), 401, /token is wrong/);
  expect(await service.incidents()).toEqual([]);
});

test("a token that is too short opens nothing, and events are still taken", async () => {
  const service = await startService({ script: "dist/worker.js", variables: { HOLDUP_API_TOKEN: "hunter2" } });
  const answer = fetch(`${service.url}/v1/incidents`, { headers: { authorization: "Bearer hunter2" } });
  await expectProblem(answer, 503, /HOLDUP_API_TOKEN must have at least 16 characters/);
  await service.send(WEB);
});

test("a merged incident leads to its survivor", async () => {
  const service = await startService();
  await service.play(f.MERGING);
  const [[survivor], [merged]] = [await service.incidents(), await service.incidents("status=merged")];
  const response = await service.call("GET", `/v1/incidents/${merged.id}`);
  expect(incidentSchema.parse(await response.json()).mergedInto).toBe(survivor.id);
  expect(response.headers.get("link")).toContain(`/v1/incidents/${survivor.id}`);
  await expectProblem(service.call("POST", `/v1/incidents/${merged.id}/resolve`), 409, survivor.id);
});

test("resolve closes an incident with a trace, never green, and the next error reopens it", async () => {
  const { service, slack } = await startWithSlack();
  await service.play([["0:00", f.heartbeat("x", "a")], ["1:00", WEB, f.waits("x", "b")], ["3:00"]]);
  const [{ id }] = await service.incidents();
  const response = await service.call("POST", `/v1/incidents/${id}/resolve`, { by: "oncall", reason: "it is gone" });
  expect(await response.json()).toMatchObject({ status: "resolved", recovery: "unknown", heldCount: 2 });
  expect((await service.get(`/v1/incidents/${id}/timeline`)).entries).toContainEqual(
    expect.objectContaining({ type: "closed", text: "oncall resolved this incident by hand: it is gone" }),
  );
  await expectProblem(service.call("POST", `/v1/incidents/${id}/resolve`), 409, /already resolved/);
  await service.advance("15:00");
  expect(slack.messages.map(({ text }) => [...text][0])).toEqual(["⚪", "⚪"]);
  await service.play([["16:00", f.timesOut("web", "a", f.MINUTE + 1, "Deployment/apps/web")], ["17:00"]]);
  expect(await service.incidents()).toMatchObject([{ id, status: "open", episodeCount: 2 }]);
});

test("forget closes all of a cluster with a trace, and its silence is no longer an incident", async () => {
  const service = await startService();
  await service.play([["0:00", f.heartbeat("x", "a")], ["1:00", WEB], ["40:00"]]);
  expect(await (await service.call("DELETE", "/v1/clusters/prod?by=oncall")).json()).toEqual({ closed: 2 });
  await service.advance("600:00");
  const incidents = await service.incidents();
  expect(incidents.map(({ recovery }) => recovery)).toEqual(["unknown", "unknown"]);
  expect(JSON.stringify(await service.get(`/v1/incidents/${incidents[0].id}/timeline`))).toContain("oncall forgot the cluster");
  expect((await service.get("/v1/clusters")).clusters).toEqual([]);
  await expectProblem(service.call("DELETE", "/v1/clusters/prod"), 404, /no cluster prod/);
  await service.play([["601:00", f.heartbeat("x", "a")], ["602:00"]]);
  expect((await service.get("/v1/clusters")).clusters).toMatchObject([{ name: "prod", objects: 1 }]);
});

test("a rule that matches nothing is listed as unused, and a new policy applies to what is open", async () => {
  const rules = [
    { name: "web", ignoreInProgress: true },
    { name: "nothing", ignoreFailed: true },
  ];
  const { service, slack } = await startWithSlack({ policy: { ignore: { rules } } });
  await service.play([["1:00", WEB], ["3:00"]]);
  expect((await service.get("/v1/ignore-rules")).rules.map(({ unused }) => unused)).toEqual([false, true]);
  expect([await service.incidents(), slack.posts]).toMatchObject([[{ muted: true }], []]);
  await service.restart({ policy: {} });
  await service.play([["4:00", f.heartbeat("x", "a")], ["40:00"]]);
  expect(slack.posts[0].text).toContain("web is not ready");
});

test("/v1/clusters names what each cluster does not send", async () => {
  const service = await startService();
  await service.send([f.heartbeat("parent", "a"), f.applies("parent", "a", "Kustomization/team/app created")], {
    cluster: "uncovered",
  });
  await service.send(f.heartbeat("web", "a"), { cluster: "well" });
  await service.send(WEB, { cluster: "errors" });
  await service.send(f.passes("web", "a"), { cluster: "beatless" });
  await service.deliver("{}", { cluster: "keyless", key: "wrong" });
  await service.advance("5:00");
  await expect
    .poll(async () =>
      Object.fromEntries((await service.get("/v1/clusters")).clusters.map((cluster) => [cluster.name, texts(cluster)])),
    )
    .toEqual({
      beatless: expect.stringContaining("no heartbeats"),
      errors: expect.stringContaining("only errors"),
      keyless: expect.stringContaining("wrong signature"),
      uncovered: expect.stringContaining("No Alert covers Kustomization in namespace team"),
      well: "It sends errors, changes and heartbeats.",
    });
});

test("/metrics counts what is open and what Slack was told, and each decision is a line of the log", async () => {
  const { service } = await startWithSlack();
  await service.play([["1:00", WEB], ["2:00"]]);
  const metrics = await (await service.call("GET", "/metrics")).text();
  expect(metrics).toContain('holdup_open_incidents{cluster="prod",cause="workload-not-ready"} 1');
  expect(metrics).toContain('holdup_slack_calls_total{method="post",result="ok"} 1');
  await expect
    .poll(() => service.logs.map((line) => JSON.parse(line)).map(({ decision, reason }) => [decision, reason].join()))
    .toEqual(["incident,", "not-posted,settling", "slack,new-incident"]);
});
