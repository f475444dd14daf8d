import { expect, test } from "vitest";
import * as f from "../support/flux.ts";
import {
  CHECKING,
  CRASHING,
  deployment,
  helmRelease,
  kustomization,
  notReady,
  pod,
  READY,
  snapshot,
} from "../support/kubernetes.ts";
import { at, held, play } from "../support/timetable.ts";

const WEB = "Deployment/apps/web";
const each = (from, to, body) => Array.from({ length: to - from + 1 }, (_, index) => [`${from + index}:00`, body]);
const waiter = (name, on, message = "is not ready") =>
  kustomization(name, 20, notReady("DependencyNotReady", `dependency 'flux-system/${on}' ${message}`), {
    dependsOn: [{ name: on }],
  });
const rollout = (status, spec = { wait: true }) =>
  snapshot(
    kustomization("gate", 10, CHECKING, spec),
    waiter("x", "gate"),
    waiter("y", "x"),
    deployment("web", "gate"),
    pod("web", status),
  );

test("a pod that is sick in two snapshots opens the incident, with why and the exact chain", () => {
  const { incidents, posts } = play(each(1, 2, rollout(CRASHING)));
  expect(Date.parse(posts[0].at)).toBe(at("2:30"));
  expect(posts[0].text).toContain("Why: container web crashes with exit code 1");
  expect(incidents[0].affected.map(({ name, link }) => `${name} ${link}`)).toEqual(["gate stated", "x stated", "y stated"]);
});

test("a hook whose image cannot be pulled is found, though it has no label of its release", () => {
  const job = { kind: "Job", metadata: { name: "migrate", namespace: "apps", annotations: { "helm.sh/hook": "pre-upgrade" } } };
  const stuck = pod("migrate", { state: { waiting: { reason: "ImagePullBackOff" } } });
  stuck.metadata.ownerReferences = [{ kind: "Job", name: "migrate" }];
  expect(play(each(1, 2, snapshot(helmRelease("web", 10, CHECKING, { targetNamespace: "apps" }), job, stuck))).roots).toEqual([
    "Job/apps/migrate",
  ]);
});

test("one sick snapshot is not enough", () => {
  expect(
    play([
      ["1:00", rollout(CRASHING)],
      ["2:00", snapshot(kustomization("gate", 11, READY), deployment("web", "gate", 1))],
    ]).incidents,
  ).toEqual([]);
});

test("a sick pod that no Flux object waits for opens nothing", () => {
  expect(
    play(each(1, 3, snapshot(kustomization("gate", 10, READY, { wait: true }), deployment("web", "gate"), pod("web", CRASHING))))
      .incidents,
  ).toEqual([]);
});

test("a rollout with no sick pod gets three times stuckAfter", () => {
  const { posts } = play(each(1, 20, rollout({ state: { running: {} } })));
  expect(Date.parse(posts[0].at)).toBeGreaterThanOrEqual(at("16:00"));
});

test("a wait that only the last snapshot showed is not taken to last", () => {
  expect(
    play([
      ["0:00", f.heartbeat("gate", "a")],
      ["1:00", snapshot(kustomization("gate", 10, READY), waiter("x", "gate"))],
    ]).incidents,
  ).toEqual([]);
});

test("a dependency that does not exist is the root", () => {
  const { incidents, posts } = play(each(1, 8, snapshot(waiter("x", "typo", "not found: not found"), waiter("y", "x"))));
  expect(incidents).toMatchObject([{ root: { name: "typo" }, cause: "dependency-not-ready" }]);
  expect(held(incidents[0])).toEqual(["x", "y"]);
  expect(posts[0].text).toContain("the dependency typo does not exist");
});

test("a suspended dependency is the root, with the command that resumes it", () => {
  const { roots, posts } = play(
    each(1, 8, snapshot(kustomization("gate", 10, READY, { suspend: true }), waiter("x", "gate", "revision is not up to date"))),
  );
  expect(roots).toEqual(["Kustomization/flux-system/gate"]);
  expect(posts[0].text).toContain("Next: flux -n flux-system resume kustomization gate");
});

test("suspension is no recovery: it is said, and the incident stays open", () => {
  const error = f.timesOut("gate", "b", f.MINUTE, WEB);
  const suspended = snapshot(kustomization("gate", 11, notReady(error.reason, error.message), { suspend: true }));
  const { incidents, updates } = play([["1:00", { ...error, version: 10 }], ...each(2, 300, suspended)]);
  expect(incidents).toMatchObject([{ status: "open" }]);
  expect(updates.at(-1).text).toContain("Kustomization flux-system/gate is suspended");
});

test("a source that is missing sends no event, and is found", () => {
  const orphan = kustomization(
    "gate",
    10,
    notReady("ArtifactFailed", 'GitRepository.source.toolkit.fluxcd.io "fleet" not found'),
    { sourceRef: { kind: "GitRepository", name: "fleet" } },
  );
  expect(play(each(1, 4, snapshot(orphan))).incidents).toMatchObject([
    { root: { kind: "GitRepository", name: "fleet" }, cause: "artifact-unavailable", posted: true },
  ]);
});

test("an artifact that was not there yet is no fault once the object is past it", () => {
  const early = kustomization("gate", 9, notReady("ArtifactFailed", "Source artifact not found, retrying in 30s"));
  expect(play([["1:00", snapshot(early)], ...each(2, 4, snapshot(kustomization("gate", 10, CHECKING)))]).slack).toEqual([]);
});

test("between a snapshot and an event, the higher resourceVersion wins", () => {
  const error = (version) => ({ ...f.timesOut("gate", "b", f.MINUTE, WEB), version });
  const ready = (version) => snapshot(kustomization("gate", version, READY));
  const statuses = (rows) => play(rows).incidents.map(({ status }) => status);
  expect(
    statuses([
      ["1:00", error(10)],
      ["2:00", ready(9)],
    ]),
  ).toEqual(["open"]);
  expect(
    statuses([
      ["1:00", error(10)],
      ["2:00", ready(11)],
    ]),
  ).toEqual(["resolved"]);
  expect(
    statuses([
      ["1:00", ready(11)],
      ["2:00", error(10)],
    ]),
  ).toEqual([]);
  expect(
    statuses([
      ["1:00", ready(11)],
      ["2:00", error(11)],
    ]),
  ).toEqual(["open"]);
});

test("an object was removed when two snapshots in a row lack it, and not before", () => {
  const without = (count) => [
    ...each(1, 3, rollout(CRASHING)),
    ...each(4, 3 + count, snapshot(kustomization("other", 30, READY))),
  ];
  expect(play(without(1)).incidents).toMatchObject([{ status: "open" }]);
  expect(play(without(2)).incidents).toMatchObject([{ recovery: "removed" }]);
});
