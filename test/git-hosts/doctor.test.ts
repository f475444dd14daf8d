import { expect, test } from "vitest";
import { against } from "../support/command.ts";
import { startService } from "../support/service.ts";
import { startGithub, startGitlab } from "./servers.ts";

test("doctor tries the repositories by turns, and names the cure without the token", async () => {
  const [github, gitlab] = [await startGithub(), Object.assign(await startGitlab(), { isPrivate: false })];
  const repositories = {
    a: github.settings,
    b: gitlab.settings,
    c: { ...github.settings, url: `${github.settings.url}-typo` },
    d: { ...gitlab.settings, url: `${gitlab.settings.url}-other` },
    e: { ...github.settings, url: `${github.settings.url}-last` },
  };
  const tokens = { A: github.token, B: gitlab.token, C: github.token, D: "an-expired-token", E: github.token };
  const variables = Object.fromEntries(Object.entries(tokens).map(([name, token]) => [`HOLDUP_REPOSITORY_${name}_TOKEN`, token]));
  const holdup = against(await startService({ policy: { repositories }, variables }));
  const { stdout } = await holdup("doctor");
  expect(stdout).toMatch(/GitHub \(a\) can be read. It is private[\s\S]*GitLab \(b\) can be read. It is public/);
  expect(stdout).toMatch(/GitHub \(c\) refuses \(http_404\).\s+.*repositories.c.url/);
  expect(stdout).toMatch(/GitLab \(d\) refuses \(http_401\).\s+.*HOLDUP_REPOSITORY_D_TOKEN/);
  expect(stdout).not.toMatch(/an-expired-token|\(e\)/);
  expect((await holdup("doctor")).stdout).toContain("GitHub (e)");
});
