import { expect, test } from "vitest";
import { signedPath } from "../../src/hub/links.ts";
import * as f from "../support/flux.ts";
import { listen, serverOf } from "../support/http.ts";
import { API_TOKEN, startService } from "../support/service.ts";
import { busyService, LONG_TEST_MS, open, press } from "./browser.ts";

const HOSTILE = `<img src=x onerror="document.title='run'"><script>document.title='run'</script>`;

test("signing in works by keyboard, keeps no token in the cookie, and leads to the page that was asked for", async () => {
  const service = await startService();
  const page = await open(service, { signedIn: false });
  await page.goto("/history?status=open");
  await page.locator("[name=token]:focus").waitFor();
  await page.keyboard.type("wrong\n");
  await page.locator("[name=token][aria-invalid]:focus").waitFor();
  await page.keyboard.type(`${API_TOKEN}\n`);
  await page.waitForURL("**/history?status=open");
  const [cookie] = await page.context().cookies();
  expect(cookie).toMatchObject({ httpOnly: true, sameSite: "Lax", value: expect.not.stringContaining(API_TOKEN) });

  await page.keyboard.press("Tab");
  expect(await page.locator(":focus").textContent()).toBe("Skip to the content");
  for (const key of ["Tab", "Tab", "Enter"]) await page.keyboard.press(key);
  await page.getByText("No cluster has spoken yet").waitFor();
  expect(await page.locator("pre").textContent()).toContain("holdup connect prod");
  await press(page, "Sign out");
  await page.goto("/sign-in?next=//evil.example");
  expect(await page.locator("[name=next]").inputValue()).toBe("/");
  expect((await page.goto("/digest")).url()).toContain("/sign-in");
});

test("from what is held up now to the chain, the patch, the episodes and the digest", { timeout: LONG_TEST_MS }, async () => {
  const page = await open(await busyService());
  await page.goto("/");
  expect(await page.getByRole("heading", { level: 2 }).allTextContents()).toEqual(["prod 1 incident", "staging 1 incident"]);
  await press(page, "crowdsec-lapi is holding up 29 Kustomizations", "link");
  expect(await page.title()).toBe("prod: crowdsec-lapi is holding up 29 Kustomizations · Holdup");
  expect(await page.locator(".node > strong").allTextContents()).toEqual(["crowdsec-lapi", "infrastructure"]);
  expect(await page.locator(".chip").count()).toBe(29);
  await page.getByRole("button", { name: "Copy the patch" }).click();
  await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toMatch(/^apiVersion: kustomize.*wait: false/s);
  await page.getByRole("button", { name: "Acknowledge" }).click();
  await page.getByText("oncall acknowledged it.").waitFor();

  await press(page, "History", "link");
  await page.getByLabel("Status").selectOption("resolved");
  await page.getByLabel("Search").fill("mosq");
  await press(page, "Filter");
  await press(page, /mosquitto/, "link");
  expect([await page.locator("#episodes h2").innerText(), await page.locator(".axis .flake").count()]).toEqual(["3 episodes", 3]);
  await press(page, "Digest", "link");
  expect(await page.locator(".ranking .title").first().textContent()).toBe("Deployment crowdsec/crowdsec-lapi");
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
    "Deployment apps/web is holding up 2 Kustomizations",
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
  await service.call("POST", "/v1/silences", { name: "web", duration: "1h", author: HOSTILE, reason: HOSTILE });
  const [{ id }] = await service.incidents();
  const page = await open(service, { bypassCSP: true });
  const ofIncident = [id, `${id}/silence`, `${id}/resolve`, encodeURIComponent(HOSTILE)].map((end) => `/incidents/${end}`);
  for (const path of ["/", "/history", "/digest", "/silences", "/clusters/prod", ...ofIncident]) {
    await page.goto(path);
    expect(await page.locator("main").textContent()).toContain("<img src=x");
    expect([await page.locator("main img, main script").count(), await page.title()]).toEqual([
      0,
      expect.stringContaining("Holdup"),
    ]);
  }
});
