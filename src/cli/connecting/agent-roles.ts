// The agent's roles, and their bindings.
import { DEFAULT_NAME } from "../../agent/alerts.ts";
import { agentRules } from "../../agent/rules.ts";

const RBAC = "rbac.authorization.k8s.io";

export const AGENT = `${DEFAULT_NAME}-agent`;

export interface Grants {
  /** Where the agent runs. */
  namespace: string;
  keepsAlerts: boolean;
  /** The namespaces whose logs it may read, or `true` for all. */
  logs?: true | string[];
  /** More API groups in which it may get what a health check waits for. */
  readGroups: string[];
}

export function agentRoles({ namespace: home, keepsAlerts, logs, readGroups }: Grants): object[] {
  const granted = (suffix: string, namespace: string | undefined, rules: object[]): object[] => {
    // With its namespace in the name, an agent elsewhere in the cluster keeps its own bindings.
    const name = `${AGENT}-${home}${suffix}`;
    const kind = namespace ? "Role" : "ClusterRole";
    const head = { apiVersion: `${RBAC}/v1`, kind, metadata: { name, namespace } };
    const subjects = [{ kind: "ServiceAccount", name: AGENT, namespace: home }];
    return [
      { ...head, rules },
      { ...head, kind: `${kind}Binding`, roleRef: { apiGroup: RBAC, kind, name }, subjects },
    ];
  };
  const rules = agentRules(DEFAULT_NAME);
  return [
    ...granted("", undefined, [
      ...rules.everywhere,
      ...(readGroups.length > 0 ? [{ ...rules.checked, apiGroups: readGroups }] : []),
      ...(logs === true ? [rules.logs] : []),
    ]),
    ...(keepsAlerts ? granted("", home, [rules.ownAlerts]) : []),
    ...(Array.isArray(logs) ? logs : []).flatMap((namespace) => granted("-logs", namespace, [rules.logs])),
  ];
}
