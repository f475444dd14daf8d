import { expect, test } from "vitest";
import { VERSION } from "../../src/incident/version.ts";
import { against } from "../support/command.ts";
import * as f from "../support/flux.ts";
import { expectProblem, startService } from "../support/service.ts";

const reportOf = async (service) => (await service.get("/v1/clusters")).clusters[0];
const textsOf = async (service) => (await reportOf(service)).checks.map(({ text }) => text).join("\n");

test("doctor gives the versions, and what the agent may not read or could not cover", async () => {
  const service = await startService();
  await service.play([["0:00", f.heartbeat("web", "a"), { items: [] }], ["0:05"]]);
  expect(await textsOf(service)).toContain("Its agent is too old: it gives no version");
  const unread = [
    { verb: "get", group: "cert-manager.io", resource: "certificates", namespace: "shop" },
    { verb: "get", group: "", resource: "pods/log", namespace: "shop" },
    { verb: "get", group: "", resource: "pods/log", namespace: "bank" },
  ];
  const agent = { agentVersion: "0.10.0", unread, uncovered: ["tenant"], uncoveredBecause: "Give it a Secret." };
  await service.play([["1:00", { ...agent, items: [] }]]);
  const { code, stdout } = await against(service)("doctor");
  expect(code).toBe(0);
  for (const line of [
    `It runs Holdup ${VERSION}`,
    "Its agent has version 0.10.0.",
    /may not get certificates\.cert-manager\.io in shop.*\n.*Add cert-manager\.io to the chart's agent\.readGroups/,
    /may not get pods\/log in shop and bank.*\n.*agent\.logs/,
    /No Alert covers namespace tenant\.\n.*Give it a Secret\./,
  ])
    expect(stdout).toMatch(line);
});

test("a cluster that turns to sending only errors is not shown as well, until a heartbeat comes", async () => {
  const service = await startService();
  await service.play([
    ["0:00", f.heartbeat("web", "a"), f.heartbeat("shop", "a")],
    ["10:00", f.buildFails("shop", "b")],
  ]);
  expect(await textsOf(service)).toContain("It sends errors, changes and heartbeats.");
  await service.play([["21:00", f.buildFails("shop", "b")]]);
  expect(await reportOf(service)).toMatchObject({ sends: "errors-only", checks: [{ level: "warning" }] });
  await service.play([["22:00", f.heartbeat("web", "b")]]);
  expect((await reportOf(service)).sends).toBe("everything");
});

test.each([
  ["have a wrong signature", { key: "wrong" }, /X-Signature/],
  ["are malformed", {}, /observedAt/],
])("a cluster whose snapshots %s is not said to have sent none", async (_, options, reason) => {
  const service = await startService();
  await service.play([["0:00", f.heartbeat("web", "a")], ["0:05"]]);
  await expectProblem(service.call("GET", "/v1/clusters/prod/hazards"), 404, /has sent no snapshot/);
  await service.deliver({ items: [] }, { ...options, route: "snapshots" });
  await expect.poll(async () => (await reportOf(service)).snapshotsRefused).toMatch(reason);
  await expectProblem(service.call("GET", "/v1/clusters/prod/hazards"), 404, /refuses the snapshots of prod/);
  await service.play([["1:00", { items: [] }]]);
  expect((await reportOf(service)).snapshotsRefused).toBeNull();
});

test("/metrics counts each commit's time to go live once", async () => {
  const service = await startService();
  await service.play([
    ["0:00", f.heartbeat("web", "a")],
    ["2:00", f.commit("b", "Slow")],
    ["3:40", f.heartbeat("web", "b")],
    ["6:00", f.commit("c", "Quick")],
    ["6:10", f.heartbeat("web", "c")],
    ["12:00"],
  ]);
  const { commits } = await service.get("/v1/clusters/prod/commits");
  const seconds = commits
    .filter(({ subject }) => subject)
    .map(({ arrivedAt, liveAt }) => (Date.parse(liveAt) - Date.parse(arrivedAt)) / 1000);
  const metrics = await (await service.call("GET", "/metrics")).text();
  for (const line of [
    `holdup_commit_live_seconds_sum{cluster="prod"} ${seconds[0] + seconds[1]}`,
    'holdup_commit_live_seconds_bucket{cluster="prod",le="60"} 1',
    'holdup_commit_live_seconds_bucket{cluster="prod",le="+Inf"} 2',
    'holdup_commit_live_seconds_count{cluster="prod"} 2',
    `holdup_build_info{version="${VERSION}"} 1`,
    "holdup_well 1",
  ])
    expect(metrics.split("\n")).toContain(line);
  expect(metrics).not.toMatch(/slack/i);
});
