// Manifests, Flux's CRDs in the little that Holdup reads of them, and the programs that some tests need.
import { execFile, spawnSync } from "node:child_process";
import { promisify } from "node:util";
import { parseAllDocuments } from "yaml";
import { holdup, SECRETS } from "../support/command.ts";

export const NOTIFICATION = "notification.toolkit.fluxcd.io";

export const documents = (text) => parseAllDocuments(text, { version: "1.1" }).flatMap((document) => document.toJS() ?? []);
export const ofKind = (objects, ...kinds) => objects.filter(({ kind }) => kinds.includes(kind));

export const onPath = (...programs) => programs.every((program) => !spawnSync(program, ["--help"]).error);

/** Runs a program that is given no cluster but the one in `KUBECONFIG`. */
export async function run(program, args, { input = "", KUBECONFIG = "/dev/null" } = {}) {
  const running = promisify(execFile)(program, args, { env: { ...process.env, KUBECONFIG }, maxBuffer: 2 ** 26 });
  running.child.stdin.on("error", () => {}).end(input);
  return (await running).stdout;
}

export async function connect(flags, env = SECRETS) {
  const result = await holdup(`connect prod --url https://holdup.example.com/ ${flags}`.trim(), { env });
  return { ...result, objects: documents(result.stdout) };
}

const anything = { type: "object", "x-kubernetes-preserve-unknown-fields": true };
const having = (properties) => ({ ...anything, properties });

export function crd(kind, group, versions, openAPIV3Schema = anything) {
  const plural = `${kind.toLowerCase()}s`;
  return {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `${plural}.${group}`, annotations: { "api-approved.kubernetes.io": "unapproved, for a test" } },
    spec: {
      group,
      scope: "Namespaced",
      names: { kind, plural },
      versions: versions.map((name, index) => ({ name, served: true, storage: index === 0, schema: { openAPIV3Schema } })),
    },
  };
}

export function alertCrd(kinds, { maxLength = 253, versions = ["v1beta3"] } = {}) {
  const items = having({ kind: { type: "string", enum: kinds }, namespace: { type: "string", maxLength } });
  return crd("Alert", NOTIFICATION, versions, having({ spec: having({ eventSources: { type: "array", items } }) }));
}
