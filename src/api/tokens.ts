import * as z from "zod";
import { clusterPatterns } from "../incident/match.ts";
import { Problem, UnsetVariable } from "../incident/problem.ts";

export const TOKEN_PREFIX = "HOLDUP_TOKEN_";

/** A cookie or a link is tried against each token. */
const MAX_TOKENS = 100;

/** Wrong tokens are not counted, since a limit on them would lock the right one out too. This length makes guessing hopeless. */
const MIN_TOKEN_LENGTH = 16;

const MAKE_ONE = "Make one with: openssl rand -hex 24";

const grantSchema = z.strictObject({
  access: z.enum(["read", "write"]).default("read").describe("With write, it can also acknowledge, resolve and silence"),
  clusters: z
    .array(
      z.string().regex(/^[a-z0-9*-]{1,63}(, ?[a-z0-9*-]{1,63})*$/, "must be a cluster's name, in which * stands for any text"),
    )
    .min(1, "must name a cluster. Leave it out for all of them.")
    .max(500)
    .optional()
    .describe("The clusters that it sees; * stands for any text. All of them by default."),
  namespaces: z
    .array(z.string().regex(/^[a-z0-9*-]{1,63}$/, "must be a namespace, in which * stands for any text"))
    .min(1, "must name a namespace. Leave it out for all of them.")
    .max(500)
    .optional()
    .describe("The namespaces that it sees, in its clusters. Of another team's fault it sees only the root and its owner."),
});

export const tokenSettingsSchema = z.strictObject({
  tokens: z
    .record(z.string().regex(/^[a-z0-9-]{1,63}$/, "must be 1 to 63 lower-case letters, digits or hyphens"), grantSchema)
    .refine((tokens) => Object.keys(tokens).length <= MAX_TOKENS, `can be at most ${MAX_TOKENS}`)
    .default({})
    .describe("Named tokens. The token ci is the value of HOLDUP_TOKEN_CI."),
});

type Grant = z.output<typeof grantSchema>;

/** A token, and what it allows. Only HOLDUP_API_TOKEN has no name. */
export interface Token extends Grant {
  name?: string;
  secret: string;
  /** It stands for a signed link, which shows its one incident and names no other. */
  link?: true;
}

function variableOf(name: string | undefined): string {
  return name ? TOKEN_PREFIX + name.toUpperCase().replaceAll("-", "_") : "HOLDUP_API_TOKEN";
}

/** Gives each token of the policy its value. Two tokens with one value could not be told apart. */
export function readTokens(grants: Record<string, Grant>, variables: Record<string, string | undefined>): Token[] {
  const variableOfSecret = new Map([[variables.HOLDUP_API_TOKEN, "HOLDUP_API_TOKEN"]]);
  return Object.entries(grants).map(([name, grant]) => {
    const variable = variableOf(name);
    const secret = variables[variable];
    if (!secret) throw new UnsetVariable(`${variable} is not set: the token ${name} needs it. ${MAKE_ONE}`);
    if (!/^[\x21-\x7e]{1,1024}$/.test(secret)) throw new Problem(`${variable} must be printable ASCII with no spaces`);
    if (variableOfSecret.has(secret)) throw new Problem(`${variable} must differ from ${variableOfSecret.get(secret)}`);
    variableOfSecret.set(secret, variable);
    return { name, secret, ...grant, clusters: grant.clusters?.flatMap((patterns) => clusterPatterns(patterns)) };
  });
}

/** HOLDUP_API_TOKEN, which may do everything, and then the named tokens. None is given while one could be guessed. */
export function allTokens({ apiToken, tokens }: { apiToken?: string; tokens: Token[] }): Token[] {
  const all: Token[] = apiToken ? [{ secret: apiToken, access: "write" }, ...tokens] : tokens;
  const short = all.find(({ secret }) => secret.length < MIN_TOKEN_LENGTH);
  if (short) throw new Problem(`${variableOf(short.name)} must have at least ${MIN_TOKEN_LENGTH} characters. ${MAKE_ONE}`, 503);
  return all;
}
