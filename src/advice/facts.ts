import { stringify } from "yaml";
import type { Fault } from "../flux/fault.ts";
import type { PodHealth } from "../flux/pods.ts";
import type { Gate } from "../flux/sightings.ts";
import type { Cause } from "../incident/cause.ts";
import type { Advice } from "../incident/incident.ts";
import { isKustomization, type Ref } from "../incident/ref.ts";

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
  pods?: PodHealth;
  /** Set when a changed workload timed out, and then passed with nothing else changed. */
  latePass?: { tookMs: number; timeoutMs: number };
}

/** What a hazard's row gives when the facts bear it out. */
export type Cure = Omit<Advice, "id">;

/** A part of the subject's manifest, to be merged into it. */
export function patchFor({ ref, gate }: Subject, spec: object): Pick<Advice, "target" | "patch"> {
  const apiVersion = gate?.apiVersion ?? (isKustomization(ref) ? "kustomize.toolkit.fluxcd.io/v1" : "helm.toolkit.fluxcd.io/v2");
  const manifest = { apiVersion, kind: ref.kind, metadata: { name: ref.name, namespace: ref.namespace }, spec };
  return { target: ref, patch: stringify(manifest, { lineWidth: 0 }) };
}
