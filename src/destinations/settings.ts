import * as z from "zod";
import { checked, Problem } from "../incident/problem.ts";
import { DEFAULT_DESTINATION, MAX_DESTINATIONS, type Recipients, type Route } from "../notify/settings.ts";
import { alertmanager } from "./alertmanager.ts";
import { discord } from "./discord.ts";
import { pagerduty } from "./pagerduty.ts";
import { teams } from "./teams.ts";
import type { DestinationType, Secret } from "./type.ts";
import { webhook } from "./webhook.ts";

export const TYPES = { pagerduty, discord, teams, alertmanager, webhook } satisfies Record<string, DestinationType>;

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

export const urlSchema = z.url({ protocol: /^https?$/, error: "must be an http or https URL" });

export function variableOf(name: string, secret: Secret): string {
  return `${DESTINATION_PREFIX}${name.toUpperCase().replaceAll("-", "_")}_${secret}`;
}

/** Refuses a policy that sends anything to a destination which it does not have, or which cannot take it. */
export function checkDestinationNames(policy: DestinationSettings): void {
  const { destinations, routes } = policy;
  const names = [DEFAULT_DESTINATION, ...Object.keys(destinations)];
  const digests = digestsOf(policy);
  for (const { field, to } of [...routes.map(({ to }, index) => ({ field: `routes.${index}`, to })), ...digests]) {
    const unknown = to?.find((name) => !names.includes(name));
    if (unknown !== undefined)
      throw new Problem(
        `The policy's ${field}.to names the unknown destination ${JSON.stringify(unknown)}. It has: ${names.join(", ")}.`,
      );
  }
  for (const [name, { type }] of Object.entries(destinations)) {
    const digest = !TYPES[type].showsText && digests.find(({ to }) => to?.includes(name));
    if (digest)
      throw new Problem(`The policy's ${digest.field}.to names ${name}, but a destination of type ${type} shows no text.`);
  }
}

export type Secrets = Record<string, { url: string; key: string }>;

/** Each destination's address and key. A fault is named without the value. */
export function readSecrets({ destinations }: DestinationSettings, variables: Record<string, string>): Secrets {
  const entries = Object.entries(destinations).map(([name, { type }]) => {
    const { needs, keyFault } = TYPES[type];
    const missing = needs.map((secret) => variableOf(name, secret)).filter((variable) => !variables[variable]);
    if (missing.length > 0) throw new Problem(`The destination ${name} (${type}) needs ${missing.join(" and ")} to be set.`);
    const [url = "", key = ""] = [variables[variableOf(name, "URL")], variables[variableOf(name, "KEY")]];
    if (url) checked(urlSchema, url, `The destination ${name} has a wrong ${variableOf(name, "URL")}`);
    const fault = /^[\x21-\x7e]*$/.test(key) ? keyFault?.(key) : "must be printable ASCII with no spaces";
    if (fault) throw new Problem(`The destination ${name} has a wrong ${variableOf(name, "KEY")}: ${fault}`);
    return [name, { url, key }];
  });
  return Object.fromEntries(entries);
}
