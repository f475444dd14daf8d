// With SCREENSHOTS=DIR this also saves a picture of each page.
import { expect, test } from "vitest";
import * as f from "../support/flux.ts";
import { startService } from "../support/service.ts";
import { busyService, LONG_TEST_MS, open } from "./browser.ts";

const SCREENS = {
  laptop: { width: 1180, colorScheme: "light" },
  "laptop-dark": { width: 1180, colorScheme: "dark" },
  "laptop-large-text": { width: 1180, colorScheme: "light", textSize: "200%" },
  phone: { width: 320, colorScheme: "dark" },
  "phone-large-text": { width: 320, colorScheme: "light", textSize: "200%" },
};

/** What reaches past the window's edge, or past its own. A field and a patch scroll their text, and the skip link waits above the page. */
function cutOff() {
  const past = (element) => {
    const { left, right, width } = element.getBoundingClientRect();
    const clips = element.clientWidth > 0 && element.scrollWidth > element.clientWidth + 1;
    return width > 0 && (left < 0 || right > innerWidth + 1 || (clips && !element.matches("input, select, .unwrapped")));
  };
  return [...document.querySelectorAll("body *")].filter(past).map((element) => element.outerHTML.slice(0, 120));
}

test("nothing is cut off on a laptop or at 320 px, with large text too, light and dark, within the CSP", {
  timeout: LONG_TEST_MS,
}, async () => {
  const service = await busyService();
  const [[stuck], [flake]] = [await service.incidents("cluster=prod"), await service.incidents("root=mosquitto")];
  for (const cluster of ["edge", "staging"])
    await service.call("POST", "/v1/silences", { cluster, duration: "2h", author: "oncall", reason: "Moving the DNS servers" });
  await service.deliver({}, { cluster: "prod-eu", key: "wrong" });
  const longest = "x".repeat(63);
  const waiting = f.waits(`${longest}/${longest}-app`, "a");
  const failure = f.timesOut(`${longest}/${longest}`, "a", f.MINUTE, `Deployment/${longest}/${longest}`);
  await service.play([[service.now, failure, waiting], [service.now + 2 * f.MINUTE, waiting], [service.now + 3 * f.MINUTE]], {
    cluster: longest,
  });
  const [long] = await service.incidents(`cluster=${longest}`);
  const paths = {
    now: "/",
    commits: "/commits?cluster=prod",
    history: "/history",
    "history-wrong": "/history?cluster=prod+eu",
    incident: `/incidents/${stuck.id}`,
    silence: `/incidents/${stuck.id}/silence`,
    resolve: `/incidents/${stuck.id}/resolve`,
    flake: `/incidents/${flake.id}`,
    "long-names": `/incidents/${long.id}`,
    digest: "/digest",
    silences: "/silences",
    clusters: "/clusters",
    cluster: "/clusters/prod",
    "sign-in": "/sign-in",
  };
  const backgrounds = new Set();
  const page = await open(service);
  for (const [name, path] of Object.entries(paths)) {
    const response = await page.goto(path);
    expect(response.status(), name).toBe(name.endsWith("wrong") ? 400 : 200);
    expect(response.headers()["content-security-policy"]).toMatch(/^default-src 'none'(?!.*unsafe)/);
    await page.locator("details").evaluateAll((all) => all.map((each) => each.toggleAttribute("open")));
    for (const [screen, { width, colorScheme, textSize = "100%" }] of Object.entries(SCREENS)) {
      await page.setViewportSize({ width, height: 800 });
      await page.emulateMedia({ colorScheme });
      await page.evaluate((size) => document.documentElement.style.setProperty("font-size", size), textSize);
      expect.soft(await page.evaluate(cutOff), `${name} on a ${screen}`).toEqual([]);
      const wrapping = await page
        .locator("pre", { hasText: "apiVersion:" })
        .evaluateAll((all) => all.map((each) => getComputedStyle(each).textWrapMode));
      expect.soft(wrapping, `a patch of ${name} on a ${screen}`).not.toContain("wrap");
      backgrounds.add(await page.evaluate(() => getComputedStyle(document.documentElement).backgroundColor));
      if (process.env.SCREENSHOTS)
        await page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}-${screen}.png`, fullPage: true });
    }
  }
  expect(page.complaints).toEqual([]);
  expect(backgrounds.size).toBe(2);
});

test("the text is as large as the browser's setting asks", async () => {
  const page = await open(await startService());
  await page.goto("/");
  await (await page.context().newCDPSession(page)).send("Page.setFontSizes", { fontSizes: { standard: 24 } });
  await expect.poll(() => page.evaluate(() => getComputedStyle(document.body).fontSize)).toBe("24px");
});
