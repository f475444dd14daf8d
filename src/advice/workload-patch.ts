import { isRelease } from "../flux/kinds.ts";
import { toYaml } from "../flux/yaml.ts";
import type { Advice } from "../incident/incident.ts";
import type { Ref } from "../incident/ref.ts";
import { patchFor, type Subject } from "./facts.ts";

/** A part of a workload's manifest that changes its pods. */
export function podPatch({ kind, name, namespace }: Ref, spec: object): object {
  return { apiVersion: "apps/v1", kind, metadata: { name, namespace }, spec: { template: { spec } } };
}

/** Puts a workload's change where it can go: into a release's post-renderers, the workload's manifest, or a Kustomization's patches. */
export function placed(owner: Subject, root: Ref, change: object, timeout?: string): Pick<Advice, "target" | "patch"> {
  const patches = [{ target: { kind: root.kind, name: root.name }, patch: toYaml(change) }];
  if (isRelease(owner.ref)) return patchFor(owner, { timeout, postRenderers: [{ kustomize: { patches } }] });
  return Array.isArray(change) ? patchFor(owner, { timeout, patches }) : { target: root, patch: toYaml(change) };
}
