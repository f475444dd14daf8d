import { fluxKindOf } from "../flux/kinds.ts";
import { API_SERVER } from "../flux/network.ts";
import { isKustomization, sameRef } from "../incident/ref.ts";
import { listed } from "../incident/words.ts";
import { type Case, isShared, victimsOf } from "./case.ts";
import type { Target } from "./commands.ts";
import { serverOf } from "./phrases.ts";
import { blockersOf, rootOf } from "./workloads.ts";

// What the placeholders in the table of faults stand for.

const rootIf = (kind: string) => (it: Case) => it.root.kind === kind && it.root;

/** `{root}` is an object's name in a headline, its label in a sentence, and its type and name in a command. `{root.name}` is one field. */
export const OBJECTS: Record<string, (incident: Case) => Target | false | undefined> = {
  root: rootOf,
  reporter: ({ reporter }) => reporter,
  about: ({ about }) => about,
  refused: ({ refused }) => refused,
  // The root, if it is so.
  shared: (it) => isShared(it) && it.root,
  upstream: ({ root, reporter }) => !sameRef(root, reporter) && root,
  unexplained: ({ root, evidence }) => !evidence.quote && root,
  ...Object.fromEntries(
    ["APIService", "Host", "ImageUpdateAutomation", "Service", "Webhook"].map((kind) => [kind, rootIf(kind)]),
  ),
  // The reporter, if it is so.
  kustomization: ({ reporter }) => isKustomization(reporter) && reporter,
  remote: ({ root, reporter }) => !sameRef(root, API_SERVER) && reporter,
};

export const TEXTS: Record<string, (incident: Case, inHeadline: boolean) => string | false | undefined> = {
  action: ({ action }) => action,
  rule: ({ rule }) => rule,
  user: ({ user }) => user,
  version: ({ apiVersion }) => apiVersion?.split("/").at(-1),
  group: ({ evidence }) => evidence.rootGroup,
  blockers: blockersOf,
  kinds: ({ blockers }) =>
    listed(
      blockers.map(({ name }) => name),
      4,
    ),
  victims: (it) => (isShared(it) ? victimsOf(it) : it.label),
  /** The other side of a call: a host, an API server or a webhook. */
  callee: (it, inHeadline) => {
    if (isShared(it)) return it.cause === "api-unavailable" ? serverOf(it) : it.name;
    return inHeadline ? `the host of ${it.name}` : "its host";
  },
  /** Where Flux was applying. What stands in Flux's own namespace applies elsewhere. */
  namespace: ({ about, appliedIn, reporter }) =>
    about?.kind === "Namespace" ? about.name : (appliedIn ?? (reporter.namespace !== "flux-system" && reporter.namespace)),
  controller: ({ reporter }) => {
    const [name] = /^(source|kustomize|helm)\b/.exec(fluxKindOf(reporter)?.group ?? "") ?? [];
    return name && `${name}-controller`;
  },
  /** Events do not say where a Kustomization's manifests are. */
  path: ({ evidence: { path } }) => (path === undefined ? "PATH_IN_REPOSITORY" : `./${path.replace(/^\.?\/+|^\.$/, "")}`),
};
