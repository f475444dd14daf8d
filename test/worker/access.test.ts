import { expect, test } from "vitest";
import { readConfig } from "../../src/config.ts";
import * as f from "../support/flux.ts";
import { holderOf, naming, routesOf, SHA, SILENCE, secretOf, unknownLike, valuesOf } from "../support/holders.ts";
import { kustomization, READY, snapshot } from "../support/kubernetes.ts";
import { API_TOKEN, expectProblem, startService } from "../support/service.ts";

const TOKENS = {
  ci: { access: "read", clusters: ["prod-*"] },
  team: { access: "write", clusters: ["prod-*"] },
  "wall-board": {},
};
const VALUES = valuesOf(TOKENS);

/** Whatever belongs to the clusters that `prod-*` leaves out has "classified" in its name. */
async function startFleet() {
  const rules = [{ cluster: "classified-dev", name: "classified-canary", ignoreFailed: true }];
  const service = await startService({ policy: { tokens: TOKENS, ignore: { rules } }, variables: VALUES });
  for (const [cluster, app] of [
    ["prod-eu", "shop"],
    ["classified-dev", "classified-app"],
  ]) {
    const hazard = snapshot(kustomization(`${app}-extras`, 10, READY, { dependsOn: [{ name: "missing" }] }));
    const shared = f.timesOut("gate", SHA, f.MINUTE, "Deployment/apps/gate");
    await service.send([hazard, f.commit(SHA, `Update ${app}`), f.heartbeat("base", SHA), f.buildFails(app, SHA), shared], {
      cluster,
    });
    await service.deliver("{}", { cluster });
  }
  await service.deliver("{}", { cluster: "classified-keyless", key: "wrong" });
  await service.advance("5:00");
  const thingsOf = async (cluster, app) => [
    cluster,
    (await service.incidents(`root=${app}`))[0].id,
    (await (await service.call("POST", "/v1/silences", { ...SILENCE, cluster, name: `${app}-canary` })).json()).id,
  ];
  return { service, seen: await thingsOf("prod-eu", "shop"), hidden: await thingsOf("classified-dev", "classified-app") };
}

const stateOf = (service, cluster) =>
  Promise.all([service.incidents(`cluster=${cluster}`), service.get("/v1/silences"), service.get("/v1/clusters")]);

test("no route or page shows a token what its clusters leave out, or lets one that reads change anything", async () => {
  const { service, seen, hidden } = await startFleet();
  const [all, ci, team] = await Promise.all([API_TOKEN, "ci", "team"].map((token) => holderOf(service, token)));
  const routes = await routesOf(service);
  const before = await stateOf(service, "*");
  const secret = new RegExp(["classified", ...hidden].join("|"));
  const showing = [];
  for (const [method, path] of routes) {
    const paths = [...seen.map((name) => naming(path, name)), ...(path.includes(":") ? [] : [path, `${path}?week=2026-W02`])];
    for (const each of paths) {
      const response = await ci(method, each);
      // Flux's and Slack's routes take a signature, and no token.
      const expected =
        method === "GET" ? [200, 302, 303, 400, 403, 404] : [/\/(events|snapshots)$|^\/slack/.test(path) ? 401 : 403];
      expect.soft(expected, `${method} ${each}`).toContain(response.status);
      expect.soft(await response.text(), `${method} ${each}`).not.toMatch(secret);
      if (method === "GET" && secret.test(await (await all(method, each)).text())) showing.push(path);
    }
    // What is hidden cannot be told from what does not exist.
    for (const holder of path.includes(":") || method === "GET" ? [ci, team] : []) {
      for (const name of hidden) {
        const answerFor = async (each) => {
          const response = await holder(method, naming(path, each));
          // A page says when it was made, with a fraction of a second unless that is zero.
          return [response.status, (await response.text()).replaceAll(each, "NAME").replace(/\d+(\.\d+)?/g, "0")];
        };
        expect.soft(await answerFor(name), `${method} ${naming(path, name)}`).toEqual(await answerFor(unknownLike(name)));
      }
    }
  }
  expect(showing).toEqual(
    expect.arrayContaining([
      "/",
      "/history",
      "/digest",
      "/clusters",
      "/silences",
      "/metrics",
      "/commits",
      "/v1/incidents",
      "/v1/digest",
      "/v1/checks",
    ]),
  );
  const [incidents, silences] = await stateOf(service, "*");
  expect([incidents, silences]).toEqual(before.slice(0, 2));
});

