import { createPrivateKey } from "node:crypto";
import { Problem, UnsetVariable } from "../incident/problem.ts";
import type { Repositories } from "../incident/repository.ts";
import type { Credentials } from "./host.ts";

export const REPOSITORY_PREFIX = "HOLDUP_REPOSITORY_";

export function variableOf(name: string, secret: "TOKEN" | "APP_ID" | "APP_KEY"): string {
  return `${REPOSITORY_PREFIX}${name.toUpperCase().replaceAll("-", "_")}_${secret}`;
}

/** GitHub hands out PKCS#1, and workerd signs only with PKCS#8. A file of variables has the key on one line, with `\n` in it. */
function appKeyOf(pem: string, variable: string): string {
  try {
    return String(createPrivateKey(pem.replaceAll("\\n", "\n")).export({ type: "pkcs8", format: "pem" }));
  } catch {
    throw new Problem(`${variable} must be the content of the .pem file that GitHub gave for the App`);
  }
}

function credentialsOf(name: string, type: string, variables: Record<string, string>): Credentials {
  const [tokenName, idName, keyName] = [variableOf(name, "TOKEN"), variableOf(name, "APP_ID"), variableOf(name, "APP_KEY")];
  const { [tokenName]: token, [idName]: appId, [keyName]: key } = variables;
  if (token) {
    if (!/^[\x21-\x7e]+$/.test(token)) throw new Problem(`${tokenName} must be printable ASCII with no spaces`);
    return { token };
  }
  if (type === "github" && appId && key) return { token: "", app: { appId, privateKey: appKeyOf(key, keyName) } };
  const otherwise = type === "github" ? `, or else ${idName} and ${keyName}` : "";
  throw new UnsetVariable(`The repository ${name} (${type}) needs ${tokenName} to be set${otherwise}.`);
}

/** Those of each repository that has a `type`, by its name. A fault is named without the value. */
export function readCredentials(repositories: Repositories, variables: Record<string, string>): Map<string, Credentials> {
  return new Map(
    Object.entries(repositories).flatMap(([name, { type }]) => (type ? [[name, credentialsOf(name, type, variables)]] : [])),
  );
}
