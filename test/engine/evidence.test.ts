// Good news needs evidence, and bad news notifies.
import { describe, expect, test } from "vitest";
import * as f from "../support/flux.ts";
import { deployment, kustomization, notReady, snapshot } from "../support/kubernetes.ts";
import { every, inOrder, play } from "../support/timetable.ts";

const { MINUTE } = f;
const [DB, WEB] = ["StatefulSet/db/postgres", "Deployment/apps/web"];
const DB_FAILS = [
  ["0:00", f.heartbeat("apps", "a")],
  ["10:00", f.timesOut("apps", "a", 5 * MINUTE, DB)],
];
const ends = ({ incidents }) => Object.fromEntries(incidents.map(({ root, recovery }) => [root.name, recovery]));
const invalid = (revision, name = "web") =>
  f.fails(
    "apps",
    revision,
    "ReconciliationFailed",
    `Deployment/apps/${name} dry-run failed (Invalid): Deployment.apps "${name}" is invalid: spec.selector: Required value\n`,
  );
const NO_CRD = 'Certificate/apps/web dry-run failed: no matches for kind "Certificate" in version "cert-manager.io/v1"\n';
const API_AWAY = `${WEB} status: 'Unknown': Get "https://10.96.0.1:443/apis/apps/v1": dial tcp 10.96.0.1:443: connect: connection refused`;

describe("an error that says nothing of an earlier fault", () => {
  test.each([
    ["a build that fails", f.buildFails("apps", "b")],
    ["a webhook that does not answer", f.webhookFails("apps", "a")],
    ["a check that fails early on something else", f.failsEarly("apps", "b", 9000, "Job/apps/migrate")],
    ["a check that the API server does not answer", f.timesOut("apps", "a", 5 * MINUTE, API_AWAY)],
    ["an error of no known shape", f.fails("apps", "b", "ReconciliationFailed", "the moon is in the wrong phase")],
  ])("%s leaves it open, and is news", (_, error) => {
    const result = play([...DB_FAILS, ["20:00", error]]);
    expect(Object.values(ends(result))).toEqual([null, null]);
    expect(result.posts).toHaveLength(2);
    expect(result.updates.at(-1).text).toContain("now fails on something else, which hides whether this is mended");
  });

  test("both end when the Kustomization passes", () => {
    const result = play([...DB_FAILS, ["20:00", f.buildFails("apps", "b")], ["25:00", f.passes("apps", "c")]]);
    expect(ends(result)).toEqual({ postgres: "self-healed", apps: "fixed" });
  });

  test("the one in front ends when the earlier is reached again", () => {
    const rows = [
      ["1:00", invalid("a")],
      ["10:00", f.webhookFails("apps", "a")],
      ["20:00", invalid("a")],
    ];
    expect(ends(play(rows))).toEqual({ apps: null, "policy-webhook": "self-healed" });
  });

  test("an outage that another fault hides is closed after three cycles, and never green", () => {
    const rows = inOrder(
      ["0:00", f.heartbeat("apps", "a")],
      ["1:00", f.webhookFails("apps", "a")],
      ...every(10, 5, 90, f.buildFails("apps", "b")),
    );
    expect(ends(play(rows))).toEqual({ "policy-webhook": "unknown", apps: null });
  });

  test("a missing CRD is over once the API server has judged that very object", () => {
    const judged = f.fails(
      "apps",
      "a",
      "ReconciliationFailed",
      'Certificate/apps/web dry-run failed (Invalid): Certificate.cert-manager.io "web" is invalid: spec.secretName: Required value\n',
    );
    const missing = ["1:00", f.fails("apps", "a", "ReconciliationFailed", NO_CRD)];
    expect(ends(play([missing, ["9:00", invalid("a")]])).Certificate).toBeNull();
    expect(ends(play([missing, ["9:00", judged]])).Certificate).toBe("self-healed");
  });

  test("a snapshot that shows the hidden blocker ready ends it", () => {
    const broken = kustomization("apps", 9, notReady("BuildFailed", "kustomize build failed: no"));
    const rows = [
      ["10:00", f.timesOut("apps", "a", 5 * MINUTE, WEB)],
      ["20:00", f.buildFails("apps", "b")],
    ];
    const later = (ready) => ends(play([...rows, ["22:00", snapshot(broken, deployment("web", "apps", ready))]])).web;
    expect([later(0), later(1)]).toEqual([null, "self-healed"]);
  });

  test("a failed release stays failed when an outage in front of it has passed", () => {
    const noArtifact =
      "failed to download archive: GET http://source-controller.flux-system.svc.cluster.local./a.tar.gz giving up after 10 attempt(s): dial tcp 10.0.0.9:80: connect: connection refused";
    const result = play([
      ["1:00", f.upgradeTimesOut("apps/web", WEB)],
      ["5:00", f.release("apps/web", "error", "ArtifactFailed", noArtifact), f.fails("db", "a", "ArtifactFailed", noArtifact)],
      ["12:00", f.heartbeat("db", "a")],
    ]);
    expect(ends(result)).toEqual({ web: null, "source-controller": "self-healed" });
    expect(result.incidents[0].evidence.maskedSince).toBeUndefined();
  });

  test("a release whose template is mended, and whose pods then fail, is not called fixed", () => {
    const result = play([
      ["1:00", f.upgradeFails("apps/web", "template: app/a.yaml:3: nil pointer")],
      ["20:00", f.upgradeTimesOut("apps/web", WEB)],
    ]);
    expect(result.incidents).toMatchObject([{ status: "open", root: { kind: "Deployment" } }]);
    expect(result.replies).toHaveLength(1);
  });

  test("a missing branch outlasts an outage of its host", () => {
    const noBranch = f.gitFails("fleet", "git.example.com", 'couldn\'t find remote ref "refs/heads/next"');
    const rows = [
      ["1:00", noBranch],
      ["10:00", f.gitFails("fleet", "git.example.com", "status code: 502")],
      ["20:00", noBranch],
    ];
    expect(ends(play(rows))).toEqual({ fleet: null, "git.example.com": "self-healed" });
  });
});

