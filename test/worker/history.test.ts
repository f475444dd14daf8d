// One suite for both stores, through the API.
import { describe, expect, test } from "vitest";
import { startDynamo } from "../support/dynamo.ts";
import * as f from "../support/flux.ts";
import { CRASH_LOOP, FIX } from "../support/monolith.ts";
import { expectProblem, scratch, startService, startWithSlack } from "../support/service.ts";

const DAY = 24 * f.HOUR;
const names = (incidents) => incidents.map(({ root }) => root.name);
const failures = (from, count) =>
  Array.from({ length: count }, (_, index) => [`${from + index}:00`, f.buildFails(`app-${from + index}`, "a")]);

describe.each(["embedded", "DynamoDB", "a grudging DynamoDB"])("%s", (store) => {
  async function start(policy = {}) {
    const dynamo = store === "embedded" ? undefined : await startDynamo();
    if (store === "a grudging DynamoDB") dynamo.mode = "grudging";
    return Object.assign(
      await startService({ policy: { digest: { enabled: false }, ...policy }, variables: dynamo?.variables }),
      { dynamo },
    );
  }

  test("keeps an incident and its timeline, and pages through the timeline", async () => {
    const service = await start();
    await service.play([...CRASH_LOOP, ...FIX, ["45:00"]]);
    const [incident, ...others] = await service.incidents();
    const path = `/v1/incidents/${incident.id}`;
    const { entries } = await service.get(`${path}/timeline`);
    const paged = [];
    for (let cursor = ""; cursor !== null; ) {
      const page = await service.get(`${path}/timeline?limit=3${cursor && `&cursor=${cursor}`}`);
      paged.push(...page.entries);
      cursor = page.nextCursor;
    }
    expect(others).toEqual([]);
    expect(await service.get(path)).toEqual(incident);
    expect(incident).toMatchObject({ recovery: "fixed", affectedCount: 29, posted: true });
    expect(entries.map(({ at }) => Date.parse(at))).toEqual(entries.map(({ at }) => Date.parse(at)).sort((a, b) => a - b));
    expect(entries.find(({ type }) => type === "failure").count).toBe(2);
    expect(paged).toEqual(entries);
    expect(service.dynamo?.operations ?? []).not.toContain("Scan");
  });

  test("filters by cluster, status, time, cause and root", async () => {
    const service = await start();
    await service.play([...failures(1, 2), ["3:00", f.heartbeat("app-1", "b")], ["5:00", f.webhookFails("app-3", "a")]]);
    await service.play([...failures(7, 1), ["9:00"]], { cluster: "staging" });
    for (const [query, expected] of [
      ["", ["app-7", "policy-webhook", "app-2", "app-1"]],
      ["cluster=staging&status=&since=&limit=&cursor=", ["app-7"]],
      ["status=resolved", ["app-1"]],
      ["status=open&cluster=prod", ["policy-webhook", "app-2"]],
      ["since=2026-01-05T14:04:00Z", ["app-7", "policy-webhook", "app-2"]],
      ["since=2026-01-05T14:02:30Z&until=2026-01-05T14:01:30Z", ["app-1"]],
      ["cause=webhook-unavailable", ["policy-webhook"]],
      ["root=app-*&cluster=prod", ["app-2", "app-1"]],
      ["root=Service/policy/policy-webhook", ["policy-webhook"]],
      ["root=webhook", []],
      ["cluster=Stag*", ["app-7"]],
      ["cluster=dev,+prod+&status=open", ["policy-webhook", "app-2"]],
      ["since=5m", ["app-7", "policy-webhook", "app-2"]],
      ["since=7d&until=450s", ["app-1"]],
      [`root=${encodeURIComponent("' OR 1=1 --%")}`, []],
    ]) {
      expect(names(await service.incidents(query)), query).toEqual(expected);
    }
  });

  test.each(["", "since=7d&"])("a search finds what a list shows, any blocker, and what was held (%s)", async (filter) => {
    const service = await start();
    const blockers = ["Deployment/tools/reloader", "DaemonSet/net/cilium-envoy"];
    await service.play([
      ["0:00", f.heartbeat("gate", "a"), f.heartbeat("wiki", "a")],
      ["1:00", f.timesOut("gate", "b", f.MINUTE, ...blockers), f.waits("wiki", "b")],
      ["2:00"],
    ]);
    await service.play([...failures(3, 1), ["5:00"]], { cluster: "staging" });
    const [{ id }] = await service.incidents("cluster= PROD,");
    await service.call("POST", `/v1/incidents/${id}/acknowledge`, { by: "Ada" });
    for (const [q, expected] of [
      ["Deployment tools/reloader", ["prod"]],
      [" ENVOY ", ["prod"]],
      ["wiki", ["prod"]],
      ["holding up 2", ["prod"]],
      ["build-failed staging", ["staging"]],
      ["kustomization/*/app-*", ["staging"]],
      ["kustomization", ["staging", "prod"]],
      ["self-healed", []],
      ["open envoy", ["prod"]],
      ["acknowledged by ada", ["prod"]],
      ["envoy staging", []],
      ["%", []],
    ]) {
      const found = await service.incidents(filter + new URLSearchParams({ q }));
      expect(
        found.map(({ cluster }) => cluster),
        q,
      ).toEqual(expected);
    }
  });

  test("a search finds an incident by its commit, its why and its error", async () => {
    const service = await start();
    const error = "kustomize build failed: accumulating resources: open overlays/blue.yaml: no such file or directory";
    await service.play([
      ["0:00", f.heartbeat("web", "a"), f.heartbeat("wiki", "a")],
      ["1:00", f.commit("d52f5f8", "Move the Blue overlay"), f.fails("web", "d52f5f8", "BuildFailed", error)],
      ["2:00", f.webhookFails("wiki", "a")],
      ["3:00"],
    ]);
    const [{ why }] = await service.incidents("root=web");
    for (const q of ["d52f5f8", f.sha("d52f5f8"), "move the blue overlay", why, "accumulating resources"])
      expect(names(await service.incidents(String(new URLSearchParams({ q })))), q).toEqual(["web"]);
  });

  test.each(["", "status=open&"])("cursors neither skip nor repeat while incidents arrive and change (%s)", async (filter) => {
    const service = await start();
    await service.play([...failures(1, 7), ["9:00"]]);
    const seen = [];
    for (let cursor = "", minute = 10; cursor !== null; minute += 2) {
      const page = await service.get(`/v1/incidents?${filter}limit=2${cursor && `&cursor=${cursor}`}`);
      seen.push(...names(page.incidents));
      cursor = page.nextCursor;
      await service.play([
        [`${minute}:00`, f.buildFails(`new-${minute}`, "a"), f.buildFails("app-2", `r${minute}`)],
        [`${minute + 1}:00`],
      ]);
    }
    expect(seen).toEqual([7, 6, 5, 4, 3, 2, 1].map((index) => `app-${index}`));
  });

  test("an older version never replaces a newer one", async () => {
    const service = await start();
    await service.play([...failures(1, 1), ["2:00"]]);
    const [old] = await service.incidents();
    await service.play([["3:00", f.heartbeat("app-1", "b")], ["4:00"]]);
    expect((await service.call("POST", "/v1/import", { changes: [{ incident: old, entries: [] }] })).status).toBe(204);
    expect(await service.incidents()).toMatchObject([{ status: "resolved" }]);
  });

  test("an older entry never replaces a newer one", async () => {
    const service = await start();
    await service.play([...failures(1, 1), ["2:00"]]);
    const [incident] = await service.incidents();
    const timeline = async () => (await service.get(`/v1/incidents/${incident.id}/timeline`)).entries;
    const entries = await timeline();
    await service.play([["3:00", f.buildFails("app-1", "a")], ["4:00"]]);
    const later = await timeline();
    expect(later[0]).toMatchObject({ key: entries[0].key, count: 2 });
    await service.call("POST", "/v1/import", { changes: [{ incident, entries }] });
    expect(await timeline()).toEqual(later);
  });

  test("an incident of any size fits, with its whole count", async () => {
    const service = await start();
    const long = (index) => `${"n".repeat(60)}/${String(index).padEnd(250, "x")}`;
    await service.advance("0:00");
    await service.send(f.heartbeat("gate", "a"));
    for (let index = 0; index < 1200; index += 50)
      await Promise.all(Array.from({ length: 50 }, (_, step) => service.send(f.waits(long(index + step), "b"))));
    await service.play([["0:10", f.buildFails("gate", "b")], ["3:00"]]);
    const [incident] = await service.incidents();
    expect(incident).toMatchObject({
      affectedCount: 1201,
      affected: expect.arrayContaining([expect.objectContaining({ name: "gate", role: "failing" })]),
    });
    expect(JSON.stringify(incident).length).toBeLessThan(400_000);
  });

  test("what has ended expires, and what is open stays", async () => {
    const service = await start({ retention: "3d", remindEvery: "0s", silentAfter: "100d" });
    const stalls = f.upgradeFails("apps/stalled", "template: broken");
    await service.play([["0:30", stalls], ...failures(1, 1), ["2:00", f.heartbeat("app-1", "b")], ["3:00"]]);
    const [ended] = await service.incidents("status=resolved");
    await service.advance(f.START + 5 * DAY);
    expect(names(await service.incidents())).toEqual(["stalled"]);
    expect(names(await service.incidents("since=2026-01-01"))).toEqual(["stalled"]);
    await expectProblem(service.call("GET", `/v1/incidents/${ended.id}/timeline`), 404, /no incident/);
  });

  test("the digest splits an episode between two weeks, and compares them", async () => {
    const service = await start({ silentAfter: "100d" });
    const monday = Date.parse("2026-01-12T00:00:00Z");
    await service.play([
      ["0:00", f.buildFails("gone", "a")],
      ["10:00", f.heartbeat("gone", "b")],
      [monday - 20 * f.MINUTE, f.buildFails("web", "a")],
      [monday + 10 * f.MINUTE, f.heartbeat("web", "a")],
      [monday + f.HOUR],
    ]);
    expect(await service.get("/v1/digest")).toMatchObject({
      week: "2026-W02",
      ranking: [
        { root: { name: "web" }, blockedMinutes: 20, flakes: 0 },
        { root: { name: "gone" }, blockedMinutes: 10 },
      ],
    });
    expect(await service.get("/v1/digest?week=2026-W03")).toMatchObject({
      ranking: [{ blockedMinutes: 10, flakes: 1, previousBlockedMinutes: 20 }],
      gone: [{ root: { name: "gone" } }],
    });
  });
});

