import { expect, test } from "vitest";
import { clusterKey, namespaceKey } from "../../src/flux/ingest-keys.ts";
import { WrongSignatures } from "../../src/hub/wrong-signatures.ts";
import { MapRows, Table } from "../../src/rows/rows.ts";
import * as f from "../support/flux.ts";
import { KEY, startService } from "../support/service.ts";

const eventIn = (namespace, more) => ({ ...f.stamped(f.heartbeat(`${namespace}/app`, "a"), f.START), ...more });
const SNAPSHOT = { observedAt: new Date(f.START).toISOString(), agentVersion: "0.2.0", items: [] };

/** What doctor finds wrong with `prod`, a line for each. */
async function findingsOf(service) {
  const { checks = [] } = (await service.get("/v1/clusters")).clusters.find(({ name }) => name === "prod") ?? {};
  return checks.filter(({ level }) => level !== "ok").map(({ level, text, cure }) => `${level}: ${text} ${cure}`);
}

test("a cluster's key signs for that cluster alone, and a tenant's for its namespace's events alone", async () => {
  const service = await startService();
  const [prod, tenant] = [clusterKey(KEY, "prod"), namespaceKey(KEY, "prod", "shop")];
  const large = { message: "x".repeat(2 ** 20) };
  for (const [key, cluster, body, status] of [
    [prod, "prod", eventIn("shop"), 202],
    [prod, "prod", SNAPSHOT, 202],
    [prod, "staging", eventIn("shop"), 401],
    [clusterKey(prod, "staging"), "staging", eventIn("shop"), 401],
    [tenant, "prod", eventIn("shop"), 202],
    [`${tenant}\n`, "prod", eventIn("shop", large), 202],
    [namespaceKey(prod, "prod", "shop"), "prod", eventIn("shop"), 202],
    [tenant, "prod", eventIn("bank"), 401],
    [tenant, "prod", eventIn("bank", large), 401],
    [tenant, "prod", eventIn(""), 401],
    [namespaceKey(tenant, "prod", "bank"), "prod", eventIn("bank"), 401],
    [tenant, "staging", eventIn("shop"), 401],
    [tenant, "prod", { ...eventIn("shop"), ...SNAPSHOT }, 401],
  ]) {
    const response = await service.deliver(body, { key, cluster, route: body.items ? "snapshots" : "events" });
    expect.soft(response.status, `${key} to ${cluster} about ${body.involvedObject?.namespace}`).toBe(status);
  }
});

test("a tenant cannot end another's incident by saying that it deleted their object", async () => {
  const service = await startService();
  await service.send([f.buildFails("bank/ledger", "a"), f.buildFails("shop/cart", "a")]);
  const prunes = f.applies("shop/apps", "b", "Kustomization/bank/ledger deleted", "Kustomization/shop/cart deleted");
  await service.play([["1:00", prunes], ["2:00"]], { key: namespaceKey(KEY, "prod", "shop") });
  expect(Object.fromEntries((await service.incidents()).map(({ root, recovery }) => [root.name, recovery]))).toEqual({
    ledger: null,
    cart: "removed",
  });
});

test("a cluster that holds the shared key goes on working, and doctor follows it through a rotation", async () => {
  const service = await startService();
  const sign = async (key) => {
    await service.advance(service.now + f.MINUTE);
    await service.send([f.heartbeat("web", "a"), { agentVersion: "0.2.0", items: [] }], { key });
    await service.advance(service.now + 5 * f.SECOND);
    return findingsOf(service);
  };
  expect(await sign(KEY)).toEqual([
    expect.stringMatching(
      /^warning: Its events about namespace flux-system, and its snapshots are signed with HOLDUP_INGEST_KEY itself.*holdup key prod/,
    ),
  ]);
  await service.restart({ variables: { HOLDUP_INGEST_KEY: `new,${KEY}` } });
  expect(await findingsOf(service)).toHaveLength(1);
  expect(await sign(clusterKey(KEY, "prod"))).toEqual([expect.stringMatching(/^warning: .*not the first in HOLDUP_INGEST_KEY/)]);
  expect(await sign(clusterKey("new", "prod"))).toEqual([]);
  await service.restart({ variables: { HOLDUP_INGEST_KEY: "new" } });
  for (const key of [KEY, clusterKey(KEY, "prod"), namespaceKey(KEY, "prod", "shop")])
    expect((await service.deliver(eventIn("shop"), { key })).status).toBe(401);
});

test("a cluster's own key is no shared one, and the cure for a wrong key names it", async () => {
  const service = await startService({ variables: { HOLDUP_INGEST_KEY_PROD: "own" } });
  await service.play([["0:00", f.heartbeat("web", "a")], ["0:05"]], { key: "own" });
  expect(await findingsOf(service)).toEqual([]);
  expect((await service.deliver(eventIn("shop"))).status).toBe(401);
  await expect.poll(() => findingsOf(service)).toEqual([expect.stringMatching(/^error: Its events have a wrong signature/)]);
  expect((await findingsOf(service))[0].match(/HOLDUP_INGEST_KEY\w*/g)).toEqual(["HOLDUP_INGEST_KEY_PROD"]);
});

test("a key that is wrong for one tenant is not cured by the others' events", async () => {
  const service = await startService();
  await service.play([["0:00", f.heartbeat("web", "a")], ["0:05"]]);
  await service.deliver(eventIn("shop"), { key: "wrong" });
  await expect.poll(() => findingsOf(service)).toHaveLength(1);
  await service.play([["1:00", f.heartbeat("web", "a")]]);
  expect(await findingsOf(service)).toEqual([expect.stringMatching(/^error: The last events about namespace shop had a wrong/)]);
  await service.play([["2:00", f.heartbeat("shop/app", "a")]]);
  expect(await findingsOf(service)).toEqual([expect.stringMatching(/^warning: .*has accepted others since/)]);
  await service.play([["16:00", f.heartbeat("web", "a")]]);
  expect(await findingsOf(service)).toEqual([]);
});

test("a refusal that the first release stored still counts", () => {
  const rows = new MapRows();
  new Table(rows, "refused").put("prod", f.START);
  const coverage = { lastEventAt: new Date(f.START - f.MINUTE).toISOString(), lastSnapshotAt: null, heardIn: {} };
  expect(new WrongSignatures({ rows, now: () => f.START }).of("prod", coverage)).toMatchObject([
    { input: "events", acceptedSince: false },
  ]);
});
