import { expect, test } from "vitest";
import { hasGitea, PASSWORD, startGitea } from "../git-hosts/gitea.ts";
import { startWithHost } from "../git-hosts/support.ts";
import * as f from "../support/flux.ts";
import { LONG_TEST_MS, open } from "./browser.ts";

const MARKUP = "ask @acme about #1, **now** <b>or</b> `see` ![x](http://127.0.0.1:9/x.png) :smile: | www.example.com";

test.runIf(hasGitea)(
  "a pull request on Gitea shows its comment as text, and its commit the status",
  async () => {
    const { host, service, commits } = await startWithHost({ start: startGitea, merged: ["a", "b"] });
    const on = (name, event) => ({ ...event, metadata: { ...event.metadata, revision: `main@sha1:${commits[name].sha}` } });
    const unknown = await host.push("c").then(({ sha }) => ({ sha: [...sha].reverse().join("") }));
    Object.assign(commits, { unknown });
    const rollOut = (name) =>
      [f.commit(name, "Any"), f.heartbeat("web", name), f.heartbeat("api", name)].map((each) => on(name, each));
    const breaks = [
      f.commit("b", MARKUP),
      f.fails("web", "b", "BuildFailed", `kustomize build failed: ${MARKUP}`),
      f.waits("api", "b"),
    ];
    await service.play([["0:00", rollOut("unknown")]], { cluster: "dev" });
    for (const cluster of ["prod", "staging"]) await service.play([["0:00", rollOut("a")]], { cluster });
    for (const cluster of ["prod", "staging"]) await service.play([["2:00", breaks.map((each) => on("b", each))]], { cluster });
    await service.advance("4:00");
    // Gitea answers 500 for a commit that it lacks, which is no outage.
    expect(service.logs.filter((line) => line.includes("http_500"))).toEqual([]);

    const page = await open({ url: host.origin }, { signedIn: false, viewport: { width: 1200, height: 1100 } });
    await page.context().request.post("/user/login", { form: { user_name: "acme", password: PASSWORD } });
    await page.goto(`/acme/fleet/pulls/${commits.b.pull}`);
    const comment = page.locator(".comment .render-content", { hasText: "This fault came with this pull request" });
    expect(await comment.innerText()).toMatch(/^🔴 prod and 1 more cluster: .*web/);
    expect(await comment.innerText()).toContain(`kustomize build failed: ${MARKUP}`);
    expect(await comment.locator("img, b, strong, .mention, .ref-issue, a[href*='www.example']").count()).toBe(0);
    expect(await comment.innerText()).toContain(`git revert ${commits.b.sha.slice(0, 7)} -m 1`);
    expect(await comment.locator("tbody tr").count()).toBe(2);

    await page.goto("/acme/fleet/commits/branch/main");
    await page
      .locator("tr", { hasText: commits.b.sha.slice(0, 7) })
      .locator(".commit-status")
      .first()
      .click();
    await expect.poll(() => page.locator(".tippy-box").innerText()).toMatch(/holdup\/prod\s+It came with a fault/);
  },
  LONG_TEST_MS,
);
