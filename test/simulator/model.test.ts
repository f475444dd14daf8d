// The model is given the layout of a recorded cluster and the same commit, and must send what the real controllers sent.
import parseDuration from "parse-duration";
import { expect, test } from "vitest";
import { refKey } from "../../src/incident/ref.ts";
import { readJson, readLines } from "../support/cases.ts";
import { MINUTE, SECOND } from "../support/flux.ts";
import { seeded } from "../support/random.ts";
import { SimulatedCluster } from "./model/cluster.ts";

/** Real runs take a second or two, and health checks poll every five. Over a few of each, that adds up. */
const TOLERANCE = 20 * SECOND;
/** A waiter that tries again in the very second in which its dependency finishes may win or lose, and so be a retry apart. */
const RACE = 35 * SECOND;

const pathOf = ({ namespace, name }) => `${namespace}/${name}`;

/** The apps of a recording, with dependencies first. */
function specsOf(name) {
  const [{ items }] = readLines(`recordings/${name}/snapshots`);
  const apps = items.filter(({ kind, metadata }) => kind === "Kustomization" && metadata.namespace !== "flux-system");
  const specs = apps.map(({ metadata, spec }) => {
    const release = items.find((item) => item.kind === "HelmRelease" && pathOf(item.metadata) === pathOf(metadata))?.spec;
    return {
      path: pathOf(metadata),
      type: release ? "release" : "plain",
      wait: spec.wait,
      dependsOn: (spec.dependsOn ?? []).map((each) => pathOf({ namespace: metadata.namespace, ...each })),
      intervalMs: parseDuration(spec.interval),
      retryMs: parseDuration(spec.retryInterval),
      timeoutMs: parseDuration(spec.timeout),
      helmTimeoutMs: parseDuration(release?.timeout),
      retries: release?.upgrade?.remediation?.retries,
    };
  });
  const depth = ({ dependsOn }) =>
    Math.max(0, ...specs.filter(({ path }) => dependsOn.includes(path)).map((each) => depth(each) + 1));
  return specs.sort((a, b) => depth(a) - depth(b));
}

/** For each object, the reasons that it sent in a stretch of time, and how long after its start. */
function storiesOf(events, from, lengthMs) {
  const timed = events.map(({ involvedObject, reason, timestamp }) => ({
    ...involvedObject,
    reason,
    ms: Date.parse(timestamp) - from,
  }));
  const told = timed.filter(
    ({ ms, namespace, kind }) => ms >= 0 && ms < lengthMs && (namespace !== "flux-system" || kind === "HelmChart"),
  );
  return Object.groupBy(
    told.filter(({ reason }) => reason !== "ChartPullSucceeded"),
    refKey,
  );
}

test.each([
  ["routine-commits", undefined, undefined, 64],
  ["waiting-parent", "network/envoy-gateway", "crash", 390],
  ["chart-not-found", "network/envoy-gateway", "chart", 275],
  ["broken-yaml", "cert-manager/cert-manager", "build", 170],
  ["image-pull-rollback", "database/cloudnative-pg", "crash", 350],
])("the model tells the story of %s", (name, path, kind, seconds) => {
  const recorded = readLines(`recordings/${name}/events`);
  const { faultAt = "" } = readJson(`recordings/${name}/expected.json`);
  const commit = recorded.find(
    ({ involvedObject, timestamp }) => involvedObject.kind === "GitRepository" && timestamp >= (faultAt ?? ""),
  );
  const real = storiesOf(recorded, Date.parse(commit.timestamp), seconds * SECOND);

  const cluster = new SimulatedCluster(specsOf(name), seeded(1));
  cluster.pass(5 * MINUTE);
  const from = cluster.now;
  if (path) cluster.change(cluster.objects.get(`Kustomization/${path}`), { fault: { kind, errors: [] } });
  else cluster.source().push("docs: update the runbook");
  cluster.pass(seconds * SECOND);
  const modelled = storiesOf(cluster.events, from, seconds * SECOND);

  const reasons = (stories) =>
    Object.fromEntries(Object.entries(stories).map(([key, story]) => [key, story.map(({ reason }) => reason).join(" ")]));
  expect(Object.keys(real).length).toBeGreaterThan(10);
  expect(reasons(modelled)).toEqual(reasons(real));
  for (const [key, story] of Object.entries(real))
    for (const [index, { ms, reason }] of story.entries())
      expect(Math.abs(modelled[key][index].ms - ms), `${key} ${reason}`).toBeLessThan(
        reason === "ReconciliationSucceeded" ? RACE : TOLERANCE,
      );
});

test("as in the recording of taken workers, no Kustomization speaks behind four health checks, and the source does", () => {
  const timing = { type: "plain", dependsOn: [], wait: true, intervalMs: 5 * MINUTE, retryMs: MINUTE, timeoutMs: 30 * MINUTE };
  const specs = ["a", "b", "c", "d", "e"].map((name) => ({ ...timing, path: `tools/${name}`, database: true }));
  const sendersAfterBreaking = (count) => {
    const cluster = new SimulatedCluster(specs, seeded(1), 4);
    cluster.pass(2 * MINUTE);
    for (const app of cluster.kustomizations.slice(0, count)) cluster.change(app, { fault: { errors: [] } }, app.database);
    cluster.pass(MINUTE);
    cluster.events = [];
    cluster.source().push("Fix a typo");
    cluster.pass(20 * MINUTE);
    return [...new Set(cluster.events.map(({ involvedObject }) => involvedObject.name))];
  };
  expect(sendersAfterBreaking(4)).toEqual(["flux-system"]);
  expect(sendersAfterBreaking(3)).toEqual(["flux-system", "d", "e"]);
});
