import { event, goDuration, MINUTE, SECOND } from "../../support/flux.ts";
import { digestOf } from "./charts.ts";
import { RELEASE_INTERVAL } from "./release.ts";

const GROUPS = {
  Kustomization: "kustomize.toolkit.fluxcd.io",
  HelmRelease: "helm.toolkit.fluxcd.io",
  HelmChart: "source.toolkit.fluxcd.io",
  GitRepository: "source.toolkit.fluxcd.io",
  OCIRepository: "source.toolkit.fluxcd.io",
  Deployment: "apps",
  StatefulSet: "apps",
};

const time = (ms) => new Date(ms - (ms % SECOND)).toISOString().replace(".000", "");
const reference = (path) => ({ namespace: path.split("/")[0], name: path.split("/")[1] });
const versionOf = (kind) => (kind === "HelmRelease" ? "v2" : "v1");
const typeOf = (kind) => ({ apiVersion: `${GROUPS[kind]}/${versionOf(kind)}`, kind });
const labelsOf = (owner) =>
  owner && { [`${GROUPS[owner.kind]}/name`]: owner.name, [`${GROUPS[owner.kind]}/namespace`]: owner.namespace };

function kustomizationFields(kustomization) {
  const { spec, dependsOn, source, content, parts, checked, cluster, appliedRevision, attemptedRevision } = kustomization;
  const applied = content
    ? parts.filter((part) => part.key && part.applied)
    : cluster.kustomizations.filter(({ owner }) => owner);
  const entries = applied.map(({ key }) => {
    const [kind, namespace, name] = key.split("/");
    return { id: `${namespace}_${name}_${GROUPS[kind] ?? ""}_${kind}`, v: versionOf(kind) };
  });
  return {
    spec: {
      interval: goDuration(spec.intervalMs),
      retryInterval: goDuration(spec.retryMs),
      timeout: goDuration(spec.timeoutMs),
      wait: spec.wait,
      healthChecks: spec.wait ? undefined : checked.map(({ kind, path }) => ({ ...typeOf(kind), ...reference(path) })),
      dependsOn: dependsOn.map(reference),
      sourceRef: { kind: source.kind, ...reference(source.path) },
    },
    status: { lastAppliedRevision: appliedRevision, lastAttemptedRevision: attemptedRevision, inventory: { entries } },
  };
}

function releaseFields({ chart, chartRef, values, testMs, helmTimeoutMs, missingDependency, attempted, attemptedVersion }) {
  const valuesDigest = values ? (attempted.at(-1).appliedAt ?? 0) : 0;
  return {
    spec: {
      interval: goDuration(RELEASE_INTERVAL),
      timeout: goDuration(helmTimeoutMs),
      dependsOn: missingDependency && [reference(missingDependency.dependency)],
      chart: chartRef
        ? undefined
        : { spec: { chart: "app", sourceRef: { kind: "HelmRepository", namespace: "flux-system", name: "charts" } } },
      chartRef: chartRef && { kind: chartRef.kind, name: chartRef.name },
      valuesFrom: values && [{ kind: "ConfigMap", name: values.key.split("/")[2] }],
      test: testMs && { enable: true },
    },
    status: {
      helmChart: chartRef ? undefined : chart.path,
      lastAttemptedRevision: attemptedVersion,
      lastAttemptedConfigDigest: digestOf(`values ${valuesDigest}`),
    },
  };
}

const sourceFields = ({ url, revision }) => ({ spec: { interval: "1m", url }, status: { artifact: { revision } } });

const FIELDS = {
  Kustomization: kustomizationFields,
  HelmRelease: releaseFields,
  HelmChart: ({ revision = "1.0.0" }) => ({ spec: { interval: "30m" }, status: { artifact: { revision } } }),
  GitRepository: sourceFields,
  OCIRepository: sourceFields,
};

