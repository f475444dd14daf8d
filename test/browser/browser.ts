// Needs Chromium: on PATH, or named by CHROMIUM.
import { execFileSync } from "node:child_process";
import { type Browser, chromium } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import * as f from "../support/flux.ts";
import { CRASHING } from "../support/kubernetes.ts";
import { API_TOKEN, startService } from "../support/service.ts";
import { interleaved, recording } from "../support/timetable.ts";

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

export async function open(service, { signedIn = true, token = API_TOKEN, ...options } = {}) {
  const context = await browser.newContext({
    baseURL: service.url,
    permissions: ["clipboard-read", "clipboard-write"],
    ...options,
  });
  onTestFinished(() => context.close());
  context.setDefaultTimeout(90 * f.SECOND);
  const page = await context.newPage();
  page.complaints = [];
  page.on("console", (message) => message.text().includes("Content Security Policy") && page.complaints.push(message.text()));
  if (signedIn) await context.request.post("/sign-in", { form: { token, name: "oncall" }, headers: { origin: service.url } });
  return page;
}

/** Plays the lines of a recording, moved so that they end some minutes ago. */
export async function replay(service, cluster, lines, minutesAgo) {
  const timeOf = (line) => Date.parse(line.timestamp ?? line.observedAt);
  const shift = Date.now() - minutesAgo * f.MINUTE - timeOf(lines.at(-1));
  for (const { observedAt, ...line } of lines) {
    const at = timeOf({ observedAt, ...line }) + shift;
    if (at > service.now) await service.advance(at);
    await service.send(line, { cluster });
  }
}

/** The timeout of a test that plays the recordings of `busyService`. */
export const LONG_TEST_MS = 6 * f.MINUTE;

/** A flake, a DNS outage, and a crash loop that still holds 29 Kustomizations. */
export async function busyService() {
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

export const WEB = "Deployment/apps/web";

/** An open incident on one Deployment, in each of the clusters. */
export async function failingService({ clusters = ["prod"], ...options } = {}) {
  const service = await startService({ start: Date.now() - 2 * f.MINUTE, ...options });
  for (const cluster of clusters) await service.send(f.timesOut("apps", "a", f.MINUTE, WEB), { cluster });
  await service.advance("1:00");
  const [{ id }] = await service.incidents(`cluster=${clusters[0]}`);
  return { service, id, path: `/incidents/${id}` };
}

export const textOf = (page, selector = "main") => page.locator(selector).innerText();

/** Presses a button that leads to a page, and waits for that page. */
export async function press(page, name, role = "button") {
  await Promise.all([page.waitForEvent("load"), page.getByRole(role, { name, exact: true }).click()]);
}

/** A page whose clock the test moves. */
export async function watch(service, path) {
  const page = await open(service);
  await page.clock.install();
  await page.goto(path);
  page.asking = new Set();
  page.on("request", (request) => page.asking.add(request));
  for (const end of ["requestfinished", "requestfailed"]) page.on(end, (request) => page.asking.delete(request));
  return page;
}

/** Lets the page's time pass until it shows something. Time does not jump during an update, which would then be given up as too slow. */
export function eventually(page, selector) {
  return expect.poll(async () => {
    if (page.asking.size === 0) await page.clock.fastForward(4 * f.SECOND);
    return textOf(page, selector);
  });
}
