import * as z from "zod";
import { allTokens, readTokens, TOKEN_PREFIX, type Token, tokenSettingsSchema } from "./api/tokens.ts";
import { engineSettingsSchema } from "./correlate/settings.ts";
import {
  checkDestinationNames,
  DESTINATION_PREFIX,
  destinationSettingsSchema,
  readSecrets,
  type Secrets,
  urlSchema,
} from "./destinations/settings.ts";
import { digestSettingsSchema } from "./digest/settings.ts";
import type { Credentials } from "./git-hosts/host.ts";
import { REPOSITORY_PREFIX, readCredentials } from "./git-hosts/settings.ts";
import { historySettingsSchema } from "./history/history.ts";
import type { DynamoSettings } from "./history/table.ts";
import { clusterNameSchema } from "./incident/incident.ts";
import { checked, parseJson, UnsetVariable } from "./incident/problem.ts";
import { durationSchema } from "./incident/time.ts";
import { channelSchema, notifySettingsSchema } from "./notify/settings.ts";
import { checkYamlLimits, readPolicyFile } from "./policy-file.ts";
import { clusterWordingSchema, type Place } from "./wording/settings.ts";

export { MAX_POLICY_BYTES } from "./policy-file.ts";

const duration = durationSchema.optional();
const overridesSchema = z.strictObject({
  settle: duration,
  blip: duration,
  stuckAfter: duration,
  reopenWithin: duration,
  silentAfter: duration,
  remindEvery: duration,
  ...clusterWordingSchema.shape,
});

export const policySchema = z
  .strictObject({
    ...engineSettingsSchema.shape,
    ...notifySettingsSchema.shape,
    ...destinationSettingsSchema.shape,
    ...digestSettingsSchema.shape,
    ...historySettingsSchema.shape,
    ...tokenSettingsSchema.shape,
    links: clusterWordingSchema.shape.links,
    clusters: z.record(clusterNameSchema, overridesSchema).default({}).describe("Settings of single clusters, by name"),
  })
  .meta({ title: "Holdup's policy" });

export type Policy = z.output<typeof policySchema>;

export function policyFor(policy: Policy, cluster: string): Policy & Place {
  return Object.hasOwn(policy.clusters, cluster) ? { ...policy, ...policy.clusters[cluster] } : policy;
}

function overlaid(base: unknown, top: unknown): unknown {
  const isMapping = (value: unknown): value is Record<string, unknown> => value instanceof Object && !Array.isArray(value);
  if (!isMapping(base) || !isMapping(top)) return top;
  return { ...base, ...Object.fromEntries(Object.entries(top).map(([key, value]) => [key, overlaid(base[key], value)])) };
}

/** `HOLDUP_CONFIG`, laid over the policy file. Mappings are merged, and lists are replaced. */
export function readPolicy(file: { name: string; text: string } | undefined, json: string | undefined): Policy {
  const base = file ? readPolicyFile(file, policySchema) : {};
  checkYamlLimits(json ?? "", "HOLDUP_CONFIG");
  const top = json?.trim() ? parseJson(json, 'HOLDUP_CONFIG must be a JSON object, such as {"settle": "30s"}') : {};
  const policy = checked(policySchema, overlaid(base, top), "HOLDUP_CONFIG");
  checkDestinationNames(policy);
  return policy;
}

const url = urlSchema.optional();
const text = z.string().optional();

const variablesSchema = z.object({
  HOLDUP_API_TOKEN: z
    .string()
    .regex(/^[\x21-\x7e]{1,1024}$/, "must be printable ASCII with no spaces")
    .optional(),
  HOLDUP_CONFIG: text,
  HOLDUP_PUBLIC_URL: url,
  HOLDUP_WATCHDOG_URL: url,
  SLACK_BOT_TOKEN: z
    .string()
    .regex(/^[\x21-\x7e]+$/, "must be a bot token, such as xoxb-…")
    .optional(),
  SLACK_CHANNEL: channelSchema.optional(),
  SLACK_SIGNING_SECRET: text,
  SLACK_API_URL: url,
  DYNAMODB_TABLE: z
    .string()
    .regex(/^[\w.-]{3,255}$/, "must be a table's name: 3 to 255 letters, digits, dots, hyphens or underscores")
    .optional(),
  AWS_REGION: z
    .string()
    .regex(/^[a-z0-9-]{1,63}$/, "must be a region, such as eu-west-1")
    .optional(),
  AWS_ACCESS_KEY_ID: text,
  AWS_SECRET_ACCESS_KEY: text,
  AWS_SESSION_TOKEN: text,
  AWS_ENDPOINT_URL: url,
});