test("a token sees its own clusters whole, in pages that name no other", async () => {
  const { service, seen, hidden } = await startFleet();
  const [ci, wall] = [await holderOf(service, "ci"), await holderOf(service, "wall-board")];
  const read = async (holder, path) => (await holder("GET", path)).json();
  expect((await read(ci, "/v1/incidents")).incidents).toEqual(await service.incidents("cluster=prod-eu"));
  expect((await read(wall, "/v1/incidents")).incidents).toEqual(await service.incidents());
  expect(await read(ci, "/v1/clusters?limit=1")).toMatchObject({ clusters: [{ name: "prod-eu" }], nextCursor: null });
  expect(await read(ci, "/v1/digest?week=2026-W02")).toEqual(await service.get("/v1/digest?week=2026-W02&cluster=prod-*"));
  expect((await read(ci, "/v1/digest?week=2026-W02")).ranking).toHaveLength(2);
  expect(await (await ci("GET", "/metrics")).text()).toContain('holdup_open_incidents{cluster="prod-eu"');
  expect(await (await ci("GET", `/incidents/${seen[1]}`)).text()).toContain("shop");
  await expectProblem(ci("GET", `/v1/incidents/${hidden[1]}`), 404, /no incident/);
  await expectProblem(wall("POST", `/v1/incidents/${seen[1]}/resolve`), 403, /wall-board can only read/);
});

test("a token that may write acts only inside its clusters", async () => {
  const { service, seen, hidden } = await startFleet();
  const team = await holderOf(service, "team");
  for (const cluster of [undefined, "*", "*-eu", "pro*", "classified-dev"])
    await expectProblem(team("POST", "/v1/silences", { ...SILENCE, cluster, name: "gate" }), 403, /sees only prod-\*/);
  await expectProblem(team("POST", "/v1/import", { changes: [] }), 403, /sees only/);
  await expectProblem(team("DELETE", `/v1/silences/${hidden[2]}`), 404, /no silence/);
  const wide = await (await service.call("POST", "/v1/silences", { ...SILENCE, cluster: "*-eu" })).json();
  expect((await (await team("GET", "/v1/silences")).json()).silences).toContainEqual(wide);
  await expectProblem(team("DELETE", `/v1/silences/${wide.id}`), 403, /sees only/);
  expect((await team("POST", "/v1/silences", { ...SILENCE, cluster: "prod-e*" })).status).toBe(201);
  expect((await team("DELETE", `/v1/silences/${seen[2]}`)).status).toBe(200);
  expect((await team("POST", `/v1/incidents/${seen[1]}/resolve`)).status).toBe(200);
  expect((await service.get(`/v1/incidents/${seen[1]}`)).evidence.closedBy).toBe("Somebody with the token team");
  expect(await (await team("DELETE", "/v1/clusters/prod-eu")).json()).toEqual({ closed: 1 });
});

test("a cookie and a link follow the token that made them", async () => {
  const { service, seen, hidden } = await startFleet();
  const signIn = {
    method: "POST",
    redirect: "manual",
    headers: { origin: service.url },
    body: new URLSearchParams({ token: secretOf("ci") }),
  };
  const [cookie] = (await fetch(`${service.url}/sign-in`, signIn)).headers.getSetCookie()[0].split(";");
  const linkTo = async (id, token) => {
    const { link } = await (await (await holderOf(service, token))("GET", `/v1/incidents/${id}/link`)).json();
    return link.slice(service.url.length);
  };
  const [link, widerLink] = [await linkTo(seen[1], "ci"), await linkTo(hidden[1], API_TOKEN)];
  const statusOf = async (path, headers) => (await fetch(service.url + path, { headers, redirect: "manual" })).status;
  const statuses = async () => [await statusOf(link), await statusOf(`/incidents/${seen[1]}`, { cookie })];
  expect(await statuses()).toEqual([200, 200]);
  expect(await statusOf(widerLink, { cookie })).toBe(200);
  await service.restart({ policy: { tokens: { ci: { clusters: ["staging"] } } } });
  expect(await statuses()).toEqual([404, 404]);
  await service.restart({ policy: { tokens: TOKENS }, variables: { HOLDUP_TOKEN_CI: secretOf("rotated") } });
  expect(await statuses()).toEqual([401, 303]);
  expect(await statusOf(widerLink)).toBe(200);
});

