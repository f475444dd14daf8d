import { expect, test } from "vitest";
import { API_TOKEN, startService } from "../support/service.ts";
import { failingService, open, press, textOf } from "./browser.ts";

const silencesOf = async (service) => (await service.get("/v1/silences")).silences;

/** Sends a form twice at once, as an impatient finger does, and gives the pages at which both end. */
function sendTwice(page, service, path, form = { sent: "1" }) {
  const send = async () => {
    const response = await page.request.post(path, { form, headers: { origin: service.url } });
    return [response.status(), new URL(response.url()).pathname];
  };
  return Promise.all([send(), send()]);
}

test("Resolve asks why, and can be undone, without JavaScript too", async () => {
  const { service, id, path } = await failingService();
  const page = await open(service, { javaScriptEnabled: false });
  await page.goto(path);
  await press(page, "Resolve…", "link");
  await page.getByLabel("Reason").fill("  ");
  await press(page, "Resolve");
  expect([await page.getByRole("alert").innerText(), (await service.incidents())[0].status]).toEqual([
    "Must be filled in.",
    "open",
  ]);
  await page.getByLabel("Reason").fill("Deleted by hand");
  await press(page, "Resolve");
  expect(await textOf(page)).toMatch(/^resolved by hand.*oncall resolved this incident by hand: Deleted by hand/s);
  await press(page, "Undo: reopen it");
  expect(await textOf(page)).toMatch(/^open.*Acknowledge.*oncall reopened/s);
  expect(await service.incidents()).toMatchObject([{ id, status: "open", episodeCount: 1, recovery: null }]);
});

test("no button moves when another is pressed, and the second click of a double click does nothing", async () => {
  const { service, path } = await failingService();
  const page = await open(service);
  await page.goto(path);
  const places = () =>
    page.locator(".actions > *").evaluateAll((all) => all.map((each) => each.getBoundingClientRect().toJSON()));
  const before = await places();
  await press(page, "Acknowledge");
  await press(page, "Silence…", "link");
  const { x, y } = await page.getByRole("button", { name: "Silence" }).boundingBox();
  await page.mouse.move(x + 5, y + 5);
  await page.evaluate(() => addEventListener("submit", () => sessionStorage.setItem("sent", "yes")));
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  expect(await page.evaluate(() => sessionStorage.getItem("sent"))).toBeNull();
  await press(page, "Silence");
  expect([await places(), await textOf(page, "main .badge")]).toEqual([before, "open"]);
});

test("Silence shows its scope and length first, and holds for this cluster unless all are chosen", async () => {
  const { service, path } = await failingService({ clusters: ["prod", "staging"] });
  const page = await open(service);
  await page.goto(path);
  await press(page, "Silence…", "link");
  expect(await textOf(page, "#asking")).toMatch(/Deployment apps\/web.*Only in prod.*also silences it now in staging/s);
  expect([await page.getByLabel("For", { exact: true }).inputValue(), await silencesOf(service)]).toEqual(["4h", []]);
  await press(page, "Silence");
  expect(await textOf(page)).toMatch(/Silenced by oncall until \d+ \w+ \d{4}, \d\d:\d\d UTC/);
  expect(await textOf(page)).not.toMatch(/\dT\d\d:/);
  expect(await silencesOf(service)).toMatchObject([{ cluster: "prod", kind: "Deployment", namespace: "apps", name: "web" }]);
  for (const list of ["/", "/history"]) {
    await page.goto(list);
    expect(await page.locator(".card", { hasText: "silenced by oncall" }).allInnerTexts()).toEqual([
      expect.stringContaining("prod"),
    ]);
  }
  await page.goto(`${path}/silence`);
  await page.getByLabel("In every cluster").check();
  await press(page, "Silence");
  await page.goto("/");
  expect(await page.getByText("silenced by oncall").count()).toBe(2);
});

test("a form that is sent twice acts once, and ends on its page both times", async () => {
  const { service, path } = await failingService();
  const page = await open(service);
  const twiceAt = (end) => [0, 1].map(() => [200, end]);
  expect(await sendTwice(page, service, "/silences", { name: "db", duration: "1h", reason: "x" })).toEqual(twiceAt("/silences"));
  const [{ id }] = await silencesOf(service);
  expect(await sendTwice(page, service, `/silences/${id}/end`)).toEqual(twiceAt("/silences"));
  for (const verb of ["acknowledge", "silence", "resolve", "reopen", "resolve", "acknowledge"])
    expect(await sendTwice(page, service, `${path}/${verb}`, { reason: "x" }), verb).toEqual(twiceAt(path));
  expect(await silencesOf(service)).toMatchObject([{ name: "web" }]);

  await page.goto(`${path}/resolve?reason=again`);
  await press(page, "Resolve");
  expect(await page.getByRole("status").innerText()).toBe("This incident is already resolved.");
  await page.reload();
  expect(await page.getByRole("status").count()).toBe(0);
});

test("an act after the sign-in ran out says that it was not done, and comes back with what was typed", async () => {
  const { service, path } = await failingService();
  const page = await open(service);
  async function pressSignedOut(button) {
    await page.context().clearCookies();
    await press(page, button);
    expect(await page.getByRole("alert").innerText()).toContain("Your sign-in has run out, so this was not done");
    await page.getByLabel("Token").fill(API_TOKEN);
    await press(page, "Sign in");
    expect(await page.getByRole("status").innerText()).toContain("was not done");
  }
  await page.goto(path);
  await pressSignedOut("Acknowledge");
  expect(page.url()).toBe(service.url + path);
  await page.goto("/silences");
  await page.getByLabel("Name", { exact: true }).fill("web");
  await page.getByLabel("Reason").fill("Büro & more");
  await pressSignedOut("Silence");
  expect(await silencesOf(service)).toEqual([]);
  await press(page, "Silence");
  expect(await silencesOf(service)).toMatchObject([{ name: "web", reason: "Büro & more" }]);
});

test("a copy of the cookie ends with signing out", async () => {
  const service = await startService();
  const [page, copy] = [await open(service), await open(service, { signedIn: false })];
  await copy.context().addCookies(await page.context().cookies());
  expect((await copy.goto("/history")).url()).not.toContain("/sign-in");
  await page.goto("/");
  await press(page, "Sign out");
  expect((await copy.goto("/history")).url()).toContain("/sign-in");
});

test("a token that only reads is offered no act", async () => {
  const policy = { tokens: { wall: { access: "read" } } };
  const token = "a-token-for-the-wall-display";
  const { service, path } = await failingService({ policy, variables: { HOLDUP_TOKEN_WALL: token } });
  await service.call("POST", "/v1/silences", { name: "web", duration: "1h", author: "ada", reason: "hers" });
  const page = await open(service, { token });
  for (const each of [path, "/silences"]) {
    await page.goto(each);
    expect([await textOf(page), await page.locator("main form").count()]).toEqual([expect.stringContaining("ada"), 0]);
  }
  expect((await page.goto(`${path}/resolve`)).status()).toBe(403);
});
