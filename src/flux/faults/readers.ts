import type { Fault, Said } from "../fault.ts";
import { refFromPath } from "../kinds.ts";
import { missingKinds } from "../missing-kinds.ts";
import { apiServerIn, hostIn, hostRef, lookupIn, serviceIn, UNREACHABLE, webhookRef } from "../network.ts";

export function readCelSyntax({ text }: Said): Partial<Fault> {
  const [, expression, error] = /CEL expression '([\s\S]{0,2000}?)': ERROR: ([^\n]{1,300})/.exec(text.slice(0, 4000)) ?? [];
  return {
    stalled: true,
    cel: error ? { expression, error } : undefined,
    line: error && `${error.replace("<input>:", "at ")}, in: ${expression}`,
  };
}

/** The object at the start of the message is only the victim. The blocker is the Service in the URL. Helm joins errors by `&&`. */
export function readWebhook({ text }: Said): Partial<Fault> {
  const call = text
    .slice(text.search(/failed calling|conversion webhook/))
    .slice(0, 2000)
    .replace(/ && [\s\S]*/, "");
  const host = hostIn(call);
  const name = /webhook \\?"([^"\\]{1,253})/.exec(call)?.[1];
  const blocker = serviceIn(call) ?? (name ? webhookRef(name) : host && hostRef(host));
  return { blockers: blocker ? [blocker] : [], line: call };
}

export function readArtifactServer({ text }: Said): Partial<Fault> {
  const host = hostIn(text);
  const [name, namespace] = host?.split(".") ?? [];
  const server = serviceIn(text) ?? (name?.startsWith("source-") ? { kind: "Service", namespace, name } : undefined);
  // The URL is given once or twice, and the reason comes after it.
  const reason = /giving up after \d{1,4} attempt\(s\): (?:Get "[^"]{1,1000}": )?([^\n]{1,1000})/.exec(text)?.[1];
  const line = reason && `failed to download the artifact: ${reason}`;
  return { blockers: server ? [server] : [], lookup: lookupIn(text), line };
}

export function readSourceName({ text, object }: Said): Partial<Fault> {
  const [, kind, path] =
    /\b(?:Source '|)(HelmChart|\w{1,20}Repository|Bucket|ExternalArtifact)(?: '|\/)([^']{1,507})'/.exec(text.slice(0, 1000)) ??
    [];
  return { blockers: kind && path ? [refFromPath(kind, path, object.namespace)] : [] };
}

/** An aggregated API that is down fails discovery while the API server itself is well. */
export function readApi({ text }: Said): Partial<Fault> {
  const [, group, version] =
    /server APIs: ([a-z0-9.-]{1,200})\/(v\w{1,20}): (?:the server is currently unable|stale)/.exec(text) ?? [];
  return { blockers: [group ? { kind: "APIService", name: `${version}.${group}` } : apiServerIn(text)] };
}

export function readApiRequest(said: Said): Partial<Fault> | undefined {
  return UNREACHABLE.test(said.text) ? readApi(said) : undefined;
}

/** The error is the same for a CRD that is absent and for one that lacks the version. */
export function readMissingKinds({ text }: Said): Partial<Fault> {
  const blockers = missingKinds(text);
  if (blockers.length === 0 && text.includes("no matches for kind")) return { cause: "invalid-manifest" };
  const [apiVersion, another] = new Set(text.match(/(?<=" in version \\?")[\w./-]{1,300}/g));
  return { blockers, particulars: { apiVersion: another ? undefined : apiVersion } };
}

export function readTermination({ text }: Said): Partial<Fault> {
  const found = [...text.slice(0, 1000).matchAll(/([A-Z]\w{0,62})\/(\S{1,507}) termination/g)];
  return { blockers: found.map(([, kind = "", path = ""]) => refFromPath(kind, path)) };
}

/** Kustomize tries each resource as a file and as a folder, and says why the attempt of the wrong sort failed too. */
const WRONG_ATTEMPTS = [
  /(?:read \S{1,600}: is a directory|'[^']{1,600}' must resolve to a file|URL is a git repository)': (?:recursed [a-z ]{1,20} path '[^']{1,600}': )?/,
  /open \S{1,600}: no such file or directory': (?=failed to run|git cmd|hit \d)/,
  /': (?:must build at directory|evalsymlink failure)[\s\S]*/,
];

/** Kustomize wraps one cause in a layer for each folder that leads to it. The last layer holds it. */
export function readBuild({ text }: Said): Partial<Fault> {
  const layers = text.slice(-8000).split(/(?:accumulating|merging) resources from (?=')/);
  if (layers.length < 2) return {};
  const deepest = WRONG_ATTEMPTS.reduce((rest, attempt) => rest.replace(attempt, ""), layers.at(-1) ?? "");
  return { line: `${text.includes("post render") ? "post-rendering" : "kustomize build"} failed on ${deepest}` };
}

export function readHost({ text }: Said): Partial<Fault> {
  const lookup = lookupIn(text);
  const host = lookup?.host ?? hostIn(text);
  return { blockers: host ? [hostRef(host)] : [], lookup };
}

export function readRefusal({ text }: Said): Partial<Fault> {
  return { refusedBy: hostIn(text) };
}

export function readSourceWithoutArtifact({ text, object }: Said): Partial<Fault> {
  const [, kind, name] =
    /for (\w{1,40}) source '([^']{1,253})'/.exec(text) ?? /source '([A-Z]\w{1,40})\/([^']{1,507})'/.exec(text) ?? [];
  return { blockers: kind && name ? [refFromPath(kind, name, object.namespace)] : [] };
}