export const INGEST_KEY = "HOLDUP_INGEST_KEY";

export function isSettingName(name: string): boolean {
  const prefixes = [`${INGEST_KEY}_`, TOKEN_PREFIX, DESTINATION_PREFIX, REPOSITORY_PREFIX];
  return name in variablesSchema.shape || name === INGEST_KEY || prefixes.some((prefix) => name.startsWith(prefix));
}

export interface Config {
  policy: Policy;
  apiToken?: string;
  tokens: Token[];
  publicUrl?: string;
  watchdogUrl?: string;
  /** The variable that holds a cluster's ingest keys: its own if that is set, or else the shared one. */
  ingestKeySetting: (cluster: string) => string;
  /** The keys from which a cluster's are derived. The first is the one to hand out. */
  ingestKeys: (cluster: string) => string[];
  slack?: { token: string; channel: string; apiUrl?: string };
  slackSigningSecret?: string;
  destinationSecrets: Secrets;
  repositoryCredentials: Map<string, Credentials>;
  dynamo?: DynamoSettings;
}

export function ingestKeyName(cluster: string): string {
  return `${INGEST_KEY}_${cluster.toUpperCase().replaceAll("-", "_")}`;
}

/** Reads the settings from variables. An empty variable counts as unset, and a fault is named without its value. */
export function readVariables(environment: object, policyFile?: { name: string; text: string }): Config {
  const entries = Object.entries(environment).filter(([name]) => isSettingName(name));
  // wrangler.toml can give HOLDUP_CONFIG as a table.
  const texts = entries.map(([name, value]): [string, string] => [
    name,
    typeof value === "string" ? value.trim() : JSON.stringify(value),
  ]);
  const set = Object.fromEntries(texts.filter(([, value]) => value));
  const variables = checked(variablesSchema, set, "A setting is wrong");
  const needed = (name: keyof typeof variables, by: string, what: string): string => {
    const value = variables[name];
    if (!value) throw new UnsetVariable(`${name} is not set: ${by} needs it. It takes ${what}.`);
    return value;
  };
  const { SLACK_BOT_TOKEN: token, DYNAMODB_TABLE: table } = variables;
  const aws = (name: keyof typeof variables, what: string): string => needed(name, "DYNAMODB_TABLE", what);
  const policy = readPolicy(policyFile, variables.HOLDUP_CONFIG);
  const ingestKeySetting = (cluster: string): string => (set[ingestKeyName(cluster)] ? ingestKeyName(cluster) : INGEST_KEY);
  return {
    policy,
    apiToken: variables.HOLDUP_API_TOKEN,
    tokens: readTokens(policy.tokens, set),
    publicUrl: variables.HOLDUP_PUBLIC_URL?.replace(/\/+$/, ""),
    watchdogUrl: variables.HOLDUP_WATCHDOG_URL,
    ingestKeySetting,
    ingestKeys: (cluster) =>
      (set[ingestKeySetting(cluster)] ?? "")
        .split(",")
        .map((key) => key.trim())
        .filter(Boolean),
    slack: token
      ? {
          token,
          channel: needed("SLACK_CHANNEL", "SLACK_BOT_TOKEN", "a channel's ID, such as C0123456789"),
          apiUrl: variables.SLACK_API_URL,
        }
      : undefined,
    slackSigningSecret: variables.SLACK_SIGNING_SECRET,
    destinationSecrets: readSecrets(policy, set),
    repositoryCredentials: readCredentials(policy.repositories, set),
    dynamo: table
      ? {
          table,
          region: aws("AWS_REGION", "a region, such as eu-west-1"),
          endpoint: variables.AWS_ENDPOINT_URL,
          credentials: {
            accessKeyId: aws("AWS_ACCESS_KEY_ID", "an access key's ID"),
            secretAccessKey: aws("AWS_SECRET_ACCESS_KEY", "that key's secret"),
            sessionToken: variables.AWS_SESSION_TOKEN,
          },
        }
      : undefined,
  };
}

/** Also refuses a token that is too short. A running Worker refuses only the use of tokens for that, and goes on taking events. */
export function readConfig(environment: object, policyFile?: { name: string; text: string }): Config {
  const config = readVariables(environment, policyFile);
  allTokens(config);
  return config;
}
