// Tokens that are kept to namespaces. Whatever the team `shop` must not see has "classified" in it.
import { describe, expect, test } from "vitest";
import { against } from "../support/command.ts";
import { startDynamo } from "../support/dynamo.ts";
import * as f from "../support/flux.ts";
import { holderOf, naming, routesOf, SHA, SILENCE, secretOf, unknownLike, valuesOf } from "../support/holders.ts";
import { CRASHING, deployment, kustomization, notReady, pod, READY } from "../support/kubernetes.ts";
import { API_TOKEN, expectProblem, KEY, startService } from "../support/service.ts";

const TOKENS = { shop: { access: "write", namespaces: ["shop", "shop-*"] } };
const FLEET = { sourceRef: { kind: "GitRepository", name: "flux-system", namespace: "flux-system" } };
const inNamespace = (namespace, object) => ({ ...object, metadata: { ...object.metadata, namespace } });
const DATABASE = "Deployment/apps/database";

/** The platform's database holds up shop and another team. Each of those also has a fault of its own. */
async function startTeams(variables = {}) {
  const rules = [
    { namespace: "classified-bank", ignoreFailed: true },
    { name: "classified-canary", ignoreFailed: true },
  ];
  const service = await startService({
    policy: { tokens: TOKENS, ignore: { rules } },
    variables: { ...valuesOf(TOKENS), ...variables },
  });
  const [gate, shop, bank] = ["classified-gate", "shop/checkout", "classified-bank/classified-ledger"];
  const timeout = f.timesOut(gate, SHA, f.MINUTE, DATABASE);
  const waiting = (path) => {
    const [namespace, name] = path.split("/");
    const ready = notReady("DependencyNotReady", `dependency 'flux-system/${gate}' is not ready`);
    return inNamespace(
      namespace,
      kustomization(name, 10, ready, { ...FLEET, dependsOn: [{ name: gate, namespace: "flux-system" }] }),
    );
  };
  const crash = {
    ...CRASHING,
    state: { waiting: { reason: "ImagePullBackOff", message: 'Back-off pulling image "classified-image"' } },
  };
  const snapshot = {
    agentVersion: "0.2.0",
    uncovered: ["classified-tenant"],
    unread: [{ verb: "get", group: "", resource: "pods/log", namespace: "classified-bank" }],
    items: [
      kustomization(gate, 10, notReady("HealthCheckFailed", timeout.message), { ...FLEET, wait: true }),
      ...[shop, bank].map(waiting),
      deployment("database", gate),
      pod("database", crash, { image: "classified-image" }),
      ...["shop", "classified-bank"].map((namespace) =>
        inNamespace(namespace, kustomization(`${namespace}-extras`, 10, READY, { dependsOn: [{ name: "missing" }] })),
      ),
    ],
  };
  const privateCommit = f.event(
    "GitRepository",
    "classified-bank/repo",
    "info",
    "NewArtifact",
    "stored artifact for commit 'classified'",
    { revision: f.sha("bbbbbbb") },
  );
  await service.play([
    ["0:00", [gate, shop, bank].map((path) => f.heartbeat(path, "old"))],
    [
      "1:00",
      f.commit(SHA, "Upgrade the database"),
      f.applies(gate, SHA, `${DATABASE} configured`),
      f.waits(shop, SHA),
      f.waits(bank, SHA),
      privateCommit,
    ],
    ["2:00", { ...timeout, metadata: { ...timeout.metadata, team: "platform", runbook: "classified-runbook" } }, snapshot],
    ["3:00", snapshot, f.fails("shop-web/cart", SHA, "BuildFailed", "kustomize build failed: our own typo")],
    ["3:10", f.fails("classified-bank/classified-vault", SHA, "BuildFailed", "kustomize build failed: classified error")],
  ]);
  await service.send(f.heartbeat("classified-legacy/app", "old"), { key: KEY });
  await service.deliver(f.stamped(f.heartbeat("classified-keyless/app", "old"), service.now), { key: "wrong" });
  await service.advance("5:00");
  const idOf = async (root) => (await service.incidents(`root=${root}`))[0].id;
  const silence = async (match) => (await (await service.call("POST", "/v1/silences", { ...SILENCE, ...match })).json()).id;
  return {
    service,
    shop: await holderOf(service, "shop"),
    own: await idOf("cart"),
    others: await idOf("database"),
    hidden: [await idOf("classified-vault"), await silence({ name: "database", reason: "classified reason" }), "bbbbbbb"],
    ownSilence: await silence({ namespace: "shop", name: "canary" }),
  };
}

const read = async (holder, path) => (await holder("GET", path)).json();