test("a release whose tests failed is well when they pass, and not when a new upgrade succeeds", () => {
  const tests = (severity, reason, words) => f.release("apps/web", severity, reason, `Helm test ${words}`);
  const rows = [
    ...every(10, 0, 50, f.heartbeat("root", "a")),
    ["1:00", tests("error", "TestFailed", "failed for release apps/web.v2 with chart app@1.0.0: pod smoke failed")],
    ["5:00", f.applies("apps", "b", "HelmRelease/apps/web configured"), f.heartbeat("apps", "b")],
    ["6:00", f.upgrades("apps/web")],
  ];
  const passed = ["8:00", tests("info", "TestSucceeded", "succeeded for release apps/web.v4")];
  expect([inOrder(...rows), inOrder(...rows, passed)].map((each) => play(each).incidents[0].recovery)).toEqual([
    "unknown",
    "fixed",
  ]);
});

describe("a health check's blockers", () => {
  const changes = (revision, ...keys) => f.applies("apps", revision, ...keys.map((key) => `${key} configured`));
  const lists = (revision, ...keys) => f.timesOut("apps", revision, 5 * MINUTE, ...keys);

  test("one that was ready at the last check is a fault of its own, and ends by itself", () => {
    const rows = [...DB_FAILS, ["20:00", lists("a", WEB, DB)]];
    expect(play(rows).posts).toHaveLength(2);
    expect(ends(play([...rows, ["30:00", lists("a", DB)]]))).toEqual({ postgres: null, web: "self-healed" });
  });

  test("those of one commit are one fault, though one of them is ready now and then", () => {
    const rows = [
      ["5:00", changes("b", DB, WEB)],
      ["10:00", lists("b", DB)],
      ["20:00", lists("b", DB, WEB)],
      ["30:00", lists("b", DB)],
    ];
    expect(play([...rows, ["40:00", lists("b", WEB, DB)]]).roots).toEqual([DB]);
  });

  test("an old failure does not swallow what another Kustomization lists beside it", () => {
    const other = ["30:00", f.timesOut("shop", "b", 5 * MINUTE, DB, WEB)];
    expect(play([...DB_FAILS, other]).roots).toEqual([DB, WEB]);
  });

  test("one that a changed spec no longer lists is not well", () => {
    const narrowed = ["12:00", f.applies("root", "b", "Kustomization/flux-system/apps configured"), f.heartbeat("root", "b")];
    expect(ends(play([...DB_FAILS, narrowed, ["18:00", lists("b", WEB)]]))).toEqual({ postgres: null, web: null });
  });

  test.each([
    ["is in doubt where no check follows", [], "likely"],
    ["is mended where a check passes", [f.passes("apps", "b")], undefined],
  ])("one that is changed together with the spec %s", (_, check, stillFailing) => {
    const both = ["12:00", f.applies("root", "b", "Kustomization/flux-system/apps configured"), changes("b", DB)];
    for (const outcome of [
      [...check, f.heartbeat("apps", "b")],
      [f.heartbeat("apps", "b"), ...check],
    ])
      expect(play([...DB_FAILS, both, ["13:00", outcome]]).incidents[0].evidence.stillFailing).toBe(stillFailing);
  });

  test("a run of a new commit that tells of no health check is no proof, even if the change to its spec is heard later", () => {
    const spec = { ...f.applies("root", "b", "Kustomization/flux-system/apps configured"), sentAt: "12:00" };
    const run = ["12:01", f.heartbeat("apps", "b")];
    for (const rows of [
      [run],
      [run, ["12:09", spec]],
      [
        ["12:01", f.passes("apps", "b")],
        ["12:01", spec],
      ],
    ])
      expect(
        play([...DB_FAILS, ...rows])
          .replies.map(({ text }) => text)
          .join(),
      ).toMatch(/^🟠/);
  });

  test("a passed check whose event comes after the end of its run is green from the first", () => {
    const late = ["12:10", { ...f.passes("apps", "b"), sentAt: "12:01" }];
    expect(play([...DB_FAILS, ["12:01", f.heartbeat("apps", "b")], late]).replies).toMatchObject([
      { text: expect.stringMatching(/^🟢/) },
    ]);
  });

  test("a spec that was changed long ago leaves no doubt, once a check has listed the blocker again", () => {
    const changed = ["12:00", f.applies("root", "b", "Kustomization/flux-system/apps configured"), f.heartbeat("root", "b")];
    const { replies } = play([...DB_FAILS, changed, ["25:00", lists("b", DB)], ["30:00", f.passes("apps", "b")]]);
    expect(replies.at(-1).text).toMatch(/^🟢/);
  });
});

