import * as z from "zod";
import { type Policy, policySchema, readConfig, readPolicy } from "../../config.ts";
import { defaultNameOf, policyChecks, usedNames } from "../../destinations/policy-checks.ts";
import { type Check, warning } from "../../incident/check.ts";
import { UnsetVariable } from "../../incident/problem.ts";
import { counted, listed } from "../../incident/words.ts";
import { SLACK } from "../../notify/settings.ts";
import { policyFile } from "../settings.ts";
import { say } from "../terminal.ts";

/** In words, such as "Slack channel C0123456789 and oncall (pagerduty)". Without a channel, Slack has no token. */
export function whereMessagesGo(policy: Policy, slackChannel: string | undefined): string {
  const used = usedNames(policy, defaultNameOf(policy, Boolean(slackChannel)));
  const others = Object.entries(policy.destinations).flatMap(([name, { type }]) => (used.has(name) ? `${name} (${type})` : []));
  const slack = slackChannel ? `Slack channel ${slackChannel}` : "this log, until SLACK_BOT_TOKEN and SLACK_CHANNEL are set";
  const all = [...others, ...(used.has(SLACK) ? [slack] : [])];
  return listed(all, all.length) || "nowhere";
}

/** A wrong variable is an error. One that is not set is not, since a policy is often checked where the secrets are not. */
function variableChecks(file: ReturnType<typeof policyFile>): Check[] {
  try {
    readConfig(process.env, file);
    return [];
  } catch (thrown) {
    if (!(thrown instanceof UnsetVariable)) throw thrown;
    return [warning(thrown.message, "The service does not start without its secrets.")];
  }
}

export function checkConfig(name: string | undefined): void {
  const file = policyFile(name);
  const policy = readPolicy(file, process.env.HOLDUP_CONFIG);
  const { routes, ignore, destinations } = policy;
  const unset = variableChecks(file);
  // Where the secrets are missing, so may Slack's token be. A policy with routes is then held to the stricter case.
  const hasSlack = Boolean(process.env.SLACK_BOT_TOKEN?.trim()) || (unset.length > 0 && routes.length > 0);
  const counts = [
    counted(routes.length, "route"),
    counted(ignore.rules.length, "ignore rule"),
    counted(Object.keys(destinations).length, "destination"),
  ];
  say(
    `${file?.name ?? "The default policy"} ${unset.length > 0 ? "is" : "and the environment's settings are"} valid: ${counts.join(", ")}.`,
    ...[...policyChecks(policy, defaultNameOf(policy, hasSlack)), ...unset].map(({ text, cure }) => `warning: ${text} ${cure}`),
  );
}

export function policyJsonSchema(): string {
  return JSON.stringify(z.toJSONSchema(policySchema, { io: "input" }), null, 2);
}
