import { expect, test } from "vitest";
import { parse } from "yaml";
import { deployment } from "../support/kubernetes.ts";
import {
  applied,
  appliedBy,
  found,
  inCluster,
  inFile,
  ks,
  needs,
  ownerLabels,
  release,
  withMetadata,
  workload,
} from "./specs.ts";

/** Merges all of the first object's patches, forwards and backwards. Both must end every hazard, and agree. */
function expectAllCured(check, count, item, ...rest) {
  const { hazards } = check(item, ...rest);
  expect(hazards).toHaveLength(count);
  const [forwards, backwards] = [hazards, hazards.toReversed()].map((order) =>
    order.reduce((result, { patch }) => applied(patch, [result]), item),
  );
  expect([forwards, found(check(forwards, ...rest))]).toEqual([backwards, []]);
  expect(hazards.map(({ detail }) => detail).join()).toContain("no patch undoes another");
  return forwards.spec;
}

test("two missing dependencies, a cycle and a bad readyExpr share dependsOn", () => {
  const dependsOn = [
    { name: "postgress", readyExpr: "deps.spec.a == 1" },
    { name: "vanished" },
    { name: "dns" },
    { name: "shop" },
  ];
  const spec = expectAllCured(inCluster, 4, ks("api", { dependsOn }), ks("postgres"), ks("dns"), ks("shop", needs("api")));
  expect(spec.dependsOn).toEqual([{ name: "postgres", readyExpr: "dep.spec.a == 1" }, { name: "dns" }]);
});

test("a slip and a misspelt name share healthCheckExprs", () => {
  const rules = (current, failed) => [{ kind: "A", current, failed }];
  const item = ks("db", { healthChecks: [{ kind: "A", name: "a" }], healthCheckExprs: rules("status.a = 1", "statuss.b") });
  expect(expectAllCured(inFile, 2, item).healthCheckExprs).toEqual(rules("status.a == 1", "status.b"));
});

test("a wide gate, a cycle and an unused expression share healthChecks", () => {
  const gate = ks("gate", { wait: true, healthCheckExprs: [{ kind: "Cluster", current: "true" }] });
  const items = appliedBy("gate", ks("child", needs("gate")), ...["cilium", "a", "b", "c", "d"].map((name) => workload(name)));
  expect(expectAllCured(inFile, 3, gate, items).healthChecks.map(({ name }) => name)).toEqual(["cilium", "<name>"]);
});

test("the startup probes of two workloads share a release's postRenderers", () => {
  const containers = [{ name: "app", livenessProbe: { tcpSocket: { port: 80 }, initialDelaySeconds: 30 }, readinessProbe: {} }];
  const slow = ["web", "jobs"].map((name) => ({
    ...withMetadata(deployment(name, "shop", 1), { labels: ownerLabels("shop", "helm") }),
    spec: { template: { spec: { containers } } },
    startups: [{ container: "app", seconds: 45 }],
  }));
  const targets = inCluster(release("shop"), slow).hazards.map(({ patch }) =>
    parse(patch).spec.postRenderers.map(({ kustomize }) => kustomize.patches[0].target.name),
  );
  expect(targets).toEqual([
    ["web", "jobs"],
    ["web", "jobs"],
  ]);
});

test("patches for different fields stay apart", () => {
  const item = ks("db", { ...needs("vanished"), healthCheckExprs: [{ kind: "A", current: "true" }] });
  expect(inCluster(item).hazards.map(({ patch }) => Object.keys(parse(patch).spec))).toEqual([["dependsOn"], ["healthChecks"]]);
});