describe("names that do not resolve", () => {
  const lookup = (host, answer) =>
    f.event(
      "HelmRepository",
      host,
      "error",
      "Failed",
      `failed to fetch Helm repository index: Get "https://${host}/index.yaml": dial tcp: lookup ${host} on 10.96.0.10:53: ${answer}`,
    );
  const dead = ["a.example", "b.example", "c.example"].map((host) => lookup(host, "no such host"));

  test("three that do not exist are DNS, until another host is fetched from", () => {
    expect(play([["1:00", dead]]).roots).toEqual(["Host/dns"]);
    const { roots, slack } = play([
      ["1:00", dead],
      ["2:00", f.commit("a", "a")],
    ]);
    expect(roots.sort()).toEqual(["Host/a.example", "Host/b.example", "Host/c.example"]);
    expect(slack.map(({ text }) => text).join()).not.toMatch(/DNS fails|🟢/);
  });

  test("two whose name servers are broken are hosts of their own, when they fail again after another resolved", () => {
    const lame = ["a.example", "b.example"].map((host) => lookup(host, "server misbehaving"));
    const { roots, slack } = play([
      ["1:00", lame],
      ["4:00", f.commit("a", "a")],
      ["7:00", lame],
    ]);
    expect(roots.sort()).toEqual(["Host/a.example", "Host/b.example"]);
    expect(slack.map(({ text }) => text).join()).not.toContain("🟢");
  });
});
