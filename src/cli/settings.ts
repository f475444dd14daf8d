import { randomBytes } from "node:crypto";
import { appendFileSync, existsSync, mkdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { parseEnv } from "node:util";
import { MAX_POLICY_BYTES, type Policy, readPolicy } from "../config.ts";
import { Problem } from "../incident/problem.ts";
import { readText } from "./text.ts";

const DEFAULT_POLICY_FILE = "holdup.yaml";
const SECRET_NAMES = ["HOLDUP_INGEST_KEY", "HOLDUP_API_TOKEN"];

export type Variables = Record<string, string | undefined>;

export function policyFile(name: string | undefined): { name: string; text: string } | undefined {
  const path = name ?? (existsSync(DEFAULT_POLICY_FILE) ? DEFAULT_POLICY_FILE : undefined);
  if (path === undefined) return undefined;
  if (!existsSync(path)) throw new Problem(`There is no policy file ${path}`);
  if (statSync(path).size > MAX_POLICY_BYTES) throw new Problem(`${path}: a policy can have at most 256 KiB`);
  return { name: path, text: readText(path) };
}

export function policyOf(file: string | undefined): Policy {
  return readPolicy(policyFile(file), process.env.HOLDUP_CONFIG);
}

export function secretsPath(data: string): string {
  return join(data, "secrets.env");
}

/** The environment, over the secrets that `serve` has kept. */
export function variablesOf(data: string, environment: Variables = process.env): Variables {
  const kept = existsSync(secretsPath(data)) ? parseEnv(readText(secretsPath(data))) : {};
  return { ...kept, ...Object.fromEntries(Object.entries(environment).filter(([, value]) => value?.trim())) };
}

/** Nothing is ever open, so a key or a token that is not set is made, and kept where only its owner can read it. */
export function withSecrets(data: string, environment: Variables): Variables {
  mkdirSync(data, { recursive: true, mode: 0o700 });
  const known = variablesOf(data, environment);
  const made = SECRET_NAMES.filter((name) => !known[name]).map((name) => `${name}=${randomBytes(24).toString("hex")}`);
  if (made.length > 0) appendFileSync(secretsPath(data), `\n${made.join("\n")}\n`, { mode: 0o600 });
  return variablesOf(data, environment);
}

/** A file that the build has put beside the command. */
export function bundled(name: string): string {
  return join(import.meta.dirname, name);
}
