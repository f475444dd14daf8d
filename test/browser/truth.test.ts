import { expect, test } from "vitest";
import { weekAt } from "../../src/digest/week.ts";
import { signedPath } from "../../src/hub/links.ts";
import { startDynamo } from "../support/dynamo.ts";
import * as f from "../support/flux.ts";
import { API_TOKEN, startService } from "../support/service.ts";
import { recording } from "../support/timetable.ts";
import { failingService, LONG_TEST_MS, open, press, replay, textOf, WEB } from "./browser.ts";

const BEAT = f.heartbeat("apps", "a");

test("a silence says what it covers, what it covers in part, and that it covers nothing", async () => {
  const { service } = await failingService();
  await service.play([["1:00", f.timesOut("tools", "a", f.MINUTE, "Deployment/tools/a", "Deployment/tools/b")], ["1:10"]]);
  for (const match of [{ name: "web" }, { name: "a" }, { cluster: "prdo" }])
    await service.call("POST", "/v1/silences", { ...match, duration: "1h", author: "ada", reason: "hers" });
  const page = await open(service);
  await page.goto("/silences");
  const card = (label) => page.locator(".card", { hasText: label }).innerText();
  expect(await card("name=web")).toMatch(/covers 1 open incident:\s+prod: [^.]*web[^.]*$/);
  expect(await card("name=a")).toContain("Not silenced, since no silence matches its other blockers");
  expect(await card("cluster=prdo")).toContain('It covers no open incident. No cluster that Holdup has heard fits "prdo"');
});

test("a digest's row leads to all its incidents, and a week without a record is not quiet", async () => {
  const service = await startService({ policy: { reopenWithin: "5m" } });
  const flake = (minute) => [
    [`${minute}:00`, f.timesOut("apps", "a", f.MINUTE, WEB)],
    [`${minute + 2}:00`, f.passes("apps", "a"), BEAT],
  ];
  await service.play([...flake(2), ...flake(20), ["25:00", f.buildFails("docs", "a")], ["26:00"]]);
  const page = await open(service);
  await page.goto("/digest?week=2026-W02");
  expect(await textOf(page, ".figures")).toMatch(/3 incidents\s+2 flakes\s+in 3 episodes/);
  expect(await page.locator(".ranking li", { hasText: "apps/web" }).innerText()).toContain("workload-not-ready");
  const row = page.getByRole("link", { name: "Deployment apps/web" });
  expect(await row.evaluate((link) => getComputedStyle(link).textDecorationLine)).toBe("underline");
  await press(page, "Deployment apps/web", "link");
  expect(await page.locator(".card").count()).toBe(2);
  for (const [week, words] of [
    ["2025-W40", "was not running yet"],
    [weekAt(Date.now(), "UTC", 2), "has not begun"],
  ]) {
    await page.goto(`/digest?week=${week}`);
    expect(await textOf(page)).toContain(words);
    expect(await textOf(page)).not.toMatch(/quiet|Nothing held|No commits/);
  }
});

test("dates are the policy's zone's, and every time names its zone", async () => {
  // 14:00 UTC on 5 January is 03:00 on the 6th in Auckland.
  const { service, path } = await failingService({ start: f.START, policy: { timeZone: "Pacific/Auckland" } });
  const page = await open(service);
  for (const [day, count] of Object.entries({ "2026-01-06": 0, "2026-01-07": 1 })) {
    await page.goto(`/history?until=${day}`);
    expect(await page.locator(".card").count(), day).toBe(count);
  }
  expect(await textOf(page, ".card time")).toBe("6 Jan 2026, 02:58 GMT+13");
  await page.goto(path);
  expect(await textOf(page)).toMatch(/Since 6 Jan 2026, 02:58 GMT\+13.*Timeline\s+Tue 6 Jan 2026\s+[\d:]+ GMT\+13/s);
});

