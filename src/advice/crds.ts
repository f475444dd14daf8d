import { refLabel } from "../incident/ref.ts";
import { type Cure, type Facts, patchFor } from "./facts.ts";

export function installCrd({ cause, root, reporter, fault }: Facts): Cure | undefined {
  if (cause !== "missing-crd" || !reporter || !fault?.inCheck) return undefined;
  const { gate } = reporter;
  const healthChecks = gate?.wait ? undefined : gate?.checks?.filter(({ kind }) => kind !== root.name);
  const patch = healthChecks && healthChecks.length !== gate?.checks?.length ? patchFor(reporter, { healthChecks }) : undefined;
  return {
    summary: `install the CRD for ${root.name}, or take that kind out of ${reporter.ref.name}'s health checks.`,
    detail: `${refLabel(reporter.ref)} checks a ${root.name}, and the cluster has no such kind. Flux does not fail early on that: each run waits out the whole timeout. Install the CRD first, or correct the check's kind and group.${patch ? " The patch drops the check." : ""}`,
    ...patch,
  };
}

export function applyCrdFirst({ cause, root, reporter, fault }: Facts): Cure | undefined {
  if (cause !== "missing-crd" || root.kind !== "CustomResourceDefinition" || !reporter || fault?.inCheck) return undefined;
  const { ref, gate } = reporter;
  // dependsOn names objects of the same kind only, so for a release it goes on the Kustomization that applies it.
  const own = ref.kind === "Kustomization";
  const name = `${ref.name}-crds`;
  const patch = own && gate ? patchFor(reporter, { dependsOn: [...(gate.dependsOn ?? []), { name }] }) : undefined;
  const dependent = own ? ref.name : `the Kustomization that applies ${ref.name}`;
  return {
    summary: `install the CRD for ${root.name} from a Kustomization of its own, and add that to the dependsOn of ${dependent}.`,
    detail: `${refLabel(ref)} applies a ${root.name}, and the cluster does not serve that kind in that version. Flux checks every object before it applies any, so an operator that comes with it never gets to install the CRD. Whether the CRD comes late or is installed nowhere, put it, or the release that brings it, in a Kustomization of its own with wait: true, and add dependsOn.${patch ? ` The patch takes that Kustomization to be named ${name}: create it in the same commit.` : ""}`,
    ...patch,
  };
}
