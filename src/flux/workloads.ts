import { type Ref, refKey, toRef } from "../incident/ref.ts";
import { clipped } from "../incident/words.ts";
import { workloadOf } from "./kinds.ts";
import { type PodHealth, podHealth } from "./pods.ts";
import { conditionOf, type FluxItem, type PodItem, type Snapshot, type WorkloadItem } from "./snapshot.ts";

/** A workload or a claim, as one snapshot shows it. */
export interface Workload extends PodHealth {
  ref: Ref;
  ready: boolean;
  generation?: number;
  /** The HelmRelease or the Kustomization that applies it. */
  owner?: Ref;
}

type Item = Pick<FluxItem, "kind" | "metadata">;

export function itemRef({ kind, metadata }: Item): Ref {
  return toRef({ kind, namespace: metadata.namespace, name: metadata.name });
}

export function ownerOf({ metadata: { labels } }: Item): Ref | undefined {
  const owner = (kind: string, group: string): Ref | undefined => {
    const name = labels?.[`${group}.toolkit.fluxcd.io/name`];
    return name ? toRef({ kind, namespace: labels[`${group}.toolkit.fluxcd.io/namespace`], name }) : undefined;
  };
  return owner("HelmRelease", "helm") ?? owner("Kustomization", "kustomize");
}

function readinessOf(item: WorkloadItem): { ready: boolean; why?: string } {
  const { kind, spec, status = {}, metadata } = item;
  if (kind === "PersistentVolumeClaim")
    return { ready: status.phase === "Bound", why: `the claim is ${status.phase ?? "Pending"}` };
  if (kind === "Job")
    return { ready: conditionOf(item, "Complete")?.status === "True", why: conditionOf(item, "Failed")?.reason };
  const wanted = status.desiredNumberScheduled ?? spec?.replicas ?? 1;
  const up = status.numberReady ?? status.readyReplicas ?? 0;
  const updated = status.updatedNumberScheduled ?? status.updatedReplicas ?? 0;
  const current = (status.observedGeneration ?? 0) >= (metadata.generation ?? 0);
  const ready = current && up >= wanted && updated >= wanted && (status.replicas ?? 0) <= wanted;
  const refused = conditionOf(item, "ReplicaFailure")?.message;
  const pods = `${up} of ${Math.max(wanted, status.replicas ?? 0)} pods ready`;
  return { ready, why: refused ? `${pods}, ${clipped(refused, 200)}` : pods };
}

function controllerOf(pod: PodItem): Ref {
  const [owner] = pod.metadata.ownerReferences ?? [];
  return owner ? workloadOf(toRef({ ...owner, namespace: pod.metadata.namespace })) : itemRef(pod);
}

/** Joins each workload with the worst of its pods. Any other owner of a pod, such as an operator's resource, counts as a workload. */
export function workloadsIn(snapshot: Snapshot): Map<string, Workload> {
  const workloads = new Map<string, Workload>();
  for (const item of snapshot.workloads) {
    const ref = itemRef(item);
    workloads.set(refKey(ref), {
      ref,
      ...readinessOf(item),
      generation: item.metadata.generation,
      owner: ownerOf(item),
      sick: false,
      restarted: false,
    });
  }
  const warnings = Map.groupBy(snapshot.warnings, ({ involvedObject: { namespace, name } }) => `${namespace}/${name}`);
  const live = snapshot.pods.filter((pod) => !pod.metadata.deletionTimestamp);
  for (const [key, pods] of Map.groupBy(live, (pod) => refKey(controllerOf(pod)))) {
    const all = pods.map((pod) => podHealth(pod, warnings.get(`${pod.metadata.namespace}/${pod.metadata.name}`) ?? []));
    const worst = all.find(({ sick }) => sick) ?? all.find(({ why }) => why);
    const [pod] = pods as [PodItem];
    const workload = workloads.get(key) ?? {
      ref: controllerOf(pod),
      ready: false,
      owner: ownerOf(pod),
      sick: false,
      restarted: false,
    };
    const why = [workload.why, worst?.why].filter(Boolean).join(", ") || undefined;
    workloads.set(key, workload.ready ? workload : { ...workload, ...worst, why });
  }
  return workloads;
}
