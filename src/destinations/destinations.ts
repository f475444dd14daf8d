import type { Destination, Profile } from "../notify/destination.ts";
import { tablesOf } from "../notify/tables.ts";
import type { Rows } from "../rows/rows.ts";
import { type DestinationSettings, digestsOf, type Secrets, TYPES, variableOf } from "./settings.ts";
import { slackCureFor } from "./slack/checks.ts";
import { type SlackConfig, slackSender } from "./slack/client.ts";
import { type Log, logDestination } from "./slack/log.ts";
import { slackProfile } from "./slack/profile.ts";

interface Configured {
  policy: DestinationSettings;
  destinationSecrets: Secrets;
  slack?: SlackConfig;
  slackSigningSecret?: string;
}

function profileOf(name: string, type: keyof typeof TYPES): Profile {
  const { title, abilities } = TYPES[type];
  const where = `${title} (${name})`;
  const describe: Profile["describe"] = (method) => ({
    type: "sent",
    text: method === "update" ? `Updated ${where}` : `Sent to ${where}`,
  });
  // Marks mean nothing to another type of destination that takes over the name.
  return { name, title: where, prefix: `${type}:${name}:`, describe, ...abilities };
}

/** What the policy's destinations can do, for deciding without sending. */
export function profilesOf({ destinations }: DestinationSettings): Profile[] {
  return [slackProfile(""), ...Object.entries(destinations).map(([name, { type }]) => profileOf(name, type))];
}

/** The channels that the policy names, after the default one. */
export function channelsOf(policy: DestinationSettings, defaultChannel: string): string[] {
  return [...new Set([defaultChannel, ...[...digestsOf(policy), ...policy.routes].flatMap(({ channel }) => channel ?? [])])];
}

export function connectDestinations(
  config: Configured,
  { rows, now, log }: { rows: Rows; now: () => number; log: Log },
): Destination[] {
  const { policy, destinationSecrets, slack, slackSigningSecret } = config;
  const others = Object.entries(policy.destinations).map(([name, { type }]): Destination => {
    const profile = profileOf(name, type);
    const { url = "", key = "" } = destinationSecrets[name] ?? {};
    const table = tablesOf(rows, profile.prefix).sender;
    const sender = TYPES[type].connect({
      title: profile.title,
      url,
      key,
      variable: (secret) => variableOf(name, secret),
      table,
      now,
    });
    const variables = [url && variableOf(name, "URL"), key && variableOf(name, "KEY")].filter(Boolean);
    return { ...profile, ...sender, cureFor: () => `Check ${variables.join(" and ")}.` };
  });
  if (!slack) return [logDestination(log), ...others];
  const options = { channels: channelsOf(policy, slack.channel), interactive: Boolean(slackSigningSecret) };
  return [{ ...slackProfile(slack.channel), ...slackSender(slack, options), cureFor: slackCureFor }, ...others];
}
