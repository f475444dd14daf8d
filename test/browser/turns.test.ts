// Ways through the pages that must not mislead.
import { expect, test } from "vitest";
import * as f from "../support/flux.ts";
import { API_TOKEN, startService } from "../support/service.ts";
import { eventually, failingService, open, press, textOf, WEB, watch } from "./browser.ts";

test("Back shows a form with the choice that its results are of", async () => {
  const { service } = await failingService({ clusters: ["prod", "staging"] });
  const page = await open(service);
  for (const path of ["/history", "/digest", "/commits"]) {
    await page.goto(`${path}?cluster=prod`);
    const field = page.getByLabel("Cluster");
    await (path === "/commits" ? field.selectOption("staging") : field.fill("staging"));
    await Promise.all([page.waitForURL(/staging/), page.locator("form[method=get] button").first().click()]);
    await page.goBack({ waitUntil: "networkidle" });
    expect(await field.inputValue(), path).toBe("prod");
  }
});

test("signing in again from the banner leads back to what was typed", async () => {
  const { service, path } = await failingService();
  const page = await watch(service, `${path}/resolve`);
  await page.getByLabel("Reason").fill("Büro & more");
  await page.context().clearCookies();
  await eventually(page, "#stale").toContain("has run out");
  await press(page, "Sign in", "link");
  await page.getByLabel("Token").fill(API_TOKEN);
  await press(page, "Sign in");
  expect(await page.getByLabel("Reason").inputValue()).toBe("Büro & more");
});

test("the notice of an act goes when the page changes", async () => {
  const { service, id, path } = await failingService();
  const page = await watch(service, `${path}/resolve?reason=late`);
  await service.call("POST", `/v1/incidents/${id}/resolve`, { reason: "first" });
  await press(page, "Resolve");
  expect(await page.getByRole("status").innerText()).toContain("already resolved");
  await service.call("POST", `/v1/incidents/${id}/reopen`, {});
  await eventually(page, "main .badge").toBe("open");
  expect(await page.getByRole("status").count()).toBe(0);
});

test("the worst cluster leads Clusters, however many names sort before it", async () => {
  const service = await startService();
  for (let index = 0; index < 41; index++) await service.send(f.heartbeat("apps", "a"), { cluster: `a-${index}` });
  await service.play([["0:00", f.buildFails("apps", "a")], ["1:00"]], { cluster: "zone" });
  const page = await open(service);
  await page.goto("/clusters");
  const names = await page.locator(".card .title").allInnerTexts();
  expect([names[0], names.length]).toEqual(["zone", 42]);
});

test("History files a reopened incident under its latest start, and once", async () => {
  const service = await startService();
  const fails = f.timesOut("apps", "a", f.MINUTE, WEB);
  const others = [10, 12, 14, 30].map((minute) => [`${minute}:00`, f.buildFails(`at-${minute}`, "a")]);
  await service.play([["2:00", fails], ["4:00", f.passes("apps", "a"), f.heartbeat("apps", "a")], ...others.slice(0, 3)]);
  await service.play([["20:00", fails], others[3], ["31:00"]]);
  const page = await open(service);
  await page.goto("/history?limit=2");
  const shown = () => page.locator(".card .title").allInnerTexts();
  const titles = await shown();
  while (await page.getByText("Older incidents").count()) {
    await press(page, "Older incidents", "link");
    titles.push(...(await shown()));
  }
  expect(titles.map((title) => /at-\d+|web/.exec(title)[0])).toEqual(["at-30", "web", "at-14", "at-12", "at-10"]);
});

test("a long timeline shows its newest entries, and leads to the earlier ones", async () => {
  const { service, id, path } = await failingService();
  const [incident] = await service.incidents();
  const timeline = Array.from({ length: 350 }, (_, index) => {
    const at = new Date(service.now + index * f.SECOND).toISOString();
    return { key: `${at}.00.x`, at, type: "commit", text: `Step ${index}.` };
  });
  const imported = await service.call("POST", "/v1/import", {
    changes: [{ incident: { ...incident, id: `${id}x` }, entries: timeline }],
  });
  expect(imported.status, await imported.text()).toBe(204);
  await service.advance(service.now + f.MINUTE);
  const page = await open(service);
  await page.goto(`${path}x`);
  expect(await textOf(page, "#timeline")).toMatch(/Earlier entries.*?Step 50\..*Step 349\./s);
  await press(page, "Earlier entries", "link");
  expect(await textOf(page, "#timeline")).toMatch(/Step 0\..*Step 49\.\s+The latest entries$/s);
});

test("End now is offered only where the token may end the silence, and the timeline says who did", async () => {
  const token = "a-token-for-the-prod-team";
  const policy = { tokens: { prod: { access: "write", clusters: ["prod"] } } };
  const { service, path } = await failingService({ policy, variables: { HOLDUP_TOKEN_PROD: token } });
  for (const match of [{ name: "db" }, { cluster: "prod", name: "web" }])
    await service.call("POST", "/v1/silences", { ...match, duration: "1h", author: "ada", reason: "hers" });
  const page = await open(service, { token });
  await page.goto("/silences");
  expect([await page.locator(".card").count(), await page.getByText("End now").count()]).toEqual([2, 1]);
  await service.advance("1:10");
  await press(page, "End now");
  await page.getByLabel("Name", { exact: true }).fill("apps/web");
  await page.getByLabel("Reason").fill("planned");
  await press(page, "Silence");
  expect(await page.locator("[aria-invalid]").getAttribute("name")).toBe("name");
  await page.goto(path);
  expect(await textOf(page, "#timeline")).toContain("oncall ended the silence");
});
