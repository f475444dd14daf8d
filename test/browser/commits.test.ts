import { expect, test } from "vitest";
import { BROKEN, hex } from "../commits/support.ts";
import * as f from "../support/flux.ts";
import { startService } from "../support/service.ts";
import { open, press, textOf } from "./browser.ts";

test("Commits shows each commit's progress, leads to the incident that holds it and back, and keeps what was typed", async () => {
  const service = await startService({ start: Date.now() - 5 * f.MINUTE });
  await service.play([...BROKEN, ["5:00"]]);
  const page = await open(service, { viewport: { width: 320, height: 700 } });
  await page.goto("/");
  await press(page, "Commits", "link");
  expect(await textOf(page)).toMatch(
    /Break <b>it<\/b>\s+held\s+prod.*3 min so far.*1 of 3 Kustomizations.*web waits.*First\s+live.*live after 45 s/is,
  );
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(320);

  await press(page, /holding up 2/, "link");
  expect(await textOf(page, "#commits")).toMatch(/^1 commit kept back/);
  await press(page, /Break/, "link");
  expect(await page.locator(".card").count()).toBe(1);

  await page.getByLabel("SHA").fill(hex("a").slice(0, 5));
  await press(page, "Show");
  expect([await page.getByLabel("SHA").inputValue(), await textOf(page, "#error-sha")]).toEqual([
    hex("a").slice(0, 5),
    expect.stringMatching(/too short/),
  ]);
  expect(page.complaints).toEqual([]);
});

test("a SHA with no cluster shows each cluster's status, and why one lacks the commit", async () => {
  const service = await startService({ start: Date.now() - 15 * f.MINUTE });
  await service.play(BROKEN);
  const change = [
    f.commit("b", "Break <b>it</b>"),
    f.applies("web", "b", "HelmRelease/apps/web configured"),
    f.heartbeat("web", "b"),
  ];
  await service.send(change, { cluster: "staging" });
  await service.send([f.buildFails("web", "a")], { cluster: "terse" });
  await service.advance("15:00");
  const page = await open(service);
  await page.goto("/commits");
  await page.getByLabel("SHA").fill(f.sha("b"));
  await press(page, "Show");
  expect(await textOf(page)).toMatch(
    /live in 0 of 3 clusters.*held\s+prod.*It caused.*unverified\s+staging.*has not reported.*Not seen in terse.*only errors/is,
  );
  expect(page.complaints).toEqual([]);
});
