import * as z from "zod";
import { checked, Problem, UnsetVariable } from "../incident/problem.ts";
import { MAX_DESTINATIONS, type Recipients, type Route, SLACK } from "../notify/settings.ts";
import { alertmanager } from "./alertmanager.ts";
import { discord } from "./discord.ts";
import { MAX_REPLICAS, replicasOf } from "./http.ts";
import { ntfy } from "./ntfy.ts";
import { pagerduty } from "./pagerduty.ts";
import { teams } from "./teams.ts";
import type { DestinationType, Secret } from "./type.ts";
import { webhook } from "./webhook.ts";

export const TYPES = { pagerduty, discord, teams, ntfy, alertmanager, webhook } satisfies Record<string, DestinationType>;

export const DESTINATION_PREFIX = "HOLDUP_DESTINATION_";

const nameSchema = z.string().regex(/^(?!slack$)[a-z0-9-]{1,40}$/);
const NAME_HELP = "a name is 1 to 40 lower-case letters, digits or hyphens, and not slack, which is always there";

export const destinationSettingsSchema = z.strictObject({
  destinations: z
    .record(nameSchema, z.strictObject({ type: z.enum(Object.keys(TYPES) as [keyof typeof TYPES]) }), {
      error: ({ code }) => (code === "invalid_key" ? NAME_HELP : undefined),
    })
    .refine((all) => Object.keys(all).length <= MAX_DESTINATIONS, `can be at most ${MAX_DESTINATIONS}`)
    .default({})
    .describe("Where messages can go besides Slack, by name. Their addresses and keys are variables."),
});

export interface DestinationSettings extends z.output<typeof destinationSettingsSchema> {
  routes: Route[];
  digest: Recipients & { teams?: Record<string, Recipients> };
}

/** The digests of the policy, each with the name of its field. */
export function digestsOf({ digest }: DestinationSettings): (Recipients & { field: string })[] {
  const teams = Object.entries(digest.teams ?? {}).map(([name, team]) => ({ ...team, field: `digest.teams.${name}` }));
  return [{ ...digest, field: "digest" }, ...teams];
}

export interface Named {
  name: string;
  type: keyof typeof TYPES;
}

/** Put before the names of a destination's tables. Marks mean nothing to another type of destination that takes over the name. */
export function prefixOf({ name, type }: Named): string {
  return `${type}:${name}:`;
}

export const urlSchema = z.url({ protocol: /^https?$/, error: "must be an http or https URL" });

export function variableOf(name: string, secret: Secret): string {
  return `${DESTINATION_PREFIX}${name.toUpperCase().replaceAll("-", "_")}_${secret}`;
}

/** Refuses a policy that sends anything to a destination which it does not have, or which cannot take it. */
export function checkDestinationNames(policy: DestinationSettings): void {
  const { destinations, routes } = policy;
  const names = [SLACK, ...Object.keys(destinations)];
  const digests = digestsOf(policy);
  for (const { field, to } of [...routes.map(({ to }, index) => ({ field: `routes.${index}`, to })), ...digests]) {
    const unknown = to?.find((name) => !names.includes(name));
    if (unknown !== undefined)
      throw new Problem(
        `The policy's ${field}.to names the unknown destination ${JSON.stringify(unknown)}. It has: ${names.join(", ")}.`,
      );
  }
  for (const [name, { type }] of Object.entries(destinations)) {
    const digest = !TYPES[type].abilities.showsText && digests.find(({ to }) => to?.includes(name));
    if (digest)
      throw new Problem(`The policy's ${digest.field}.to names ${name}, but a destination of type ${type} shows no text.`);
  }
}

/** By the name of their variable. Those of a destination that has left the policy are among them. */
export type Secrets = Record<string, string>;

/** What is not set is empty. */
export function secretsOf(name: string, secrets: Secrets): { url: string; key: string } {
  return { url: secrets[variableOf(name, "URL")] ?? "", key: secrets[variableOf(name, "KEY")] ?? "" };
}

/** A fault is named without the value. */
function checkSecrets({ name, type }: Named, secrets: Secrets): void {
  const { hasReplicas, keyFault }: DestinationType = TYPES[type];
  const { url, key } = secretsOf(name, secrets);
  const wrong = (secret: Secret): string => `The destination ${name} has a wrong ${variableOf(name, secret)}`;
  const urls = (hasReplicas ? replicasOf(url) : [url]).filter(Boolean);
  if (urls.length > MAX_REPLICAS) throw new Problem(`${wrong("URL")}: it can have at most ${MAX_REPLICAS} addresses`);
  for (const each of urls) checked(urlSchema, each, wrong("URL"));
  const fault = /^[\x21-\x7e]*$/.test(key) ? key && keyFault?.(key) : "must be printable ASCII with no spaces";
  if (fault) throw new Problem(`${wrong("KEY")}: ${fault}`);
}

export function readSecrets({ destinations }: DestinationSettings, variables: Record<string, string>): Secrets {
  const secrets = Object.fromEntries(Object.entries(variables).filter(([variable]) => variable.startsWith(DESTINATION_PREFIX)));
  const unset = Object.entries(destinations).flatMap(([name, { type }]) => {
    checkSecrets({ name, type }, secrets);
    const missing = TYPES[type].needs.map((secret) => variableOf(name, secret)).filter((variable) => !secrets[variable]);
    return missing.length > 0 ? `The destination ${name} (${type}) needs ${missing.join(" and ")} to be set.` : [];
  });
  if (unset.length > 0) throw new UnsetVariable(unset.join(" "));
  return secrets;
}
