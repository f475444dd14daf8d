import { type Ref, refKey } from "../incident/ref.ts";
import { ownerOf } from "./items.ts";
import type { Snapshot } from "./snapshot.ts";
import type { Workload } from "./workloads.ts";

/** What a chart that has several workloads calls the one that serves its kinds. */
const OPERATOR_NAME = /(^|-)(operator|controller|manager)$/;

/** Of the workloads that came with a CRD, the one that serves it, if only one can. */
function operatorAmong(workloads: Workload[], owner: Ref): Ref | undefined {
  const named = workloads.filter(({ ref }) => OPERATOR_NAME.test(ref.name));
  const candidates = [workloads, named, workloads.filter(({ ref }) => ref.name === owner.name)];
  // A Kustomization may apply a whole cluster's CRDs and operators, so there it has to be the only workload.
  return candidates.slice(0, owner.kind === "HelmRelease" ? undefined : 1).find((each) => each.length === 1)?.[0]?.ref;
}

/** The operator of each kind whose CRD came with it. A kind that two API groups have is left out, since a health check names no group. */
export function operatorsIn({ crds }: Snapshot, workloads: Map<string, Workload>): Map<string, Ref> {
  const running = [...workloads.values()].filter(({ ref, group }) => !group && ["Deployment", "StatefulSet"].includes(ref.kind));
  const byOwner = Map.groupBy(running, ({ owner }) => owner && refKey(owner));
  const operators = new Map<string, Ref>();
  for (const [kind, [crd, namesake]] of Map.groupBy(crds, ({ spec }) => spec?.names?.kind)) {
    const owner = crd && !namesake ? ownerOf(crd) : undefined;
    const operator = owner && operatorAmong(byOwner.get(refKey(owner)) ?? [], owner);
    if (kind && operator) operators.set(kind, operator);
  }
  return operators;
}
