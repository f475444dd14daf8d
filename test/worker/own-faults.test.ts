// Holdup never fails in silence.
import { globSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { DatabaseSync } from "node:sqlite";
import { describe, expect, test } from "vitest";
import { against } from "../support/command.ts";
import { startDynamo } from "../support/dynamo.ts";
import * as f from "../support/flux.ts";
import { listen, sendJson, serverOf } from "../support/http.ts";
import { expectProblem, scratch, startService, startWithSlack } from "../support/service.ts";
import { variantOfWorker } from "../support/variant.ts";

async function startWatchdog(path = "/ping/secret") {
  const calls = [];
  const server = serverOf((request, response, body) => {
    calls.push({ method: request.method, url: request.url, body });
    sendJson(response, {});
  });
  /** How often it is called in the next minutes. */
  const callsWithin = async (service, minutes) => {
    const before = calls.length;
    await service.advance(service.now + minutes * f.MINUTE);
    return calls.length - before;
  };
  return { calls, callsWithin, variables: { HOLDUP_WATCHDOG_URL: (await listen(server)) + path } };
}

/** The file of the Hub's store, or of the cluster that has this name. */
function storeOf(data, cluster?) {
  return globSync(`${data}/state/do/*${cluster ? "Cluster" : "Hub"}Object/????????????????*.sqlite`).find((path) => {
    using database = new DatabaseSync(path);
    database.exec("VACUUM");
    return !cluster || database.prepare("SELECT value FROM rows WHERE bucket = 'identity'").get().value.includes(cluster);
  });
}

function garbleRows(path) {
  using database = new DatabaseSync(path);
  for (const table of ["rows", "long_rows"])
    database.exec(`UPDATE ${table} SET value = substr(value, 2) WHERE bucket IN ('records', 'objects')`);
}

/** On Cloudflare there are no files to set aside. */
const WITHOUT_FILES = `
  import worker, * as real from "./src/driven-worker.ts";
  const bare = ({ SET_ASIDE, ...env }) => env;
  const hosted = (Real) => class extends Real { constructor(state, env) { super(state, bare(env)); } };
  export const [ClusterObject, HubObject] = [hosted(real.ClusterObject), hosted(real.HubObject)];
  export default { fetch: (request, env, context) => worker.fetch(request, bare(env), context) };
`;

test("the watchdog is called each minute, and not while a destination keeps failing", async () => {
  const { calls, callsWithin, variables } = await startWatchdog();
  const { service, slack } = await startWithSlack({ variables });
  expect(await callsWithin(service, 5)).toBeGreaterThanOrEqual(5);
  expect(calls[0]).toEqual({ method: "GET", url: "/ping/secret", body: "" });
  slack.down = true;
  await service.play([["5:00", f.buildFails("web", "a")], ["7:00"]]);
  expect(await callsWithin(service, 5)).toBe(0);
  expect(await (await service.call("GET", "/metrics")).text()).toContain("holdup_well 0");
  slack.down = false;
  await service.advance("15:00");
  expect(await callsWithin(service, 3)).toBe(3);
  expect(service.logs.join()).not.toContain("secret");
});

test("Alertmanager's watchdog is an alert that ends by itself", async () => {
  const { calls, callsWithin, variables } = await startWatchdog("/api/v2/alerts");
  await callsWithin(await startService({ variables }), 0.5);
  expect(JSON.parse(calls[0].body)).toMatchObject([{ labels: { alertname: "HoldupWatchdog" }, endsAt: "2026-01-05T14:03:30Z" }]);
});

describe.each([
  ["a file that is no database", (path) => writeFileSync(path, readFileSync(path).fill("A")), false],
  ["garbled rows, on Cloudflare", garbleRows, true],
])("%s", (_, damage, isHosted) => {
  async function startDamaged(cluster, more = {}) {
    const [data, watchdog] = [scratch(), await startWatchdog()];
    const script = isHosted ? await variantOfWorker(WITHOUT_FILES) : undefined;
    const { service, slack } = await startWithSlack({ data, script, variables: { ...watchdog.variables, ...more } });
    await service.send([f.heartbeat("base", "a"), f.buildFails("web", "a")]);
    await service.play([["0:00", f.heartbeat("base", "a"), f.buildFails("shop", "a")], ["2:00"]], { cluster: "staging" });
    await service.stop();
    damage(storeOf(data, cluster));
    await service.start();
    const kept = () => readdirSync(data).filter((name) => /^damaged-.*sqlite$/.test(name)).length;
    return { service, slack, kept, run: against(service), callsWithin: (minutes) => watchdog.callsWithin(service, minutes) };
  }

  test("in a cluster's store stops the watchdog and no other cluster, and forget starts it afresh", async () => {
    const { service, slack, kept, run, callsWithin } = await startDamaged("prod");
    await callsWithin(2);
    expect(await callsWithin(3)).toBe(0);
    await expectProblem(service.deliver(f.stamped(f.buildFails("web", "b"), service.now)), 500, /store of cluster prod/);
    const doctor = await run("doctor");
    expect(doctor.code).toBe(1);
    expect(doctor.stdout).toMatch(/Cluster prod\n +ERROR +The store of cluster prod cannot be read.*\n.*holdup forget prod/);
    expect(doctor.stdout).toMatch(/Cluster staging.*\n +ok/);
    expect(await (await service.call("GET", "/metrics")).text()).toContain('holdup_cluster_faults{cluster="prod"} 1');
    await service.play([["8:00", f.buildFails("blog", "b")], ["9:00"]], { cluster: "staging" });
    expect(slack.posts.at(-1).text).toContain("blog");

    expect(await run("forget prod")).toMatchObject({ code: 0, stdout: expect.stringContaining("closed 1 open incident") });
    await service.play([["10:00", f.buildFails("web", "b")], ["11:00"]]);
    expect(await service.incidents("cluster=prod")).toMatchObject([{ status: "open" }, { recovery: "unknown" }]);
    expect([await callsWithin(2), (await run("doctor")).code, kept()]).toEqual([2, 0, isHosted ? 0 : 1]);
  });

  test("in the Hub's store stops the watchdog, and after reset-hub what is open is told and can end", async () => {
    const { service, slack, kept, run, callsWithin } = await startDamaged(undefined, (await startDynamo()).variables);
    await service.send(f.buildFails("blog", "b"));
    expect(await callsWithin(3)).toBe(0);
    expect(await run("doctor")).toMatchObject({
      code: 1,
      stdout: expect.stringMatching(/Hub's store cannot be read.*\n.*reset-hub/),
    });
    expect((await service.call("GET", "/v1/clusters/prod/commits")).status).toBe(200);

    expect(await run("reset-hub")).toMatchObject({ code: 0 });
    expect(await run("reset-hub")).toMatchObject({ code: 1, stderr: expect.stringContaining("not damaged") });
    slack.messages.length = 0;
    await service.play([["10:00", f.heartbeat("base", "a")], ["33:00"]], { cluster: "staging" });
    for (const name of ["web", "shop", "blog"]) expect(slack.posts.map(({ text }) => text).join()).toContain(name);
    await service.play([["34:00", f.heartbeat("web", "b")], ["35:00"]]);
    expect(await service.incidents("root=web")).toMatchObject([{ recovery: "fixed" }]);
    expect([await callsWithin(2), kept()]).toEqual([2, isHosted ? 0 : 1]);
  });
});

test("while DynamoDB hangs, it is waited for once, and what needs no history answers", async () => {
  const dynamo = await startDynamo();
  const service = await startService({ variables: dynamo.variables });
  await service.play([["0:00", f.buildFails("web", "a")], ["1:00"]]);
  const [{ id }] = await service.incidents();
  Object.assign(dynamo, { mode: "hanging", requests: 0 });
  for (const path of ["/v1/incidents", `/v1/incidents/${id}/timeline`, "/v1/digest"])
    await expectProblem(service.call("GET", path), 503, /History is not available.*Timeout/);
  expect((await service.call("POST", `/v1/incidents/${id}/acknowledge`)).status).toBe(200);
  expect(dynamo.requests).toBe(1);
});
