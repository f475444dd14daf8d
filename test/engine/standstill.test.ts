// What freezes deploys, or breaks an app, with no error from Flux.
import { describe, expect, test } from "vitest";
import * as f from "../support/flux.ts";
import { CHECKING, CRASHING, deployment, helmRelease, kustomization, pod, READY, snapshot } from "../support/kubernetes.ts";
import { at, every, held, inOrder, play } from "../support/timetable.ts";

const { MINUTE, HOUR } = f;
const SLOW = ["a1", "a2", "a3", "a4"];
const CONTROLLER = "Deployment/flux-system/kustomize-controller";
const calm = (intervalMs = HOUR) => [
  "0:00",
  f.commit("a", "a"),
  [...SLOW, "blog", "shop"].map((name) => f.heartbeat(name, "a", 900, intervalMs)),
];
const checks = (names) => names.map((name) => f.applies(name, "b", `Deployment/apps/${name} configured`));
const run = (revision, ...names) => names.map((name) => f.heartbeat(name, revision, 900, HOUR));

function controller(name, { up = true, replicas = 1, args = [] } = {}) {
  const { metadata, status, ...rest } = deployment(name, "flux-system", Number(up));
  return {
    ...rest,
    metadata: { ...metadata, namespace: "flux-system" },
    spec: { replicas, template: { spec: { containers: [{ name: "manager", image: `ghcr.io/fluxcd/${name}:v1`, args }] } } },
    status: { ...status, replicas, updatedReplicas: replicas },
  };
}

describe("workers that are all taken", () => {
  const taken = [calm(), ["5:00", f.commit("b", "b"), run("b", "blog", "shop"), checks(SLOW)], ["8:00", f.commit("c", "c")]];

  test("are one message, within stuckAfter and a minute of the commit that stands still", () => {
    const { posts, incidents, commits } = play(taken);
    expect(posts).toMatchObject([{ text: expect.stringMatching(/a1, a2, a3 and a4 .* 2 Kustomizations are due.*--concurrent/) }]);
    expect(Date.parse(posts[0].at)).toBeLessThanOrEqual(at("14:00"));
    expect(held(incidents[0])).toEqual(["blog", "shop"]);
    expect(commits.find(({ revision }) => revision === f.sha("c")).heldBy).toEqual([incidents[0].id]);
  });

  test("end when one that stood still has run, and not with a check's timeout", () => {
    const timeout = ["20:00", f.timesOut("a1", "b", 15 * MINUTE, "Deployment/apps/a1")];
    expect(play([...taken, timeout]).incidents[0].status).toBe("open");
    expect(play([...taken, timeout, ["20:01", run("c", "blog", "shop")]]).replies[0].text).toContain("runs Kustomizations again");
  });

  test("are no silent cluster", () => {
    const { roots } = play([calm(10 * MINUTE), ["5:00", checks(SLOW)], ["55:00"]]);
    expect(roots).toEqual([CONTROLLER]);
  });

  test("are seen where checks that have timed out take them again without a word", () => {
    const timeouts = SLOW.map((name) => f.timesOut(name, "a", 30 * MINUTE, "Deployment/apps/cache"));
    const { roots } = play([calm(), ["31:00", timeouts, run("a", "blog", "shop")], ["40:00", f.commit("c", "c")]]);
    expect(roots).toContain(CONTROLLER);
  });

  test.each([
    ["its checks end in time", [...taken, ["11:00", run("c", ...SLOW, "blog", "shop")]]],
    ["it has more workers", [...taken, ["8:01", run("c", "blog", "shop")]]],
    ["nothing else is due", taken.slice(0, 2)],
    ["they are known to be slow", [["0:00", SLOW.map((name) => f.heartbeat(name, "0", 9 * MINUTE, HOUR))], ...taken]],
    [
      "one Kustomization has long been suspended",
      [
        calm(),
        ["2:00", f.commit("x", "x"), run("x", ...SLOW, "shop")],
        ["20:00", f.commit("b", "b"), run("b", "shop"), checks(SLOW)],
      ],
    ],
  ])("a busy controller is quiet where %s", (_, rows) => {
    expect(play(rows).roots).toEqual([]);
  });

  test("helm-controller's show in snapshots", () => {
    const upgrading = [CHECKING[0], { ...CHECKING[1], message: "Running 'upgrade' action with timeout of 1h0m0s" }];
    const queued = helmRelease("blog", 5, READY, {}, { observedGeneration: 1 });
    queued.metadata.generation = 2;
    const cluster = (workers) =>
      snapshot(
        controller("helm-controller", { args: [`--concurrent=${workers}`] }),
        queued,
        ...SLOW.map((name) => helmRelease(name, 5, upgrading)),
      );
    expect(play(every(1, 0, 8, cluster(4))).posts).toMatchObject([
      { text: expect.stringContaining("all 4 workers of helm-controller") },
    ]);
    expect(play(every(1, 0, 8, cluster(10))).posts).toEqual([]);
  });
});

