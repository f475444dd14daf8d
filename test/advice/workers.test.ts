import { describe, expect, test } from "vitest";
import { appliedBy, doubts, expectCured, found, inCluster, inFile, ks, object, release, withMetadata } from "./specs.ts";

function controller(args = [], name = "kustomize-controller") {
  const containers = [
    { name: "manager", image: "ghcr.io/fluxcd/kustomize-controller:v1.7.0", args: ["--log-level=info", ...args] },
  ];
  return object("apps/v1", "Deployment", name, { template: { spec: { containers } } });
}

const waiting = (...timeouts) => timeouts.map((timeout, index) => ks(`k${index}`, { wait: true, timeout }));
const FOUR = waiting("15m", "1h", "11m", "20m");

describe.each([
  ["manifests", inFile],
  ["whole objects", (...items) => inFile({ observedAt: "2026-01-05T14:00:00Z", items: items.flat() })],
  ["a projected snapshot", inCluster],
])("few-workers in %s", (_, check) => {
  test("four long waits can take the four workers, and the patch is for the longest", () => {
    expect(expectCured(check, "few-workers k1", controller(), FOUR, ks("web"))).toMatchObject({
      severity: "warning",
      dependents: 1,
      summary: expect.stringMatching(/4 workers, and 4 Kustomizations \(k1, k3, k0 and k2\).* for 1 h\. .* for up to 11 min/),
      spec: { timeout: "10m" },
    });
  });

  test.each([
    [["--concurrent=5"], []],
    [["--concurrent", "5"], []],
    [["--concurrent=2", "--concurrent=5"], []],
    [["--concurrent-ssa=10"], ["few-workers k1"]],
    [["--concurrent=3"], ["few-workers k1"]],
  ])("the controller's arguments %j give %j", (args, hazards) => {
    expect(found(check(controller(args), FOUR))).toEqual(hazards);
  });

  test.each([
    ["healthChecks", { healthChecks: [{ kind: "Deployment", name: "web" }], timeout: "11m" }, 1],
    ["an hour's interval and no timeout", { wait: true, interval: "1h" }, 1],
    ["just 10 minutes", { wait: true, timeout: "10m" }, 0],
    ["an interval that leaves just 10 minutes", { wait: true, interval: "10m30s" }, 0],
    ["no health check", { timeout: "1h" }, 0],
    ["a suspension", { wait: true, timeout: "1h", suspend: true }, 0],
  ])("a fourth Kustomization with %s", (_, spec, count) => {
    expect(check(controller(), FOUR.slice(1), ks("fourth", spec)).hazardCount).toBe(count);
  });

  test.each([
    ["without the controller", [], /does not show kustomize-controller\./],
    ["with a variable for the number", [controller([`--concurrent=$\{WORKERS}`])], /--concurrent/],
    ["with shards", [controller(), controller([], "kustomize-controller-shard1")], /shards/],
  ])("it is not judged %s", (_, items, reason) => {
    const report = check(items, FOUR);
    expect([found(report), doubts(report, "few-workers")]).toEqual([[], [expect.stringMatching(reason)]]);
  });

  test("the controller's Deployment can accept it", () => {
    const accepting = withMetadata(controller(), { annotations: { "holdup/accept": "few-workers" } });
    expect(check(accepting, FOUR)).toMatchObject({ hazards: [], acceptedCount: 1 });
  });
});

test("the cure names all whose timeouts must fall", () => {
  expect(inFile(controller(["--concurrent=2"]), FOUR).hazards[0].cure).toBe(
    "give k1, k3 and k0 a timeout of 10m or less, or give kustomize-controller more than 4 workers.",
  );
});

test("no patch makes a Kustomization give up before its release", () => {
  const [hazard] = inFile(controller(), FOUR, appliedBy("k1", release("db", { timeout: "30m" }))).hazards;
  expect([hazard.patch, hazard.detail]).toEqual([undefined, expect.stringContaining("HelmRelease flux-system/db")]);
});

test("a controller that kustomize has yet to patch is not judged", () => {
  const patching = { apiVersion: "kustomize.config.k8s.io/v1beta1", kind: "Kustomization", patches: [{ path: "workers.yaml" }] };
  expect(doubts(inFile(controller(), FOUR, patching), "few-workers")).toEqual([expect.stringContaining("patches")]);
});

test("a rendered controller may hold variables, and shows no start of a pod", () => {
  const item = controller();
  item.spec.replicas = `$\{REPLICAS}`;
  const report = inFile(item, FOUR);
  expect([found(report), doubts(report, "tight-liveness")]).toEqual([["few-workers k1"], [expect.stringContaining("a cluster")]]);
});