test("those who wait on one of several incidents are on Now, in History and on each incident's page", {
  timeout: LONG_TEST_MS,
}, async () => {
  const service = await startService({ start: Date.now() - f.HOUR });
  const events = recording("three-at-once").filter(({ timestamp }) => timestamp < "2026-12-25T18:04:00Z");
  await replay(service, "prod", events, 3);
  await service.advance(service.now + f.MINUTE);
  const { id, evidence } = (await service.incidents()).find(({ status, evidence }) => status === "open" && evidence.undecided);
  const counted = new RegExp(`${evidence.undecided} (more )?Kustomizations wait on this or on another`);
  const page = await open(service);
  for (const path of ["/", "/history"]) {
    await page.goto(path);
    expect(await textOf(page, `#incident-${id}`), path).toMatch(counted);
  }
  await page.goto(`/incidents/${id}`);
  expect(await page.locator(".undecided .chip").count()).toBe(evidence.undecided);

  const stranger = await open(service, { signedIn: false });
  await stranger.goto(signedPath(API_TOKEN, id, Date.now() + f.HOUR));
  expect(await textOf(stranger, ".undecided")).toMatch(counted);
  for (const other of evidence.undecidedWith) expect(await stranger.content()).not.toContain(other.id);
  expect(await textOf(stranger)).not.toContain("the incident about");
});

test("a recovery that comes after Resolve is shown", async () => {
  const { service, id, path } = await failingService();
  await service.call("POST", `/v1/incidents/${id}/resolve`, { reason: "It is known" });
  await service.play([["5:00", f.passes("apps", "a"), BEAT], ["6:00"]]);
  const page = await open(service);
  for (const each of ["/history", path]) {
    await page.goto(each);
    expect(await textOf(page, "main .badge")).toBe("recovered");
    expect((await textOf(page)).split("\nTimeline\n")[0]).not.toMatch(/no recovery seen|Undo/);
  }
});

test("Hazards says that snapshots are refused, and not that none was sent", async () => {
  const { service } = await failingService();
  await service.deliver({ items: [] }, { route: "snapshots", key: "wrong" });
  const page = await open(service);
  await expect
    .poll(() => page.goto("/clusters/prod").then(() => textOf(page, "#hazards")))
    .toContain("refuses the snapshots of prod");
  expect(await textOf(page, "#hazards")).not.toMatch(/sent none|holdup connect/);
});

test("a team's token is told whose fault holds it, and is offered no act or command for it", async () => {
  const token = "a-token-for-the-shop-team";
  const policy = { tokens: { shop: { access: "write", namespaces: ["shop"] } } };
  const { service, path } = await failingService({ policy, variables: { HOLDUP_TOKEN_SHOP: token } });
  const waiting = [f.waits("shop/cart", "a"), f.waits("ads/banner", "a")];
  await service.play([["1:00", waiting], ["3:00", waiting], ["4:00"]]);
  const page = await open(service, { token });
  await page.goto(path);
  expect(await textOf(page, "#withheld")).toContain("Ask whoever owns the namespace apps");
  expect(await textOf(page)).toContain("cart");
  expect(await textOf(page)).not.toMatch(/banner|Acknowledge|kubectl/);
  expect((await page.goto(`${path}/silence`)).status()).toBe(403);
  await page.goto(`/digest?week=${weekAt(service.now, "UTC")}`);
  expect([await textOf(page, "#suffered .title"), await page.locator("#ranking").count()]).toEqual(["Deployment apps/web", 0]);
});

test("while DynamoDB hangs, Now and an open incident's page answer, and History says why it cannot", async () => {
  const dynamo = await startDynamo();
  const { service, path } = await failingService({ variables: dynamo.variables });
  dynamo.mode = "hanging";
  const page = await open(service);
  for (const [each, words] of [
    ["/", /apps\/web/],
    [path, /apps\/web.*History cannot be read just now/s],
    ["/history", /History is not available/],
    ["/digest", /History is not available/],
    ["/clusters", /prod.*DynamoDB/s],
  ]) {
    await page.goto(each);
    expect(await textOf(page), each).toMatch(words);
  }
});