describe("a controller that is down", () => {
  const root = kustomization("root", 1, READY);

  test("shows from webhooks when no Kustomization takes a commit up", () => {
    expect(play([calm(), ["5:00", f.commit("b", "b")]]).posts).toMatchObject([{ text: expect.stringContaining("may be down") }]);
  });

  test("is told when it is scaled to nothing, and is over when it is up", () => {
    const down = every(1, 0, 8, snapshot(root, controller("kustomize-controller", { up: false, replicas: 0 })));
    const { posts, incidents } = play([...down, ...every(1, 9, 11, snapshot(root, controller("kustomize-controller")))]);
    expect(posts).toMatchObject([{ text: expect.stringMatching(/kustomize-controller is down.*scaled to 0/s) }]);
    expect(incidents).toMatchObject([{ recovery: "self-healed" }]);
  });

  test("is not told of image automation that is turned off", () => {
    expect(
      play(every(1, 0, 8, snapshot(root, controller("image-automation-controller", { up: false, replicas: 0 })))).roots,
    ).toEqual([]);
  });

  test("is one incident with those who cannot download from it", () => {
    const error =
      "failed to download archive: GET http://source-controller.flux-system.svc.cluster.local./a.tar.gz giving up after 10 attempt(s): dial tcp 10.0.0.9:80: connect: connection refused";
    for (const time of ["1:30", "7:30"]) {
      const down = every(1, 0, 12, snapshot(controller("source-controller", { up: false }), kustomization("other", 1, READY)));
      const { roots, posts } = play(
        inOrder(
          ...down,
          [time, f.fails("db", "a", "ArtifactFailed", error)],
          ["7:40", f.fails("db", "b", "ArtifactFailed", error)],
        ),
      );
      expect([roots, posts.length]).toEqual([["Deployment/flux-system/source-controller"], 1]);
    }
  });
});

describe("a sick workload that Flux has passed", () => {
  const app = kustomization("apps", 1, READY, {}, { lastAttemptedRevision: undefined });
  const [sick, well] = [
    snapshot(app, deployment("web", "apps"), pod("web", CRASHING)),
    snapshot(app, deployment("web", "apps", 1)),
  ];
  const commit = (minute, revision, name) => [
    `${minute}:10`,
    f.commit(revision, `update ${name}`),
    f.applies("apps", revision, `Deployment/apps/${name} configured`),
    f.heartbeat("apps", revision),
  ];
  const before = [["0:00", f.commit("a", "a"), f.heartbeat("apps", "a")], ...every(1, 0, 4, well)];

  test("is an incident where a commit has just changed it, and that commit is not live", () => {
    const { incidents, commits } = play(inOrder(...before, commit(4, "b", "web"), ...every(1, 5, 9, sick)));
    expect(incidents).toMatchObject([{ status: "open", root: { name: "web" }, evidence: { commit: { subject: "update web" } } }]);
    expect(commits.find(({ revision }) => revision === f.sha("b")).status).toBe("held");
  });

  test("is none where the commit changed something else", () => {
    expect(play(inOrder(...before, commit(4, "b", "other"), ...every(1, 5, 9, sick))).incidents).toEqual([]);
  });

  test("is over when two snapshots in a row show it ready", () => {
    const rows = [...before, commit(4, "b", "web"), ...every(1, 5, 9, sick), commit(9, "c", "web"), ["10:00", well]];
    expect(play(inOrder(...rows, ["11:00", sick])).incidents).toMatchObject([{ status: "open" }]);
    expect(play(inOrder(...rows, ["11:00", well])).incidents).toMatchObject([{ recovery: "fixed" }]);
  });

  test("reopens the incident that a health check has ended", () => {
    const rows = inOrder(
      ["0:30", f.timesOut("apps", "a", MINUTE, "Deployment/apps/web")],
      ["3:30", f.passes("apps", "a")],
      ...every(1, 4, 9, sick),
    );
    expect(play(rows).incidents).toMatchObject([{ status: "open", episodeCount: 2 }]);
  });
});
