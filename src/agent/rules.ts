// The rules of the agent's roles. `holdup connect` prints them, and `npm run generate` writes them into the chart.
import { ALERT_CRD, NOTIFICATION_GROUP } from "./alerts.ts";
import { knownProviderNames, ownAlertNames } from "./coverage.ts";
import { CHECKED_GROUPS, checkedRule, LIST_RULES, LOG_RULE, type Rule } from "./permissions.ts";

type NamedRule = Rule & { resourceNames?: string[] };

export interface AgentRules {
  everywhere: NamedRule[];
  /** In the agent's own namespace. It is all that the agent may write. */
  ownAlerts: NamedRule;
  /** For the API groups that the user adds. */
  checked: Rule;
  /** Only where the user asks for logs. */
  logs: Rule;
}

export function agentRules(provider: string): AgentRules {
  const apiGroups = [NOTIFICATION_GROUP];
  return {
    everywhere: [
      ...LIST_RULES,
      checkedRule(CHECKED_GROUPS),
      { apiGroups: [""], resources: ["namespaces"], verbs: ["list"] },
      {
        apiGroups: ["apiextensions.k8s.io"],
        resources: ["customresourcedefinitions"],
        resourceNames: [ALERT_CRD],
        verbs: ["get"],
      },
      { apiGroups, resources: ["alerts"], verbs: ["list"] },
      { apiGroups, resources: ["providers"], resourceNames: knownProviderNames(provider), verbs: ["list"] },
    ],
    ownAlerts: { apiGroups, resources: ["alerts"], resourceNames: ownAlertNames(provider), verbs: ["create", "patch", "delete"] },
    checked: checkedRule([]),
    logs: LOG_RULE,
  };
}
