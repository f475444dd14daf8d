// Builds Kubernetes objects as a snapshot holds them.
import { sha } from "./flux.ts";

const flux =
  (kind, group) =>
  (name, version, ready, spec = {}, status = {}) => ({
    apiVersion: `${group}.toolkit.fluxcd.io/v1`,
    kind,
    metadata: { name, namespace: "flux-system", resourceVersion: String(version), generation: 1 },
    spec: { interval: "10m", ...spec },
    status: { observedGeneration: 1, lastAttemptedRevision: sha("b"), conditions: ready, ...status },
  });

export const kustomization = flux("Kustomization", "kustomize");
export const helmRelease = flux("HelmRelease", "helm");

export const READY = [{ type: "Ready", status: "True", reason: "ReconciliationSucceeded" }];
export const notReady = (reason, message) => [{ type: "Ready", status: "False", reason, message }];
export const CHECKING = [
  { type: "Ready", status: "Unknown", reason: "Progressing" },
  {
    type: "Reconciling",
    status: "True",
    reason: "Progressing",
    message: "Running health checks for revision b with a timeout of 15m0s",
  },
];

export function deployment(name, owner, readyReplicas = 0) {
  const labels = { "kustomize.toolkit.fluxcd.io/name": owner, "kustomize.toolkit.fluxcd.io/namespace": "flux-system" };
  return {
    apiVersion: "apps/v1",
    kind: "Deployment",
    metadata: { name, namespace: "apps", generation: 1, labels },
    spec: { replicas: 1 },
    status: { observedGeneration: 1, replicas: 1, updatedReplicas: 1, readyReplicas },
  };
}

export const CRASHING = {
  restartCount: 3,
  state: { waiting: { reason: "CrashLoopBackOff" } },
  lastState: { terminated: { exitCode: 1, reason: "Error" } },
};

export function pod(name, containerStatus, container = {}) {
  return {
    apiVersion: "v1",
    kind: "Pod",
    metadata: {
      name: `${name}-5d9c7b5f48-x2k7q`,
      namespace: "apps",
      ownerReferences: [{ kind: "ReplicaSet", name: `${name}-5d9c7b5f48` }],
    },
    spec: { containers: [{ name, ...container }] },
    status: {
      phase: "Running",
      conditions: [{ type: "Ready", status: "False" }],
      containerStatuses: [{ name, ready: false, restartCount: 0, ...containerStatus }],
    },
  };
}

export const snapshot = (...items) => ({ items });

export function warning(about, reason, message) {
  const { name, namespace, uid } = about.metadata;
  const involvedObject = { kind: about.kind, namespace, name, uid };
  return {
    apiVersion: "v1",
    kind: "Event",
    metadata: { name: `${name}.1`, namespace },
    type: "Warning",
    reason,
    message,
    involvedObject,
  };
}

/** The log of the one container of a pod that `pod` made. */
export function logOf({ metadata, spec }, text, previous = true) {
  return { namespace: metadata.namespace, pod: metadata.name, container: spec.containers[0].name, previous, text };
}
