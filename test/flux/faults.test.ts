import { expect, test } from "vitest";
import { readError } from "../../src/flux/read-error.ts";
import { readEvent } from "../../src/flux/read-event.ts";
import { refKey } from "../../src/incident/ref.ts";
import { event } from "../support/flux.ts";

const read = (kind, reason, message, name = "cart") => readError({ kind, namespace: "shop", name }, reason, message);
const upgrade = "Helm upgrade failed for release shop/cart with chart cart@2.0.0: ";
const denial = (name, why) =>
  read(
    "Kustomization",
    "",
    `Job/shop/${name} dry-run failed: admission webhook "guard.example.com" denied the request: ${why}`,
    name,
  ).shared;

test.each([
  ["\n\nlabels:\n  team: cart lacks it", "\n\nlabels:\n  team: db has none", "\n\nlabels:\n  owner: db has none"],
  ["[limits] container <a> has none", "[limits] container <b> has none", "[probes] container <b> has none"],
  ["cart would be Secret 2001 of 2000.", "db would be Secret 2007 of 2000.", "db would be ConfigMap 2007 of 2000."],
])("denials by one rule share a key, and one by another rule does not: %j", (first, same, other) => {
  expect(denial("cart", first)).toEqual(denial("db", same));
  expect(denial("db", other)).toMatchObject({ root: { kind: "Webhook", name: "guard.example.com" } });
  expect(denial("db", other).key).not.toBe(denial("cart", first).key);
});

test.each([
  [
    "HelmRelease",
    `could not resolve Secret chart values reference 'org/db' with key 'a': secrets "db" not found`,
    "Secret/org/db",
  ],
  ["Kustomization", `substitute from 'ConfigMap/vars' error: ConfigMap "vars" not found`, "ConfigMap/shop/vars"],
  ["GitRepository", "unable to clone 'ssh://git@git.example.com/a': knownhosts: key mismatch", "Host/git.example.com"],
  ["GitRepository", "unable to clone 'ssh://git@git.example.com/a': ssh: unable to authenticate", undefined],
  ["HelmRelease", `${upgrade}secrets "sh.helm.release.v1.cart.v2" not found`, undefined],
])("the shared root of a %s that says %s is %s", (kind, message, root) => {
  const { shared } = read(kind, "", message);
  expect(shared && refKey(shared.root)).toBe(root);
});

test.each([
  ["https://10.43.0.1:443", "kube-apiserver"],
  ["https://[fd00:10:96::1]:443", "kube-apiserver"],
  ["https://kubernetes.default.svc", "kube-apiserver"],
  ["https://127.0.0.1:6443", "kube-apiserver"],
  ["https://34.118.224.1:443", "kube-apiserver"],
  ["https://10.20.4.33:443", "kube-apiserver"],
  ["https://203.0.113.33:443", "203.0.113.33"],
  ["https://203.0.113.1:443", "203.0.113.1"],
  ["https://10.8.0.17", "10.8.0.17"],
  ["https://192.0.2.1:6443", "192.0.2.1"],
  ["https://172.16.0.2", "172.16.0.2"],
  ["https://edge.example.com", "edge.example.com"],
])("the API server at %s is the host %s", (address, name) => {
  expect(read("Kustomization", "", `Get "${address}/api": i/o timeout`).blockers).toEqual([{ kind: "Host", name }]);
});

test.each([
  ["HelmRelease", "UpgradeFailed", `${upgrade}context canceled`, ["blip", "inAction"]],
  ["HelmRelease", "UpgradeFailed", `${upgrade}etcdserver: leader changed`, ["inAction"]],
  ["HelmRelease", "ValuesError", "could not resolve ConfigMap chart values reference", []],
  ["ImageUpdateAutomation", "GitOperationFailed", "failed to push to remote: non-fast-forward update: refs/heads/main", ["blip"]],
  ["ImagePolicy", "DependencyNotReady", "retrying in 30s error: no tags in database", ["blip", "aftermath"]],
  ["HelmChart", "InvalidChartReference", "invalid chart reference: no chart name found", ["stalled"]],
  ["HelmChart", "ChartPullError", "chart pull error: 404 Not Found", []],
  ["ResourceSet", "BuildFailed", "build failed: unexpected EOF", ["stalled"]],
  ["Kustomization", "BuildFailed", "kustomize build failed: unexpected EOF", []],
])("what follows when a %s fails with %s: %s", (kind, reason, message, flags) => {
  const fault = read(kind, reason, message);
  expect(["blip", "stalled", "inAction", "aftermath"].filter((flag) => fault[flag])).toEqual(flags);
});

test("a ResourceSet's events are read like a Kustomization's", () => {
  const reading = (reason, message) => readEvent(event("ResourceSet", "apps", "info", reason, message));
  expect(reading("ApplySucceeded", "HelmRelease/shop/cart deleted")).toMatchObject({ type: "applied" });
  expect(reading("DependencyNotReady", "Retrying dependency check: dependency apps/v1/Deployment/shop/db not ready")).toEqual({
    type: "waiting",
    on: { kind: "Deployment", namespace: "shop", name: "db" },
  });
});

test("the whole error is kept with its lines, and a very long one keeps both its ends", () => {
  const plan =
    "error running Plan: rpc error: code = Internal desc = exit status 1\n\n\u001b[31mError: No such zone\n\n  on dns.tf";
  expect(read("Terraform", "TFExecPlanFailed", plan)).toMatchObject({
    line: "error running Plan: Error: No such zone on dns.tf",
    particulars: { whole: plan.replace("\u001b[31m", "") },
  });
  const { whole } = read("HelmRelease", "UpgradeFailed", `${upgrade}${"filler\n".repeat(9000)}not found`).particulars;
  expect(whole).toMatch(/^Helm upgrade failed[\s\S]{3900,3972}not found$/);
});
