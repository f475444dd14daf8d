import { expect, test } from "vitest";
import { BROKEN, beats, hex, KNOWN, mended } from "../commits/support.ts";
import * as f from "../support/flux.ts";
import { startGithub, startGitlab } from "./servers.ts";
import { PUBLIC_URL, startWithHost } from "./support.ts";

const breaks = (name, message = "kustomize build failed: the password is swordfish") => [
  f.commit(name, "Break it"),
  f.fails("web", name, "BuildFailed", message, { runbook: "https://wiki.internal/web" }),
  ...beats(name, "infra", "api"),
];
const textOf = (comment) => comment.replace(/^<!--.*\n/, "").replace(/\]\(.*?\)/g, "]");

test("one comment says what fails, who is held and how to undo it, and follows the clusters to the end", async () => {
  const { host, service } = await startWithHost();
  for (const cluster of ["dev", "prod"]) await service.play(KNOWN, { cluster });
  await service.play([...BROKEN.slice(1), ["4:20"]], { cluster: "dev" });
  expect(host.comments(2)).toEqual([]);
  await service.advance("5:00");
  expect(host.comments(2).map(textOf)).toMatchInlineSnapshot(`
    [
      "### 🔴 dev: Deployment \`infra/dns\` is holding up 2 Kustomizations

    This fault came with this pull request.

    - Deployment \`infra/dns\` is not ready, and infra's health check waits for it (timed out once, after 2 min).
    - To undo it: \`git revert e9d71f5\`
    - Since 5 Jan 14:01 UTC, after [\`"Break <b>it</b>" (e9d71f5)\`].
    - It holds up infra and web.
    - Next: \`kubectl -n infra describe deployment dns\`
    - [Timeline]",
    ]
  `);
  const [, link] = /\[Timeline\]\((.*)\)/.exec(host.comments(2)[0]);
  expect(link).toMatch(/^https:\/\/holdup.example.com\/incidents\/\w+\?expires=\d+&signature=/);

  await service.play([["6:00", BROKEN[1].slice(1).flat()], ["8:00", BROKEN[2][1]], ["9:00"]]);
  expect(host.comments(2)).toEqual([expect.stringContaining("🔴 dev and 1 more cluster")]);
  const fix = [f.commit("c", "Fix"), f.applies("infra", "c", "Deployment/infra/dns configured")];
  await service.play([["10:00", fix], ["10:20", mended("c")], ["11:00"]], { cluster: "dev" });
  expect(host.comments(2)).toEqual([
    expect.stringMatching(/### 🔴 prod and 1 more[\s\S]*\| 🟢 dev \| .* was fixed after 8 min \|/),
  ]);
  await service.play([["12:00", fix], ["12:20", mended("c")], ["13:00"]]);
  expect(host.comments(2).map(textOf)).toMatchInlineSnapshot(`
    [
      "### 🟢 dev and 1 more cluster: Deployment \`infra/dns\` was fixed after 8 min

    This fault came with this pull request.

    - Deployment \`infra/dns\` was not ready, and infra's health check waited for it (timed out once, after 2 min).
    - It began at 5 Jan 14:01 UTC, after [\`"Break <b>it</b>" (e9d71f5)\`].
    - It held up infra and web.
    - [Timeline]

    | Cluster | State |
    | --- | --- |
    | 🟢 dev | Deployment \`infra/dns\` was fixed after 8 min |
    | 🟢 prod | Deployment \`infra/dns\` was fixed after 6 min |",
    ]
  `);
  const calls = host.gate.calls.length;
  await service.advance("20:00");
  expect([host.gate.calls.length, host.notes.length]).toEqual([calls, 1]);
});

test.each([
  ["GitHub says that it is public", startGithub, (host) => Object.assign(host, { isPrivate: false })],
  ["GitHub does not say", startGithub, (host) => Object.assign(host, { forbidden: /fleet$/ })],
  ["GitLab calls it internal", startGitlab, (host) => Object.assign(host, { isPrivate: false })],
])("the comment has no error text, annotation or signed link where %s", async (_, start, open) => {
  const { host, service } = await startWithHost({ start, policy: { links: { Logs: "https://logs.internal/{name}" } } });
  open(host);
  await service.play([...KNOWN, ["2:00", breaks("b")], ["4:00"]]);
  const [comment] = host.comments(2);
  expect(comment).toMatch(/Kustomization `flux-system\/web`. Cause: `build-failed`[\s\S]*git revert/);
  expect(comment).toContain(`${PUBLIC_URL}/incidents/`);
  expect(comment + JSON.stringify(host.written)).not.toMatch(/swordfish|signature|\.internal/);
});

test("a comment is taken back when the policy comes to ignore its fault", async () => {
  const { host, service } = await startWithHost();
  await service.play([...BROKEN, ["5:00"]]);
  const ignore = { rules: [{ name: "dns", ignoreInProgress: true }] };
  await service.restart({ policy: { repositories: { fleet: host.settings }, ignore } });
  await service.play([["6:00", BROKEN[2][1]], ["7:00"]]);
  expect(host.comments(2)).toEqual([expect.stringMatching(/⚪ Holdup no longer reports a fault of this pull request$/)]);
});

test("where Flux saw several commits, none is blamed", async () => {
  const { host, service, said } = await startWithHost();
  await service.play([...KNOWN, ["2:00", f.commit("b", "One")], ["2:05", breaks("c")], ["4:00"]]);
  for (const name of ["b", "c"])
    expect(said(name).at(-1)).toMatch(/^pending: It is one of several commits that may have brought/);
  expect(host.notes).toMatchObject([{ pull: 3, body: expect.stringContaining("cannot tell which is at fault") }]);
  expect(host.notes[0].body).not.toMatch(/revert|came with/);
});

test.each([startGithub, startGitlab])(
  "nor where Flux never saw the pull request that was merged just before (%#)",
  async (start) => {
    const { host, service } = await startWithHost({ start });
    await service.play([...KNOWN, ["2:00", breaks("c")], ["4:00"]]);
    expect(host.notes).toMatchObject([{ pull: 3, body: expect.stringContaining("cannot tell which is at fault") }]);
    expect(host.notes[0].body).not.toMatch(/revert|came with/);
  },
);

test("a pull request that was rebased is to be reverted whole, and a commit that was pushed gets no comment", async () => {
  const { host, service } = await startWithHost({ merged: ["a"] });
  for (const [name, pull] of [["b", 7], ["c", 7], ["d"]]) host.push(name, pull);
  await service.play([...KNOWN, ["2:00", breaks("c")], ["4:00"]]);
  await service.play([["4:00", f.commit("c", "Known"), beats("c", "web")], ["6:00", breaks("d")], ["8:00"]], { cluster: "dev" });
  expect(host.notes).toMatchObject([{ pull: 7, body: expect.stringContaining("revert the whole pull request") }]);
  expect(host.notes[0].body).not.toContain("git revert");
  expect(host.statuses(hex("d"), "dev").at(-1).state).toBe("failure");
});

test("a fault that ends before it settles, or that the policy ignores, gets no comment", async () => {
  const { host, service } = await startWithHost({ policy: { ignore: { rules: [{ name: "dns", ignoreInProgress: true }] } } });
  await service.play([...BROKEN, ["6:00"]]);
  await service.play([["6:00", KNOWN[0].slice(1).flat()], ["8:00", breaks("b")], ["8:10", beats("b", "web")], ["10:00"]], {
    cluster: "dev",
  });
  expect(await service.incidents()).toMatchObject([{ status: "resolved" }, { muted: true }]);
  expect(host.notes).toEqual([]);
});

test("a comment stays with its own episode when the incident reopens after another pull request", async () => {
  const { host, service } = await startWithHost();
  await service.play([...KNOWN, ["2:00", breaks("b")], ["4:00", f.commit("c", "Fix"), beats("c", "infra", "web", "api")]]);
  await service.play([["6:00", breaks("d")], ["8:00"]]);
  expect(await service.incidents()).toMatchObject([{ episodeCount: 2 }]);
  expect([2, 3, 4].map((pull) => host.comments(pull))).toEqual([
    [expect.stringContaining("🟢")],
    [],
    [expect.stringContaining("🔴")],
  ]);
});

test("a comment that somebody has deleted is not written again", async () => {
  const { host, service } = await startWithHost();
  await service.play([...BROKEN, ["5:00"]]);
  expect(host.notes.splice(0)).toHaveLength(1);
  await service.play([["6:00", mended("b")], ["30:00"]]);
  expect([host.notes, host.gate.calls.filter((call) => call.startsWith("PATCH")).length]).toEqual([[], 1]);
});

test("a token that may not comment still sets statuses, and doctor says what it lacks", async () => {
  const { host, service, said } = await startWithHost();
  host.forbidden = /issues/;
  await service.play([...BROKEN, ["6:00", mended("b")], ["7:00"]]);
  expect(said("b").at(-1)).toMatch(/^success/);
  expect((await service.get("/v1/checks")).checks).toContainEqual({
    level: "error",
    text: expect.stringMatching(/GitHub \(fleet\) for comments failed \(http_403\)/),
    cure: expect.stringMatching(/HOLDUP_REPOSITORY_FLEET_TOKEN.*Pull requests/),
  });
  host.forbidden = /^$/;
  await service.advance("15:00");
  expect(host.comments(2)).toEqual([expect.stringContaining("recovered by itself after 4 min")]);
});

test("a GitHub App gets its token with the key that GitHub gave, and doctor says when it is not installed", async () => {
  const { host, service, said } = await startWithHost();
  const app = {
    HOLDUP_REPOSITORY_FLEET_APP_ID: host.app.id,
    HOLDUP_REPOSITORY_FLEET_APP_KEY: host.app.key.replaceAll("\n", "\\n"),
  };
  await service.restart({ variables: { HOLDUP_REPOSITORY_FLEET_TOKEN: "", ...app } });
  host.app.isInstalled = false;
  expect((await service.get("/v1/checks")).checks).toContainEqual(
    expect.objectContaining({ cure: "Install the App on the repository." }),
  );
  host.app.isInstalled = true;
  await service.play([...BROKEN, ["5:00"]]);
  expect([host.comments(2).length, host.app.tokens.splice(0).length]).toEqual([1, 1]);
  // Its token is no longer taken.
  await service.play([["6:00", mended("b")], ["7:00"]]);
  expect(said("b").at(-1)).toMatch(/^success/);
});
