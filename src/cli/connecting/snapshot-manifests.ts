// The manifests with which a cluster sends snapshots.
import { SNAPSHOT_KINDS } from "../../flux/snapshot.ts";
import { NAME, type Target } from "./manifests.ts";

const JOB = "holdup-snapshot";

export function scriptMap(namespace: string, script: string): object {
  // Flux would take the script's template strings for variables to substitute.
  const metadata = { name: JOB, namespace, annotations: { "kustomize.toolkit.fluxcd.io/substitute": "disabled" } };
  return { apiVersion: "v1", kind: "ConfigMap", metadata, data: { "snapshot.mjs": script } };
}

/** The CronJob, which may list what a snapshot holds and do nothing else. */
export function snapshotJob({ cluster, url }: Target, namespace: string): object[] {
  const metadata = { name: JOB, namespace };
  const rbac = "rbac.authorization.k8s.io";
  const rules = [...Map.groupBy(SNAPSHOT_KINDS, ({ group }) => group)].map(([group, kinds]) => ({
    apiGroups: [group],
    resources: kinds.map(({ resource }) => resource),
    verbs: ["list"],
  }));
  const container = {
    name: "snapshot",
    image: "node:24-alpine",
    command: ["node", "/holdup/snapshot.mjs"],
    env: [
      { name: "HOLDUP_URL", value: url },
      { name: "HOLDUP_CLUSTER", value: cluster },
      { name: "HOLDUP_INGEST_KEY", valueFrom: { secretKeyRef: { name: NAME, key: "token" } } },
    ],
    volumeMounts: [{ name: "script", mountPath: "/holdup", readOnly: true }],
    resources: { requests: { cpu: "20m", memory: "96Mi" }, limits: { memory: "512Mi" } },
    securityContext: { allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: { drop: ["ALL"] } },
  };
  const pod = {
    serviceAccountName: JOB,
    restartPolicy: "Never",
    securityContext: { runAsNonRoot: true, runAsUser: 65534, seccompProfile: { type: "RuntimeDefault" } },
    containers: [container],
    volumes: [{ name: "script", configMap: { name: JOB } }],
  };
  const jobTemplate = { spec: { backoffLimit: 0, activeDeadlineSeconds: 120, template: { spec: pod } } };
  return [
    { apiVersion: "v1", kind: "ServiceAccount", metadata },
    { apiVersion: `${rbac}/v1`, kind: "ClusterRole", metadata: { name: JOB }, rules },
    {
      apiVersion: `${rbac}/v1`,
      kind: "ClusterRoleBinding",
      metadata: { name: JOB },
      roleRef: { apiGroup: rbac, kind: "ClusterRole", name: JOB },
      subjects: [{ kind: "ServiceAccount", ...metadata }],
    },
    {
      apiVersion: "batch/v1",
      kind: "CronJob",
      metadata,
      spec: {
        schedule: "* * * * *",
        concurrencyPolicy: "Forbid",
        startingDeadlineSeconds: 30,
        successfulJobsHistoryLimit: 0,
        failedJobsHistoryLimit: 1,
        jobTemplate,
      },
    },
  ];
}
