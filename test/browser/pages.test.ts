// Needs Chromium: on PATH, or named by CHROMIUM. With SCREENSHOTS=DIR it also saves a picture of each page.
import { execFileSync } from "node:child_process";
import { type Browser, chromium } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { signedPath } from "../../src/hub/links.ts";
import * as f from "../support/flux.ts";
import { listen, serverOf } from "../support/http.ts";
import { CRASHING } from "../support/kubernetes.ts";
import { API_TOKEN, startService } from "../support/service.ts";
import { interleaved, recording } from "../support/timetable.ts";

const HOSTILE = `<img src=x onerror="document.title='run'"><script>document.title='run'</script>`;
const QUIET_FLAGS = [
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--disable-quic",
  "--no-first-run",
];

let browser: Browser;

beforeAll(async () => {
  const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  browser = await chromium.launch({ executablePath, args: QUIET_FLAGS });
});

afterAll(() => browser?.close());

async function open(service, { signedIn = true, ...options } = {}) {
  const context = await browser.newContext({
    baseURL: service.url,
    permissions: ["clipboard-read", "clipboard-write"],
    ...options,
  });
  onTestFinished(() => context.close());
  const page = await context.newPage();
  page.complaints = [];
  page.on("console", (message) => message.text().includes("Content Security Policy") && page.complaints.push(message.text()));
  if (signedIn)
    await context.request.post("/sign-in", { form: { token: API_TOKEN, name: "oncall" }, headers: { origin: service.url } });
  return page;
}

/** Plays the lines of a recording, moved so that they end some minutes ago. */
async function replay(service, cluster, lines, minutesAgo) {
  const timeOf = (line) => Date.parse(line.timestamp ?? line.observedAt);
  const shift = Date.now() - minutesAgo * f.MINUTE - timeOf(lines.at(-1));
  for (const { observedAt, ...line } of lines) {
    await service.advance(timeOf({ observedAt, ...line }) + shift);
    await service.send(line, { cluster });
  }
}

/** A flake, a DNS outage, and a crash loop that still holds 29 Kustomizations. */
async function busyService() {
  const service = await startService({
    start: Date.now() - 2 * f.HOUR,
    policy: { silentAfter: "1d", ignore: { rules: [{ name: "canary-*", ignoreInProgress: true }] } },
  });
  const snapshots = recording("long-rollout", "snapshots");
  for (const pod of snapshots.flatMap(({ items }) => items).filter(({ kind }) => kind === "Pod"))
    Object.assign(pod.status.containerStatuses[0], CRASHING);
  const stuck = interleaved(recording("long-rollout"), snapshots).filter(
    (line) => (line.timestamp ?? line.observedAt) < "2026-12-25T21:27:00Z",
  );
  await replay(service, "staging", recording("flapping"), 60);
  await replay(service, "edge", recording("dns-outage"), 30);
  await replay(service, "prod", stuck, 3);
  await service.play([[Date.now() - 2 * f.MINUTE, f.buildFails("shop/checkout", "a")], [Date.now()]], { cluster: "staging" });
  return service;
}

test("signing in works by keyboard, keeps no token in the cookie, and leads to the page that was asked for", async () => {
  const service = await startService();
  const page = await open(service, { signedIn: false });
  await page.goto("/history?status=open");
  await page.keyboard.type("wrong\n");
  await expect.poll(() => page.getByRole("alert").textContent()).toContain("The token is wrong");
  await page.getByLabel("Token").focus();
  await page.keyboard.type(`${API_TOKEN}\n`);
  await page.waitForURL("**/history?status=open");
  const [cookie] = await page.context().cookies();
  expect(cookie).toMatchObject({ httpOnly: true, sameSite: "Lax", value: expect.not.stringContaining(API_TOKEN) });

  await page.keyboard.press("Tab");
  expect(await page.locator(":focus").textContent()).toBe("Skip to the content");
  for (const key of ["Tab", "Tab", "Enter"]) await page.keyboard.press(key);
  await page.getByText("No cluster has spoken yet").waitFor();
  expect(await page.locator("pre").textContent()).toContain("holdup connect prod");
  await page.getByRole("button", { name: "Sign out" }).click();
  await page.goto("/sign-in?next=//evil.example");
  expect(await page.locator("[name=next]").inputValue()).toBe("/");
  expect((await page.goto("/digest")).url()).toContain("/sign-in");
});