test("with the Worker's storage wiped, history still reads from the table, and its open incidents can be closed", async () => {
  const { variables } = await startDynamo();
  const service = await startService({ variables });
  await service.play([...failures(1, 2), ["5:00"]]);
  const before = await service.incidents();
  await service.restart({ data: scratch() });
  expect(await service.incidents()).toEqual(before);
  expect((await service.get(`/v1/incidents/${before[0].id}/timeline`)).entries.length).toBeGreaterThan(1);
  expect(await (await service.call("POST", `/v1/incidents/${before[0].id}/resolve`)).json()).toMatchObject({
    recovery: "unknown",
  });
  expect(await (await service.call("DELETE", "/v1/clusters/prod")).json()).toEqual({ closed: 1 });
  expect(await service.incidents("status=open")).toEqual([]);
});

test.each(["away", "throttling"])("while DynamoDB is %s for an hour Slack goes on, and nothing is lost", async (mode) => {
  const dynamo = await startDynamo();
  const { service, slack } = await startWithSlack({ variables: dynamo.variables, policy: { silentAfter: "1d" } });
  dynamo.mode = mode;
  await service.play([...failures(1, 1), ["20:00", f.heartbeat("app-1", "b")], ["60:00"]]);
  expect([slack.posts.length, slack.replies.length]).toEqual([1, 1]);
  await expectProblem(service.call("GET", "/v1/incidents"), 503, /History is not available/);
  dynamo.mode = "well";
  await service.advance("63:00");
  const [incident] = await service.incidents();
  const { entries } = await service.get(`/v1/incidents/${incident.id}/timeline`);
  expect(incident.recovery).toBe("fixed");
  expect(entries.map(({ type }) => type)).toEqual(["failure", "opened", "slack", "recovered", "resolved", "slack", "slack"]);
});
