// Builds events in the shapes that Flux's controllers send.
import { createHash } from "node:crypto";

export const START = Date.parse("2026-01-05T14:00:00Z");
export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;

export const sha = (name) =>
  `main@sha1:${/^[0-9a-f]{7}$/.test(name) ? name.padEnd(40, "0") : createHash("sha1").update(name).digest("hex")}`;

export function goDuration(ms) {
  return ms < MINUTE ? `${ms / SECOND}s` : `${Math.floor(ms / MINUTE)}m${(ms % MINUTE) / SECOND}s`;
}

/** `path` is `name`, in flux-system, or `namespace/name`. */
export function event(kind, path, severity, reason, message, metadata?) {
  const [name, namespace = "flux-system"] = path.split("/").reverse();
  return {
    involvedObject: { kind, namespace, name, uid: sha(kind + path).slice(-36) },
    severity,
    reason,
    message,
    metadata,
    reportingController: "flux",
  };
}

export function stamped(body, at, version?) {
  const involvedObject = { ...body.involvedObject, ...(version && { resourceVersion: String(version) }) };
  return { ...body, involvedObject, timestamp: new Date(at - (at % SECOND)).toISOString().replace(".000Z", "Z") };
}

const kustomization = (path, severity, reason, message, revision, more = {}) =>
  event("Kustomization", path, severity, reason, message, { revision: sha(revision), ...more });

export const commit = (revision, subject) =>
  event("GitRepository", "flux-system", "info", "NewArtifact", `stored artifact for commit '${subject}'`, {
    revision: sha(revision),
  });

export const heartbeat = (path, revision, runMs = 1300, intervalMs = 10 * MINUTE) =>
  kustomization(
    path,
    "info",
    "ReconciliationSucceeded",
    `Reconciliation finished in ${goDuration(runMs)}, next run in ${goDuration(intervalMs)}`,
    revision,
    { commit_status: "update" },
  );

export const waits = (path, revision, metadata?) =>
  kustomization(
    path,
    "info",
    "DependencyNotReady",
    "Dependencies do not meet ready condition, retrying in 30s",
    revision,
    metadata,
  );

export const applies = (path, revision, ...lines) => kustomization(path, "info", "Progressing", lines.join("\n"), revision);

export const passes = (path, revision, tookMs = 10 * SECOND) =>
  kustomization(path, "info", "Progressing", `Health check passed in ${goDuration(tookMs)}`, revision);

export const fails = (path, revision, reason, message, metadata?) =>
  kustomization(path, "error", reason, message, revision, metadata);

const statuses = (blockers, status) =>
  blockers.map((blocker) => (blocker.includes(" status: ") ? blocker : `${blocker} status: '${status}'`)).join(", ");

export const timesOut = (path, revision, afterMs, ...blockers) =>
  fails(
    path,
    revision,
    "HealthCheckFailed",
    `health check failed after ${goDuration(afterMs + 20)}: timeout waiting for: [${statuses(blockers, "InProgress")}]`,
  );

export const failsEarly = (path, revision, afterMs, ...blockers) =>
  fails(
    path,
    revision,
    "HealthCheckFailed",
    `health check failed after ${goDuration(afterMs + 20)}: failed early due to stalled resources: [${statuses(blockers, "Failed")}]`,
  );

export const buildFails = (path, revision, metadata?) =>
  fails(path, revision, "BuildFailed", "kustomize build failed: yaml: line 4: did not find expected key", metadata);

export const webhookFails = (path, revision, service = "policy-webhook.policy") =>
  fails(
    path,
    revision,
    "ReconciliationFailed",
    `Deployment/apps/web dry-run failed (InternalError): Internal error occurred: failed calling webhook "check.example.com": failed to call webhook: Post "https://${service}.svc:443/validate?timeout=10s": context deadline exceeded\n`,
  );

export const release = (path, severity, reason, message) =>
  event("HelmRelease", path, severity, reason, message, { revision: "1.0.0" });

export const upgradeFails = (path, error) =>
  release(path, "error", "UpgradeFailed", `Helm upgrade failed for release ${path} with chart app@1.0.0: ${error}`);

export const upgradeTimesOut = (path, ...workloads) =>
  upgradeFails(path, `timeout waiting for: [${statuses(workloads, "InProgress")}]`);

export const upgrades = (path) =>
  release(path, "info", "UpgradeSucceeded", `Helm upgrade succeeded for release ${path}.v4 with chart app@1.0.0`);

export const rollsBack = (path) =>
  release(path, "info", "RollbackSucceeded", `Helm rollback to previous release ${path}.v2 with chart app@1.0.0 succeeded`);

export const gitFails = (path, host, error) =>
  event(
    "GitRepository",
    path,
    "error",
    "GitOperationFailed",
    `failed to checkout and determine revision: unable to list remote for 'https://${host}/fleet': ${error}`,
  );

export const gitRecovers = (path) =>
  event("GitRepository", path, "info", "Succeeded", "stored artifact for commit 'main@sha1:abc'");

export const chartMissing = (name) =>
  event(
    "HelmChart",
    name,
    "error",
    "InvalidChartReference",
    "invalid chart reference: failed to get chart version for remote reference: no 'app' chart with version matching '9.9.9' found",
  );

/** Rows of a timetable: a parent and a release fail apart, until the Kustomization between them shows that they are one. */
export const MERGING = [
  ["2:00", timesOut("apps", "a", MINUTE, "Kustomization/flux-system/web")],
  ["3:00", upgradeTimesOut("apps/web", "Deployment/apps/web")],
  ["4:00", timesOut("web", "a", MINUTE, "HelmRelease/apps/web")],
  ["6:00"],
];