test("every page fits a phone and a laptop, light and dark, within its CSP", async () => {
  const service = await busyService();
  const [[stuck], [flake]] = [await service.incidents("cluster=prod"), await service.incidents("root=mosquitto")];
  await service.call("POST", "/v1/silences", {
    cluster: "edge",
    duration: "2h",
    author: "oncall",
    reason: "Moving the DNS servers",
  });
  const paths = {
    now: "/",
    history: "/history",
    incident: `/incidents/${stuck.id}`,
    flake: `/incidents/${flake.id}`,
    digest: "/digest",
    silences: "/silences",
    clusters: "/clusters",
  };
  const backgrounds = new Set();
  for (const [device, width] of Object.entries({ phone: 360, laptop: 1180 })) {
    for (const colorScheme of ["light", "dark"]) {
      const page = await open(service, { viewport: { width, height: 800 }, colorScheme });
      for (const [name, path] of Object.entries(paths)) {
        const response = await page.goto(path);
        expect([name, response.status(), await page.evaluate(() => document.documentElement.scrollWidth)]).toEqual([
          name,
          200,
          width,
        ]);
        expect(response.headers()["content-security-policy"]).toMatch(/^default-src 'none'(?!.*unsafe)/);
        if (process.env.SCREENSHOTS)
          await page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}-${device}-${colorScheme}.png`, fullPage: true });
      }
      backgrounds.add(await page.evaluate(() => getComputedStyle(document.body).backgroundColor));
      expect(page.complaints).toEqual([]);
    }
  }
  expect(backgrounds.size).toBe(2);
});

test("from what is held up now to the chain, the patch, the episodes and the digest", async () => {
  const page = await open(await busyService());
  await page.goto("/");
  expect(await page.getByRole("heading", { level: 2 }).allTextContents()).toEqual(["prod 1 incident", "staging 1 incident"]);
  await page.getByRole("link", { name: "crowdsec-lapi is holding up 29 Kustomizations" }).click();
  expect(await page.locator(".node > strong").allTextContents()).toEqual(["crowdsec-lapi", "infrastructure"]);
  expect(await page.locator(".chip").count()).toBe(28);
  await page.getByRole("button", { name: "Copy the patch" }).click();
  expect(await page.evaluate(() => navigator.clipboard.readText())).toMatch(/^apiVersion: kustomize.*wait: false/s);
  await page.getByRole("button", { name: "Acknowledge" }).click();
  await page.getByText("oncall acknowledged it.").waitFor();

  await page.getByRole("link", { name: "History" }).click();
  await page.getByLabel("Status").selectOption("resolved");
  await page.getByLabel("Root").fill("mosq*");
  await page.getByRole("button", { name: "Filter" }).click();
  await page.waitForURL(/root=mosq/);
  await page.locator(".card .title").click();
  expect(await page.locator(".axis .flake").count()).toBe(3);
  await page.getByRole("link", { name: "Digest" }).click();
  await expect.poll(() => page.locator(".ranking .title").first().textContent()).toBe("Deployment crowdsec/crowdsec-lapi");
});

test("silences are made and ended, and no form works from another site", async () => {
  const service = await startService({ start: Date.now() });
  const page = await open(service);
  await page.goto("/silences");
  await page.getByLabel("Name", { exact: true }).fill("canary-*");
  await page.getByLabel("Reason").fill("testing");
  await page.keyboard.press("Enter");
  await page.getByText("name=canary-*").waitFor();

  // Another port is the same site, so the cookie is sent, and only the check of the origin stands in the way.
  const form = `<form method="post" action="${service.url}/silences"><input name="name" value="*"><input name="duration" value="1h"><input name="reason" value="x"><button>Go</button></form>`;
  await page.goto(await listen(serverOf((_, response) => response.setHeader("content-type", "text/html").end(form))));
  await page.getByRole("button").click();
  await page.getByText("This form did not come from Holdup's own pages.").waitFor();
  expect((await service.get("/v1/silences")).silences).toMatchObject([{ name: "canary-*", author: "oncall" }]);
  await page.goto("/silences");
  await page.getByRole("button", { name: "End now" }).click();
  await page.getByText("Nothing is silenced").waitFor();
});

test("a signed link opens its one incident, to read, until it expires; a merged one leads to its survivor", async () => {
  const service = await startService();
  await service.play(f.MERGING);
  const [[{ id }], [merged]] = [await service.incidents(), await service.incidents("status=merged")];
  const page = await open(service, { signedIn: false });
  const link = signedPath(API_TOKEN, merged.id, Date.now() + f.HOUR);
  expect((await page.goto(link)).url()).toContain(`/incidents/${id}?`);
  expect([await page.locator("h1").textContent(), await page.locator("form, nav").count()]).toEqual([
    "web is holding up 2 Kustomizations",
    0,
  ]);
  for (const path of [
    link.replace(merged.id, id),
    signedPath(API_TOKEN, id, Date.now() - 1000),
    `/history?${link.split("?")[1]}`,
  ])
    expect((await page.goto(path)).status()).toBe(401);
  const post = await page.request.post(signedPath(API_TOKEN, id, Date.now() + f.HOUR).replace("?", "/resolve?"), {
    form: { a: "b" },
    headers: { origin: service.url },
  });
  expect([post.status(), (await service.incidents())[0].status]).toEqual([401, "open"]);
});

test("text from a cluster stays text on every page", async () => {
  const service = await startService({ start: Date.now() - f.MINUTE });
  await service.play([["0:00", f.commit("a", HOSTILE), f.fails(HOSTILE.replaceAll("/", ""), "a", "Novel", HOSTILE)], ["0:40"]]);
  await service.call("POST", "/v1/silences", { name: HOSTILE, duration: "1h", author: HOSTILE, reason: HOSTILE });
  const [{ id }] = await service.incidents();
  const page = await open(service, { bypassCSP: true });
  for (const path of ["/", "/history", `/incidents/${id}`, "/digest", "/silences", `/incidents/${encodeURIComponent(HOSTILE)}`]) {
    await page.goto(path);
    expect(await page.locator("main").textContent()).toContain("<img src=x");
    expect([await page.locator("main img, main script").count(), await page.title()]).toEqual([
      0,
      expect.stringContaining("Holdup"),
    ]);
  }
});
