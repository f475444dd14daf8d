import { expect, test } from "vitest";
import * as f from "../support/flux.ts";
import { startService } from "../support/service.ts";
import { failingService, open, textOf, WEB } from "./browser.ts";

test("an incident's page has every blocker, the whole error, the commit's link, the runbook and the commits kept back", async () => {
  const service = await startService({ policy: { clusters: { prod: { repository: "https://git.example/fleet" } } } });
  const blockers = Array.from({ length: 12 }, (_, index) => `Deployment/apps/part-${index}`);
  const failure = f.timesOut("apps", "d52f5f8", f.MINUTE, ...blockers);
  failure.metadata.runbook = "https://wiki.example/apps";
  await service.play([
    ["0:00", f.heartbeat("apps", "old")],
    [
      "1:00",
      f.commit("d52f5f8", "Update the parts"),
      f.applies("apps", "d52f5f8", ...blockers.map((each) => `${each} configured`)),
    ],
    ["2:00", failure],
    ["3:00", f.fails("docs", "d52f5f8", "Novel", "The first line\nthe second line\n\nIts log")],
    ["4:00"],
  ]);
  const [[parts], [docs]] = [await service.incidents("q=part-3"), await service.incidents("root=docs")];
  const page = await open(service);
  await page.goto(`/incidents/${parts.id}`);
  expect([await textOf(page, ".blockers strong"), await page.locator(".blockers .chip").count()]).toEqual(["12 blockers", 12]);
  expect(await page.locator("main a[href^=https]").evaluateAll((links) => links.map(({ href }) => href))).toEqual([
    expect.stringMatching(/^https:..git.example.fleet.commit.d52f5f8/),
    "https://wiki.example/apps",
  ]);
  expect(await textOf(page, "#commits")).toContain("Update the parts");
  await page.goto(`/incidents/${docs.id}`);
  expect(await page.locator("#error pre:visible").allInnerTexts()).toEqual(["The first line\nthe second line"]);
  await page.getByText("Show the rest").click();
  expect(await textOf(page, "#error details pre")).toBe("Its log");
});

test("all who are held can be seen, with their namespaces, and are as many as the heading says", async () => {
  const { service, path } = await failingService();
  const waiting = Array.from({ length: 75 }, (_, index) => f.waits(`team-${index}/app`, "a"));
  await service.play([["1:00", waiting], ["3:00", waiting], ["4:00"]]);
  const page = await open(service);
  await page.goto(path);
  await page.getByText("Show the other").click();
  expect([await textOf(page, "h1"), await textOf(page, ".held strong")]).toEqual([
    expect.stringContaining("holding up 76 Kustomizations"),
    "76 Kustomizations held",
  ]);
  const names = await page.locator(".chip:visible").allInnerTexts();
  expect([new Set(names).size, names]).toEqual([76, expect.arrayContaining(["flux-system/apps", "team-74/app"])]);
});

test("an incident that has reopened counts its latest episode, and names apart those that only an earlier one held", async () => {
  const service = await startService();
  const waiting = (...names) => names.map((name) => f.waits(name, "a"));
  await service.play([
    ["1:00", f.timesOut("apps", "a", f.MINUTE, WEB), waiting("shop", "docs")],
    ["3:00", waiting("shop", "docs")],
    ["5:00", f.passes("apps", "a"), ["apps", "shop", "docs"].map((name) => f.heartbeat(name, "a"))],
    ["20:00", f.timesOut("apps", "a", f.MINUTE, WEB), waiting("shop")],
    ["22:00", waiting("shop")],
    ["23:00"],
  ]);
  const [{ id }] = await service.incidents();
  const page = await open(service);
  await page.goto(`/incidents/${id}`);
  expect(await textOf(page, "h1")).toContain("holding up 2 Kustomizations");
  expect(await page.locator(".held .group").allInnerTexts()).toEqual([
    expect.stringMatching(/^2 Kustomizations held in flux-system\s+apps\s+shop$/),
    expect.stringMatching(/^1 affected only in earlier episodes in flux-system\s+docs$/),
  ]);
});

test("the reason is on Now, in History and on the incident's page, there with its log and the policy's links", async () => {
  const service = await startService({ policy: { links: { Logs: "https://logs.example/{namespace}" } } });
  const failing = await failingService();
  const [incident] = await failing.service.incidents();
  const why = "container web crashes with exit code 1: KeyError";
  const changes = [
    { incident: { ...incident, why, evidence: { ...incident.evidence, log: ["Traceback", "<b>KeyError"] } }, entries: [] },
  ];
  await service.call("POST", "/v1/import", { changes });
  const page = await open(service);
  for (const path of ["/", "/history", failing.path]) {
    await page.goto(path);
    expect(await textOf(page), path).toContain(`Why: ${why}`);
  }
  expect(await textOf(page, "#log pre")).toBe("Traceback\n<b>KeyError");
  expect(await page.getByRole("link", { name: "Logs" }).getAttribute("href")).toBe("https://logs.example/apps");
});