test("a signed link names no other incident", async () => {
  const service = await startService();
  await service.play([
    ["0:00", ["first", "classified", "app"].map((name) => f.heartbeat(name, "old"))],
    ["1:00", f.buildFails("first", "a"), f.buildFails("classified", "a"), f.waits("app", "a")],
    ["4:00", f.waits("app", "a")],
    ["5:00"],
  ]);
  const [{ id }] = await service.incidents("root=first");
  expect(await (await (await holderOf(service, API_TOKEN))("GET", `/incidents/${id}`)).text()).toContain("classified");
  const page = await (await fetch((await service.get(`/v1/incidents/${id}/link`)).link)).text();
  expect([page.includes("first"), page.includes("classified")]).toEqual([true, false]);
});

test("a copy of the cookie stops working at sign-out, and other sessions go on", async () => {
  const service = await startService();
  const [leaving, staying] = [await holderOf(service, API_TOKEN), await holderOf(service, API_TOKEN)];
  expect((await leaving("GET", "/history")).status).toBe(200);
  await leaving("POST", "/sign-out");
  expect((await leaving("GET", "/history")).status).toBe(303);
  expect((await staying("GET", "/history")).status).toBe(200);
});

test("a proxy signs people in to the pages with a token, and names them", async () => {
  const { service, seen, hidden } = await startFleet();
  const through = (token, method, path) => {
    const headers = {
      authorization: `Bearer ${secretOf(token)}`,
      "x-forwarded-email": "oncall@example.com",
      origin: service.url,
    };
    return fetch(service.url + path, {
      method,
      headers,
      redirect: "manual",
      body: method === "GET" ? undefined : new URLSearchParams(),
    });
  };
  expect((await through("team", "GET", `/incidents/${hidden[1]}`)).status).toBe(404);
  expect((await through("the-proxy's-own", "GET", "/history")).headers.get("location")).toContain("/sign-in");
  expect((await through("ci", "POST", `/incidents/${seen[1]}/acknowledge`)).status).toBe(403);
  expect((await through("team", "POST", `/incidents/${seen[1]}/acknowledge`)).status).toBe(303);
  expect((await service.get(`/v1/incidents/${seen[1]}`)).acknowledged.by).toBe("oncall@example.com");
});

test.each([
  [{ ci: {} }, {}, /HOLDUP_TOKEN_CI is not set/],
  [{ ci: {} }, { HOLDUP_TOKEN_CI: "two words" }, /HOLDUP_TOKEN_CI must be printable/],
  [{ ci: {} }, { HOLDUP_TOKEN_CI: "same", HOLDUP_API_TOKEN: "same" }, /must differ from HOLDUP_API_TOKEN/],
  [{ ci: {} }, { HOLDUP_TOKEN_CI: "fifteen-letters" }, /HOLDUP_TOKEN_CI must have at least 16 characters/],
  [{ ci: { clusters: [] } }, VALUES, /tokens.ci.clusters: must name a cluster/],
  [{ ci: { cluster: ["prod"] } }, VALUES, /tokens.ci.*"cluster"/],
  [{ ci: { access: "admin" } }, VALUES, /tokens.ci.access/],
])("the tokens %j with %j are refused by name", (tokens, variables, message) => {
  expect(() => readConfig({ ...variables, HOLDUP_CONFIG: JSON.stringify({ tokens }) })).toThrow(message);
});