test("no route or page shows a team what is another's", async () => {
  const { service, shop, own, others, hidden } = await startTeams();
  const all = await holderOf(service, API_TOKEN);
  const secret = new RegExp(["classified", ...hidden.slice(0, 2)].join("|"));
  const queries = ["", "?week=2026-W02", `?sha=${SHA}`, `?cluster=prod&sha=${SHA}`, "?status=open"];
  const showing = [];
  for (const [method, path] of (await routesOf(service)).filter(([method]) => method === "GET")) {
    const names = ["prod", own, others, SHA];
    for (const each of [
      ...names.map((name) => naming(path, name)),
      ...(path.includes(":") ? [] : queries.map((query) => path + query)),
    ]) {
      const response = await shop(method, each);
      expect.soft([200, 302, 303, 400, 403, 404], each).toContain(response.status);
      expect.soft(await response.text(), each).not.toMatch(secret);
      if (secret.test(await (await all(method, each)).text())) showing.push(path);
    }
    // What is hidden cannot be told from what does not exist.
    for (const name of path.includes(":") ? hidden : []) {
      const answerFor = async (each) => {
        const response = await shop(method, naming(path, each));
        return [response.status, (await response.text()).replaceAll(each, "NAME").replace(/\d+(\.\d+)?/g, "0")];
      };
      expect.soft(await answerFor(name), naming(path, name)).toEqual(await answerFor(unknownLike(name)));
    }
  }
  const pages = ["/", "/history", "/digest", "/clusters", "/clusters/:cluster", "/silences", "/commits", "/incidents/:id"];
  const routes = ["incidents", "incidents/:id", "incidents/:id/timeline", "digest", "clusters", "silences", "ignore-rules"];
  const ofCluster = ["commits", "commits/:sha", "hazards"].map((route) => `clusters/:cluster/${route}`);
  expect(showing).toEqual(expect.arrayContaining([...pages, ...[...routes, ...ofCluster].map((route) => `/v1/${route}`)]));

  expect(await (await shop("GET", `/v1/clusters/prod/commits/${SHA}?only=*ledger,nothing`)).text()).not.toMatch(secret);
  await expectProblem(shop("GET", "/v1/clusters/prod/commits/bbbbbbb"), 404, /has not seen/);
  const { link } = await read(shop, `/v1/incidents/${others}/link`);
  expect(await (await fetch(link)).text()).not.toMatch(secret);
  const { code, stdout } = await against(service)("export", {
    env: { HOLDUP_URL: service.url, HOLDUP_API_TOKEN: secretOf("shop") },
  });
  expect([code, stdout]).toEqual([0, expect.stringContaining("our own typo")]);
  expect(stdout).not.toMatch(secret);
  expect((await against(service)("import -", { input: stdout })).stderr).toContain("is not whole");
});

describe.each(["embedded", "DynamoDB"])("%s", (store) => {
  test("a team sees its own fault whole, and of another's the root, the owner and its own objects", async () => {
    const { service, shop, own, others } = await startTeams(store === "DynamoDB" ? (await startDynamo()).variables : {});
    const { incidents } = await read(shop, "/v1/incidents");
    expect(incidents).toMatchObject([
      await service.get(`/v1/incidents/${own}`),
      { id: others, withheld: true, root: { name: "database" }, why: null, affected: [{ name: "checkout" }], heldCount: 1 },
    ]);
    expect(incidents[1].metadata).toEqual({ team: "platform" });
    expect((await read(shop, `/v1/incidents/${others}/timeline`)).entries.map(({ type }) => type)).toContain("opened");

    for (const [q, ours, anybody] of [
      ["database", [others], 1],
      ["own typo", [own], 1],
      ["classified", [], 2],
      ["classified-image", [], 1],
      ["ledger", [], 1],
      ["upgrade the database timeout", [], 1],
    ]) {
      const query = String(new URLSearchParams({ q }));
      expect
        .soft(
          (await read(shop, `/v1/incidents?${query}`)).incidents
            .map(({ id }) => id)
            .filter((id) => q !== "database" || id !== own),
          q,
        )
        .toEqual(ours);
      expect.soft((await service.incidents(query)).length, q).toBeGreaterThanOrEqual(anybody);
    }

    const blocked = ({ ranking }) => ranking.find(({ root }) => root.name === "database").blockedMinutes;
    const { suffered } = await read(shop, "/v1/digest?week=2026-W02");
    expect(3 * blocked(suffered)).toBeCloseTo(blocked(await service.get("/v1/digest?week=2026-W02")), 0);
    expect(await read(shop, `/v1/clusters/prod/commits/${SHA}`)).toMatchObject({
      status: "held",
      heldBy: expect.arrayContaining([others]),
    });
    expect((await read(shop, "/v1/clusters/prod/hazards")).hazards).toMatchObject([{ object: { name: "shop-extras" } }]);
    expect((await (await shop("GET", "/metrics")).text()).match(/^holdup_(open|held).*/gm)).toEqual([
      'holdup_open_incidents{cluster="prod",cause="workload-not-ready"} 1',
      'holdup_open_incidents{cluster="prod",cause="build-failed"} 1',
      'holdup_held_kustomizations{cluster="prod",cause="workload-not-ready"} 1',
      'holdup_held_kustomizations{cluster="prod",cause="build-failed"} 1',
    ]);
  });
});

test("a team acts only on its own faults, and silences only inside its namespaces", async () => {
  const { service, shop, own, others, hidden, ownSilence } = await startTeams();
  const stateOf = () =>
    Promise.all([service.get(`/v1/incidents/${others}`), service.get(`/v1/incidents/${hidden[0]}`), service.get("/v1/silences")]);
  const before = await stateOf();
  for (const [method, path] of (await routesOf(service)).filter(([method]) => method !== "GET"))
    for (const name of ["prod", others, ...hidden]) {
      const response = await shop(
        method,
        path.includes(":") ? naming(path, name) : path,
        path === "/v1/import" ? { changes: [] } : {},
      );
      expect.soft([303, 400, 401, 403, 404], `${method} ${naming(path, name)}`).toContain(response.status);
    }
  for (const namespace of [undefined, "*", "sho*", "classified-bank"])
    await expectProblem(
      shop("POST", "/v1/silences", { ...SILENCE, namespace, name: "web" }),
      403,
      /sees only the namespaces shop/,
    );
  await expectProblem(shop("POST", `/v1/incidents/${others}/resolve`), 403, /another team's fault/);
  expect(await stateOf()).toEqual(before);

  expect((await shop("POST", "/v1/silences", { ...SILENCE, namespace: "shop-w*" })).status).toBe(201);
  expect((await shop("DELETE", `/v1/silences/${ownSilence}`)).status).toBe(200);
  expect(await (await shop("POST", `/v1/incidents/${own}/resolve`)).json()).toMatchObject({ status: "resolved" });
});
