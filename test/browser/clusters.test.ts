import { globSync, readFileSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { VERSION } from "../../src/incident/version.ts";
import * as f from "../support/flux.ts";
import { listen, sendJson, serverOf } from "../support/http.ts";
import { scratch, startService } from "../support/service.ts";
import { variantOfWorker } from "../support/variant.ts";
import { failingService, open, press, textOf } from "./browser.ts";

const BEAT = f.heartbeat("apps", "a");

test("a cluster whose events are refused leads Now and Clusters, until one is accepted", async () => {
  const service = await startService({ start: Date.now() - 5 * f.MINUTE });
  const healthy = Array.from({ length: 41 }, (_, index) => `a-${index}`);
  for (const cluster of [...healthy, "prod"]) await service.send(BEAT, { cluster });
  await service.advance("1:00");
  await service.deliver(BEAT, { key: "wrong" });
  // Snapshots that are accepted are no cure for events that are not.
  await service.play([["1:30", { items: [] }], ["2:00"]]);
  const page = await open(service);
  await page.goto("/");
  expect(await textOf(page)).toMatch(/may miss what is held up in 1 cluster\s+prod.*Its events have a wrong signature/s);
  expect(await textOf(page)).not.toContain("Nothing is held up");
  await page.goto("/clusters");
  expect(await page.locator(".card .title").first().innerText()).toBe("prod");

  await service.play([["2:30", BEAT], ["3:00"]]);
  for (const path of ["/clusters/prod", "/"]) {
    await page.goto(path);
    expect(await textOf(page)).not.toContain("wrong signature");
  }
  expect(await textOf(page)).toContain("Nothing is held up");
});

test("Now does not say that nothing is held up while Holdup itself fails", async () => {
  const script = await variantOfWorker(`
    export { default, ClusterObject, HubObject } from "./src/driven-worker.ts";
    import { Engine } from "./src/correlate/engine.ts";
    Engine.prototype.ingest = () => { throw new Error("The disk is full"); };
  `);
  const service = await startService({ script });
  expect((await service.deliver(f.stamped(BEAT, f.START))).status).toBe(500);
  const page = await open(service);
  await expect.poll(() => page.goto("/").then(() => textOf(page))).toMatch(/Holdup is unwell.*refused 1 event of prod/s);
  expect(await page.locator(".empty").count()).toBe(0);
  await page.goto("/clusters");
  expect(await textOf(page, ".notice")).toBe("The service itself has an error.");
});

test("a cluster that was never accepted gets a command that runs, and one error is no verdict on its Alert", async () => {
  const { service, path } = await failingService();
  await service.deliver(BEAT, { cluster: "edge", key: "wrong" });
  const page = await open(service);
  await page.goto("/clusters");
  expect(await textOf(page, "#cluster-edge")).toContain(`holdup connect edge --url ${service.url}`);
  expect(await textOf(page, "#cluster-prod")).not.toContain("sends only errors");
  await page.goto(path);
  expect(await textOf(page)).not.toMatch(/sends only errors|Slack/);
});

test("Now gives a cluster that is not heard one line, which leads to its cure", async () => {
  const { service } = await failingService();
  for (const cluster of ["edge", "lab", "prdo"]) await service.deliver(BEAT, { cluster, key: "wrong" });
  const page = await open(service, { viewport: { width: 1180, height: 600 } });
  await expect.poll(() => page.goto("/").then(() => textOf(page))).toContain("in 3 clusters");
  expect((await page.locator("#in-prod .title").boundingBox()).y).toBeLessThan(600);
  await press(page, "prdo", "link");
  expect(await textOf(page)).toMatch(/last refused.*holdup key prdo.*holdup forget prdo/s);
  expect(await page.locator("main a").count()).toBe(0);
});

test("the pages work while one cluster's store is damaged, and name it", async () => {
  const data = scratch();
  const { service, path } = await failingService({ clusters: ["prod", "staging"], data });
  await service.stop();
  const stores = globSync(`${data}/state/do/*ClusterObject/*.sqlite*`);
  const [damaged] = stores.filter((file) => readFileSync(file).includes("staging")).map((file) => file.replace(/-\w+$/, ""));
  for (const file of stores.filter((each) => each.startsWith(damaged))) writeFileSync(file, "not a database".repeat(1000));
  await service.start();
  const page = await open(service);
  for (const each of ["/clusters", "/clusters/staging", "/", "/history", "/digest", "/silences", "/commits?cluster=prod", path])
    expect((await page.goto(each)).status(), each).toBe(200);
  await page.goto("/clusters");
  expect(await page.locator(".card.bad", { hasText: "staging" }).first().innerText()).toMatch(/store/);
  await page.goto("/");
  expect(await textOf(page, "#faults")).toContain("staging");
});

test("a home lab's pages name Holdup's version and no Slack, and its one destination gets the digest", async () => {
  const received = [];
  const url = await listen(
    serverOf((_, response, body) => {
      received.push(body);
      sendJson(response, {});
    }),
  );
  const policy = { destinations: { phone: { type: "ntfy" } } };
  const { service, path } = await failingService({ policy, variables: { HOLDUP_DESTINATION_PHONE_URL: `${url}/lab` } });
  await service.play([["2:00", f.passes("apps", "a")], ["200:00:00"]]);
  expect(received.filter((body) => body.includes("1. Deployment apps/web"))).toHaveLength(1);
  const page = await open(service);
  for (const each of ["/", "/clusters", "/silences", "/digest", path, `${path}/silence`]) {
    await page.goto(each);
    expect(await textOf(page, "body"), each).not.toMatch(/slack/i);
    expect(await textOf(page, "footer")).toBe(`Holdup ${VERSION}`);
  }
});
