// What the agent's role must allow for it to take snapshots.
import { SNAPSHOT_KINDS } from "../flux/snapshot.ts";

export interface Rule {
  apiGroups: string[];
  resources: string[];
  verbs: string[];
}

export const LIST_RULES: Rule[] = [...Map.groupBy(SNAPSHOT_KINDS, ({ group }) => group)].map(([group, kinds]) => ({
  apiGroups: [group],
  resources: kinds.map(({ resource }) => resource),
  verbs: ["list"],
}));

/**
 * The groups of custom resources that health checks often wait for. A role cannot allow every group but the core one,
 * which holds the Secrets, so it has to name them.
 */
export const CHECKED_GROUPS: string[] = [
  "acid.zalan.do",
  "apiextensions.crossplane.io",
  "bitnami.com",
  "ceph.rook.io",
  "cert-manager.io",
  "external-secrets.io",
  "flagger.app",
  "gateway.networking.k8s.io",
  "infra.contrib.fluxcd.io",
  "k8s.mariadb.com",
  "kafka.strimzi.io",
  "keda.sh",
  "kyverno.io",
  "monitoring.coreos.com",
  "pkg.crossplane.io",
  "postgresql.cnpg.io",
  "rabbitmq.com",
  "secrets.hashicorp.com",
  "serving.knative.dev",
  "volsync.backube",
];

/** The agent gets such an object by its name, and only while a health check waits for it. */
export function checkedRule(groups: string[]): Rule {
  return { apiGroups: groups, resources: ["*"], verbs: ["get"] };
}

/** Only with `--logs`, and bound only in the namespaces that it names. */
export const LOG_RULE: Rule = { apiGroups: [""], resources: ["pods/log"], verbs: ["get"] };
