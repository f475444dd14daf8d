import type { Fault } from "../flux/fault.ts";
import { fluxKindOf, isRelease } from "../flux/kinds.ts";
import type { Gate } from "../flux/sightings.ts";
import type { RootHealth } from "../flux/workloads.ts";
import { toYaml } from "../flux/yaml.ts";
import type { Cause } from "../incident/cause.ts";
import type { Advice } from "../incident/incident.ts";
import type { Ref } from "../incident/ref.ts";
import { counted } from "../incident/words.ts";

/** A Flux object, with its health settings if a snapshot has shown them. */
export interface Subject {
  ref: Ref;
  gate?: Gate;
}

/** All that advice may rest on. */
export interface Facts {
  cause: Cause;
  root: Ref;
  blockers: Ref[];
  /** The root, and each Flux object that fails on it. */
  chain: Ref[];
  muted: boolean;
  /** The Flux object nearest to the root, and what it said. */
  reporter?: Subject;
  fault?: Pick<Fault, "inCheck" | "cel">;
  /** The Kustomization whose health check waits. */
  holder?: Subject;
  /** Kustomizations that wait for a dependency. */
  waiting: number;
  /** The worst that snapshots have shown of the root's pods. */
  pods?: RootHealth;
  /** Set when a changed workload timed out, and then passed with nothing else changed. */
  latePass?: { tookMs: number; timeoutMs: number };
}

/** What a hazard's row gives when the facts bear it out. */
export type Cure = Omit<Advice, "id">;

/** A part of the subject's manifest, to be merged into it. Flux Operator's kinds have other fields, and get no patch. */
export function patchFor({ ref, gate }: Subject, spec: object): Pick<Advice, "target" | "patch"> {
  const facts = fluxKindOf(ref);
  if (!facts || facts.alertNeeds === "flux-operator") return {};
  const apiVersion = gate?.apiVersion ?? `${facts.group}/${isRelease(ref) ? "v2" : "v1"}`;
  const manifest = { apiVersion, kind: ref.kind, metadata: { name: ref.name, namespace: ref.namespace }, spec };
  return { target: ref, patch: toYaml(manifest) };
}

/** For a cure that moves an object from one Kustomization to another. */
export const PRUNE_WARNING =
  "Before you move an object that is already applied, annotate it with kustomize.toolkit.fluxcd.io/prune: disabled in a commit of its own, or Flux may delete it.";

/** The end of a sentence about an object that is not ready. */
export function holding(count: number): string {
  return count > 0 ? `holds up ${counted(count, "other Kustomization")}` : "holds up no other Kustomization";
}

/** Joins the sentences that apply. */
export function prose(...sentences: (string | false | undefined)[]): string {
  return sentences.filter(Boolean).join(" ");
}
