import type { Destination, Profile } from "../notify/destination.ts";
import { SLACK } from "../notify/settings.ts";
import { tablesOf } from "../notify/tables.ts";
import type { Rows } from "../rows/rows.ts";
import { followPolicy, stranded } from "./changes.ts";
import { defaultNameOf, usedNames } from "./policy-checks.ts";
import {
  type DestinationSettings,
  digestsOf,
  type Named,
  prefixOf,
  type Secrets,
  secretsOf,
  TYPES,
  variableOf,
} from "./settings.ts";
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

interface Host {
  rows: Rows;
  now: () => number;
  log: Log;
}

function namedIn({ destinations }: DestinationSettings): Named[] {
  return Object.entries(destinations).map(([name, { type }]) => ({ name, type }));
}

function profileOf(destination: Named): Profile {
  const { name, type } = destination;
  const title = `${TYPES[type].title} (${name})`;
  const describe: Profile["describe"] = (method) => ({
    type: "sent",
    text: method === "update" ? `Updated ${title}` : `Sent to ${title}`,
  });
  return { name, title, prefix: prefixOf(destination), describe, ...TYPES[type].abilities };
}

/** What the policy's destinations can do, for deciding without sending. */
export function profilesOf(policy: DestinationSettings): Profile[] {
  return [slackProfile(""), ...namedIn(policy).map(profileOf)];
}

/** The channels that the policy names, after the default one. */
export function channelsOf(policy: DestinationSettings, defaultChannel: string): string[] {
  return [...new Set([defaultChannel, ...[...digestsOf(policy), ...policy.routes].flatMap(({ channel }) => channel ?? [])])];
}

function connectSlack({ policy, slack, slackSigningSecret }: Configured, log: Log): Destination {
  if (!slack) return logDestination(log, usedNames(policy, defaultNameOf(policy, false)).has(SLACK));
  const options = { channels: channelsOf(policy, slack.channel), interactive: Boolean(slackSigningSecret) };
  return { ...slackProfile(slack.channel), ...slackSender(slack, options), cureFor: slackCureFor };
}

function connect(destination: Named, secrets: Secrets, { rows, now }: Host): Destination {
  const { name, type } = destination;
  const profile = profileOf(destination);
  const { url, key } = secretsOf(name, secrets);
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
}

/** Slack or the log, the policy's destinations, and those that were removed from it with something still to end. */
export function connectDestinations(config: Configured, host: Host): Destination[] {
  const { policy, destinationSecrets: secrets } = config;
  const { rows, now, log } = host;
  const defaultName = defaultNameOf(policy, Boolean(config.slack));
  const slack = connectSlack(config, log);
  const others = namedIn(policy).map((each) => ({ ...connect(each, secrets, host), isDefault: each.name === defaultName }));
  const messenger = others.find(({ isDefault, showsText }) => isDefault && showsText) ?? slack;
  const removed = followPolicy(rows, namedIn(policy), secrets).map((each) => ({
    ...(each.reachable
      ? { ...connect(each, secrets, host), isIdle: true }
      : stranded(profileOf(each), each.name, { rows, messenger, now: now() })),
    // No route can have this name, even where another type of destination has taken the old one.
    name: `${each.name} removed`,
  }));
  return [slack, ...others, ...removed];
}