function conditionsOf({ ready, readySince, stalled, failedAction, checking, spec }) {
  const conditions = [{ type: "Ready", ...ready, lastTransitionTime: time(readySince) }];
  const why = failedAction && { reason: "RetriesExceeded", message: "Failed to upgrade after 2 attempt(s)" };
  if (stalled) conditions.unshift({ ...conditions[0], type: "Stalled", status: "True", ...why });
  if (failedAction) conditions.push(failedAction);
  if (!checking)
    return ready.status === "Unknown" ? [{ ...conditions[0], type: "Reconciling", status: "True" }, ...conditions] : conditions;
  const message = `Running health checks for revision ${checking.commit.metadata.revision} with a timeout of ${goDuration(spec.timeoutMs)}`;
  const progress = { reason: "Progressing", message, lastTransitionTime: time(checking.checkedAt) };
  return [
    { type: "Reconciling", status: "True", ...progress },
    ...conditions,
    { type: "Healthy", status: "Unknown", ...progress },
  ];
}

function fluxItem(object) {
  const { kind, path, version, generation, observedGeneration, owner, createdAt } = object;
  const { spec, status } = FIELDS[kind](object);
  const { uid } = event(kind, path).involvedObject;
  const metadata = { ...reference(path), uid, resourceVersion: String(version), generation, creationTimestamp: time(createdAt) };
  return {
    ...typeOf(kind),
    metadata: { ...metadata, labels: labelsOf(owner) },
    spec,
    status: { ...status, observedGeneration, conditions: conditionsOf(object) },
  };
}

/** A workload, and its pod if that is not ready. */
function workloadItems({ kind, path, owner, generation, status, fault, changedAt, container }, now) {
  const { namespace, name } = reference(path);
  const readyReplicas = status === "Current" ? 1 : 0;
  const conditions = status === "Failed" ? [{ type: "Progressing", status: "False", reason: "ProgressDeadlineExceeded" }] : [];
  const counts = { replicas: 1, updatedReplicas: 1, readyReplicas, availableReplicas: readyReplicas };
  const workload = {
    ...typeOf(kind),
    metadata: { namespace, name, generation, labels: labelsOf(owner) },
    spec: { replicas: 1, template: container && { spec: { containers: [container] } } },
    status: { observedGeneration: generation, ...counts, conditions },
  };
  if (readyReplicas) return [workload];
  const crashing = {
    restartCount: Math.floor(Math.log2(1 + (6 * (now - changedAt)) / MINUTE)),
    state: { waiting: { reason: "CrashLoopBackOff" } },
    lastState: { terminated: { reason: "Error", exitCode: 1 } },
  };
  const replicaSet = `${name}-7dcdb${String(generation).padStart(5, "4")}`;
  const isDeployment = kind === "Deployment";
  const pod = {
    kind: "Pod",
    metadata: {
      namespace,
      name: isDeployment ? `${replicaSet}-fk6zz` : `${name}-0`,
      creationTimestamp: time(changedAt),
      ownerReferences: [isDeployment ? { kind: "ReplicaSet", name: replicaSet } : { kind, name }],
    },
    status: {
      phase: "Running",
      conditions: [{ type: "Ready", status: "False", lastTransitionTime: time(changedAt) }],
      containerStatuses: [{ name: container?.name ?? name, ready: false, restartCount: 0, ...(fault && crashing) }],
    },
  };
  return [workload, pod];
}

function workloadOfController({ name, workers, down, changedAt }) {
  const container = { name: "manager", image: `ghcr.io/fluxcd/${name}:v1.9.0`, args: [`--concurrent=${workers}`] };
  const status = down ? "InProgress" : "Current";
  return { kind: "Deployment", path: `flux-system/${name}`, generation: 1, status, fault: down, changedAt, container };
}

/** What the agent would send now. */
export function snapshotOf({ objects, kustomizeController, helmController, now }) {
  const all = [...objects.values()];
  const workloads = [
    ...all.flatMap(({ workload, parts = [] }) => workload ?? parts.filter((part) => part.applied && "readyAt" in part)),
    ...[kustomizeController, helmController].map(workloadOfController),
  ];
  return { observedAt: time(now), items: [...all.map(fluxItem), ...workloads.flatMap((each) => workloadItems(each, now))] };
}
