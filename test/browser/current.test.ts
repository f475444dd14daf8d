import { expect, test } from "vitest";
import * as f from "../support/flux.ts";
import { startService } from "../support/service.ts";
import { eventually, failingService, textOf, watch } from "./browser.ts";

const repair = (service) => service.play([["1:10", f.passes("apps", "a"), f.heartbeat("apps", "a")], ["1:30"]]);

test("an incident and Now show the repair by themselves, and the focus stays", async () => {
  const { service, path } = await failingService();
  const [incident, now] = [await watch(service, path), await watch(service, "/")];
  expect([await textOf(incident, "main .badge"), await now.title()]).toEqual(["open", "1 open incident · Holdup"]);
  await incident.getByRole("link", { name: "prod" }).focus();
  await repair(service);
  await eventually(incident, "main .badge").toBe("self-healed");
  await eventually(now, "main").toContain("Nothing is held up");
  expect([await textOf(incident, ":focus"), await now.title(), incident.complaints]).toEqual(["prod", "Now · Holdup", []]);
  expect(await incident.getByRole("button", { name: "Acknowledge" }).count()).toBe(0);
});

test("the focus stays on its incident when another comes to stand above it", async () => {
  const { service, path } = await failingService();
  const page = await watch(service, "/");
  await page.locator(".card .title").focus();
  await service.play([["1:10", f.timesOut("base", "a", f.MINUTE, "Deployment/base/dns"), f.waits("shop", "a")]], {
    cluster: "edge",
  });
  await service.play([["3:10", f.waits("shop", "a")], ["4:00"]], { cluster: "edge" });
  await eventually(page, "main").toMatch(/base\/dns.*apps\/web/s);
  expect(await page.locator(":focus").getAttribute("href")).toBe(path);
});

test("what is being typed outlasts an update, with its cursor", async () => {
  const { service } = await failingService();
  const page = await watch(service, "/silences");
  await page.getByLabel("Cluster").fill("prod");
  await page.getByLabel("Reason").fill("plan work");
  for (const _ of " work") await page.keyboard.press("ArrowLeft");
  await service.call("POST", "/v1/silences", { name: "web", duration: "1h", author: "ada", reason: "hers" });
  await eventually(page, "main").toContain("by ada");
  await page.keyboard.type("ned");
  expect([await page.getByLabel("Cluster").inputValue(), await page.getByLabel("Reason").inputValue()]).toEqual([
    "prod",
    "planned work",
  ]);
});

test("a page says when it could not update, and why, until it can again", async () => {
  const { service, path } = await failingService();
  const page = await watch(service, path);
  await page.route(`**${path}`, (route) => route.abort());
  await eventually(page, "#stale").toMatch(/could not be updated.*stood on \d+ \w+ \d{4}, [\d:]+ UTC\. Holdup does not answer/);
  await page.route(`**${path}`, (route) => route.fulfill({ status: 502, body: "Bad Gateway" }));
  await eventually(page, "#stale").toContain("answers with an error");
  expect(await page.title()).toMatch(/^Not updated: prod: /);
  await page.unrouteAll();
  await eventually(page, "#stale").toBe("");
  expect(await page.title()).toMatch(/^prod: /);
  await page.context().clearCookies();
  await eventually(page, "#stale").toContain("Your sign-in or link has run out");
  expect(await textOf(page, "h1")).toContain("web");
});

test("the page of an incident that is merged becomes its survivor's", async () => {
  const service = await startService();
  await service.play([...f.MERGING.slice(0, 2), ["3:50"]]);
  const pages = await Promise.all((await service.incidents()).map(({ id }) => watch(service, `/incidents/${id}`)));
  await service.play(f.MERGING.slice(2));
  const [{ id }] = await service.incidents();
  expect(pages).toHaveLength(2);
  for (const page of pages) {
    await eventually(page, "h1").toContain("holding up 2 Kustomizations");
    expect(page.url()).toContain(id);
  }
});
