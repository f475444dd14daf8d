import { expect, test } from "vitest";
import { explainEvent } from "../../src/flux/read-event.ts";
import { refKey } from "../../src/incident/ref.ts";
import { event } from "../support/flux.ts";

const K = "Kustomization";
const H = "HelmRelease";
const check = "health check failed after 2m0.01s: ";
const upgrade = "Helm upgrade failed for release shop/cart with chart cart@2.0.0: ";
const log = (...lines) => `\n\nLast Helm logs:\n\n${lines.map((line) => `2026-01-05T09:00:00.5Z: ${line}`).join("\n")}`;
const hook = (error) =>
  `Internal error occurred: failed calling webhook "v.example.com": failed to call webhook: Post "https://guard.policy.svc:443/v?timeout=10s": ${error}`;

// kind, reason, message, cause, blockers
const ERRORS = [
  [
    K,
    "HealthCheckFailed",
    `${check}timeout waiting for: [Deployment/shop/cart status: 'InProgress', ClusterIssuer/acme status: 'NotFound']`,
    "workload-not-ready",
    ["Deployment/shop/cart", "ClusterIssuer/acme"],
  ],
  [
    K,
    "HealthCheckFailed",
    `${check}failed early due to stalled resources: [StatefulSet/shop/db status: 'Failed']`,
    "workload-failed",
    ["StatefulSet/shop/db"],
  ],
  [
    K,
    "HealthCheckFailed",
    `${check}timeout waiting for: [Service/shop/cart status: 'Unknown': client rate limiter Wait returned an error: context deadline exceeded, Job/shop/seed status: 'InProgress']`,
    "workload-not-ready",
    ["Job/shop/seed"],
  ],
  [
    K,
    "HealthCheckFailed",
    `${check}timeout waiting for: [Service/shop/cart status: 'Unknown': context deadline exceeded]`,
    "timeout-unattributed",
    [],
  ],
  [
    K,
    "HealthCheckFailed",
    `${check}timeout waiting for: [can't determine status for Deployment/shop/cart, ClusterRole/system:shop status: 'Terminating']`,
    "workload-not-ready",
    ["Deployment/shop/cart", "ClusterRole/system:shop"],
  ],
  [
    K,
    "HealthCheckFailed",
    `${check}timeout waiting for: [Db/shop/a status: 'Unknown': failed to evaluate the CEL expression 'x in ['a/b', 'c']': no such key: x, Job/shop/b status: 'InProgress']`,
    "cel-evaluation",
    ["Db/shop/a", "Job/shop/b"],
  ],
  [
    K,
    "HealthCheckFailed",
    `${check}timeout waiting for: [Db/shop/a status: 'Unknown': no matches for kind "Db" in group "example.com"]`,
    "missing-crd",
    ["CustomResourceDefinition/Db"],
  ],
  [
    K,
    "HealthCheckFailed",
    `${check}no matches for kind "Db" in group "example.com"`,
    "missing-crd",
    ["CustomResourceDefinition/Db"],
  ],
  [K, "HealthCheckFailed", `${check}context deadline exceeded`, "timeout-unattributed", []],
  [
    K,
    "HealthCheckFailed",
    "Health check failed after 30s, timeout waiting for: [DaemonSet/shop/agent status: 'InProgress']",
    "workload-not-ready",
    ["DaemonSet/shop/agent"],
  ],
  [
    K,
    "error",
    "Health check timed out for [statefulsets.apps 'shop/db', Job 'shop/seed']",
    "workload-not-ready",
    ["StatefulSet/shop/db", "Job/shop/seed"],
  ],
  [
    K,
    "error",
    "Health check failed for [Deployment 'shop/cart' (status 'InProgress'): context deadline exceeded]",
    "workload-not-ready",
    ["Deployment/shop/cart"],
  ],
  [
    K,
    "InvalidCELExpression",
    "Reconciliation failed terminally due to configuration error: failed to evaluate dependency db: no such key",
    "invalid-cel",
    [],
  ],
  [
    K,
    "ReconciliationFailed",
    `Deployment/shop/cart dry-run failed (InternalError): ${hook("no endpoints available for service")}\nNamespace/shop created\n`,
    "webhook-unavailable",
    ["Service/policy/guard"],
  ],
  [
    K,
    "ReconciliationFailed",
    'Db/shop/a dry-run failed: conversion webhook for example.com/v1, Kind=Db failed: Post "https://convert.db.svc:443/convert": EOF',
    "webhook-unavailable",
    ["Service/db/convert"],
  ],
  [
    K,
    "ReconciliationFailed",
    'Pod/shop/a dry-run failed (Forbidden): admission webhook "v.example.com" denied the request: context deadline exceeded is forbidden',
    "webhook-denied",
    [],
  ],
  [
    K,
    "ReconciliationFailed",
    `Job/shop/a dry-run failed (Invalid): jobs.batch "a" is forbidden: ValidatingAdmissionPolicy 'p' with binding 'b' denied request: no`,
    "webhook-denied",
    [],
  ],
  [
    K,
    "ReconciliationFailed",
    'Db/shop/a dry-run failed: no matches for kind "Db" in version "gateway.networking.k8s.io/v1"',
    "missing-crd",
    ["CustomResourceDefinition/Db"],
  ],
  [
    K,
    "ReconciliationFailed",
    "Db/shop/a dry-run failed: failed to get restmapping: unable to retrieve the complete list of server APIs: example.com/v1: no matches for example.com/v1, Resource=",
    "missing-crd",
    ["CustomResourceDefinition/Db"],
  ],
  [
    K,
    "ReconciliationFailed",
    'CronJob/shop/a dry-run failed: no matches for kind "CronJob" in version "batch/v1beta1"',
    "invalid-manifest",
    [],
  ],
  [
    K,
    "ReconciliationFailed",
    'Service/shop/a dry-run failed (Invalid): Service "a" is invalid: spec.ports[0].port: Forbidden: no',
    "invalid-manifest",
    [],
  ],
  [
    K,
    "ReconciliationFailed",
    "Deployment/shop/a dry-run failed: failed to create typed patch object: .spec.replica: field not declared in schema",
    "invalid-manifest",
    [],
  ],
  [
    K,
    "ReconciliationFailed",
    'Role/shop/a dry-run failed (Forbidden): roles "a" is forbidden: User "deployer" cannot patch resource "roles"',
    "forbidden",
    [],
  ],
  [K, "AccessDenied", "can't access 'GitRepository/other/fleet', cross-namespace references have been blocked", "forbidden", []],
  [
    K,
    "ReconciliationFailed",
    "ConfigMap/shop/a dry-run failed: etcdserver: request timed out",
    "api-unavailable",
    ["Host/kube-apiserver"],
  ],
  [
    K,
    "ReconciliationFailed",
    'ConfigMap/shop/a dry-run failed: Patch "https://10.96.0.1:443/api/v1/namespaces/shop/configmaps/a": context deadline exceeded',
    "api-unavailable",
    ["Host/kube-apiserver"],
  ],
  [
    K,
    "BuildFailed",
    "kustomize build failed: accumulating resources: open /tmp/kustomization-1/secret.sops.yaml: no such file or directory",
    "build-failed",
    [],
  ],
  [
    K,
    "ArtifactFailed",
    "kustomization path not found: stat /tmp/kustomization-1/shop: no such file or directory",
    "build-failed",
    [],
  ],
  [K, "BuildFailed", "decryption failed for 'db': cannot get sops data key: no identity matched", "decryption-failed", []],
  [
    K,
    "ArtifactFailed",
    'failed to download archive: GET http://source-controller.gitops.svc.cluster.local./a.tar.gz giving up after 10 attempt(s): Get "http://source-controller.gitops.svc.cluster.local./a.tar.gz": context deadline exceeded',
    "artifact-unavailable",
    ["Service/gitops/source-controller"],
  ],
  [K, "FeatureGateDisabled", "to use spec.kubeConfig.configMapRef please enable the feature gate", "other", []],
  [
    H,
    "UpgradeFailed",
    `${upgrade}context deadline exceeded${log("Deployment is not ready: shop/cache. 0 out of 1 expected pods are ready", "ReplicaSet is not ready: shop/cart-7d9c7b5f48. observedGeneration (1) does not match")}`,
    "workload-not-ready",
    ["Deployment/shop/cart"],
  ],
  [
    H,
    "UpgradeFailed",
    `${upgrade}context deadline exceeded${log("PersistentVolumeClaim is not bound: shop/data")}`,
    "workload-not-ready",
    ["PersistentVolumeClaim/shop/data"],
  ],
  [
    H,
    "UpgradeFailed",
    `${upgrade}context deadline exceeded${log("Service does not have load balancer ingress IP address: shop/edge (9 duplicate lines omitted)")}`,
    "workload-not-ready",
    ["Service/shop/edge"],
  ],
  [
    H,
    "UpgradeFailed",
    `${upgrade}context deadline exceeded${log('Deployment does not have enough pods ready: {"name":"cart","namespace":"shop","readyPods":0}')}`,
    "workload-not-ready",
    ["Deployment/shop/cart"],
  ],
  [
    H,
    "UpgradeFailed",
    `${upgrade}client rate limiter Wait returned an error: rate: Wait(n=1) would exceed context deadline${log('Patched resource: {"gvk":"apps/v1, Kind=Deployment","name":"cart","namespace":"shop"}')}`,
    "timeout-unattributed",
    [],
  ],
  [
    H,
    "UpgradeFailed",
    `${upgrade}resource Deployment/shop/cart not ready. status: InProgress, message: Available: 0/1\ncontext deadline exceeded`,
    "workload-not-ready",
    ["Deployment/shop/cart"],
  ],
  [
    H,
    "UpgradeFailed",
    `${upgrade}resource not ready, name: cart, kind: Deployment, status: InProgress\ncontext deadline exceeded`,
    "workload-not-ready",
    ["Deployment/shop/cart"],
  ],
  [
    H,
    "UpgradeFailed",
    `${upgrade}pre-upgrade hooks failed: 1 error occurred:\n\t* job migrate failed: BackoffLimitExceeded`,
    "workload-failed",
    ["Job/shop/migrate"],
  ],
  [
    H,
    "UpgradeFailed",
    `${upgrade}post-upgrade hooks failed: 1 error occurred:\n\t* timed out waiting for the condition${log("migrate: Jobs active: 1, jobs failed: 0, jobs succeeded: 0")}`,
    "workload-not-ready",
    ["Job/shop/migrate"],
  ],
  [
    H,
    "UpgradeFailed",
    `${upgrade}cannot patch "cart" with kind Ingress: ${hook("context deadline exceeded")}`,
    "webhook-unavailable",
    ["Service/policy/guard"],
  ],
  [
    H,
    "UpgradeFailed",
    `${upgrade}template: cart/templates/a.yaml:3:9: executing "x" at <.Values.a.b>: nil pointer${log("context deadline exceeded")}`,
    "helm-failed",
    [],
  ],
  [
    H,
    "UpgradeFailed",
    `${upgrade}Kubernetes cluster unreachable: dial tcp 10.96.0.1:443: i/o timeout`,
    "api-unavailable",
    ["Host/kube-apiserver"],
  ],
  [
    H,
    "ValuesError",
    "could not resolve ConfigMap chart values reference 'shop/values' with key 'values.yaml': not found",
    "helm-failed",
    [],
  ],
  [H, "TestFailed", "Helm test failed for release shop/cart.v3 with chart cart@2.0.0: pod cart-test failed", "helm-failed", []],
  [H, "DriftDetected", "Cluster state of release shop/cart.v3 has drifted from the desired state", null, []],
  [
    "GitRepository",
    "GitOperationFailed",
    "failed to checkout and determine revision: unable to clone 'ssh://git@git.example.com/fleet': context deadline exceeded",
    "source-unavailable",
    ["Host/git.example.com"],
  ],
  [
    "GitRepository",
    "GitOperationFailed",
    `failed to checkout and determine revision: unable to clone 'https://git.example.com/fleet': couldn't find remote ref "refs/heads/credentials-401"`,
    "source-unavailable",
    [],
  ],
  ["GitRepository", "AuthenticationFailed", "failed to get secret 'flux-system/git': not found", "source-auth", []],
  [
    "OCIRepository",
    "OCIArtifactPullFailed",
    "failed to determine artifact digest: GET https://oci.example.com/token: DENIED: requested access to the resource is denied",
    "source-auth",
    [],
  ],
  [
    "OCIRepository",
    "OCIArtifactPullFailed",
    "failed to determine artifact digest: GET https://oci.example.com/v2/a: TOOMANYREQUESTS: 403 Forbidden, rate limit",
    "source-unavailable",
    ["Host/oci.example.com"],
  ],
  [
    "HelmRepository",
    "Failed",
    "failed to fetch Helm repository index: failed to fetch https://charts.example.com/index.yaml : 503 Service Unavailable",
    "source-unavailable",
    ["Host/charts.example.com"],
  ],
  [
    "HelmRepository",
    "Failed",
    "failed to fetch Helm repository index: failed to fetch https://charts.example.com/index.yaml : 401 Unauthorized",
    "source-auth",
    [],
  ],
  [
    "HelmChart",
    "ChartPullError",
    "chart pull error: failed to download chart for remote reference: oci.example.com/cart:9.9.9: not found",
    "chart-not-found",
    [],
  ],
  ["Bucket", "BucketOperationFailed", "failed to confirm existence of 'fleet' bucket: Access Denied.", "source-auth", []],
];

const INFOS = [
  [K, "DependencyNotReady", "Dependencies do not meet ready condition, retrying in 30s", "dependency-not-ready", []],
  [H, "DependencyNotReady", "dependency 'shop/db' is not ready", "dependency-not-ready", ["HelmRelease/shop/db"]],
  [H, "RollbackSucceeded", "Helm rollback to previous release shop/cart.v2 with chart cart@1.0.0 succeeded", null, []],
  [K, "HealthCheckFailed", "Deployment/shop/cart deleted", null, []],
  [
    "GitRepository",
    "NewArtifact",
    "stored artifact for commit 'fix: timeout waiting for: [Deployment/a/b status: 'Failed']'",
    null,
    [],
  ],
];

const cases = [...ERRORS.map((row) => ["error", ...row]), ...INFOS.map((row) => ["info", ...row])];

test.each(cases)("%s of a %s, %s: %s", (severity, kind, reason, message, cause, blockers) => {
  const read = explainEvent(event(kind, "example", severity, reason, message));
  expect([read.cause, read.blockers.map(refKey)]).toEqual([cause, blockers]);
});
