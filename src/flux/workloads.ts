import { type Ref, refKey } from "../incident/ref.ts";
import { clippedInside } from "../incident/words.ts";
import { type Controller, controllerNameOf, workersOf } from "./controllers.ts";
import { controllerOf, itemRef, ownerOf } from "./items.ts";
import { type LivenessKill, type PodHealth, podHealth } from "./pods.ts";
import type { Snapshot } from "./snapshot.ts";
import { conditionOf } from "./snapshot-fields.ts";
import type { PodItem, WorkloadItem } from "./snapshot-workloads.ts";

/** A workload or a claim, as one snapshot shows it. */
export interface Workload extends PodHealth {
  ref: Ref;
  ready: boolean;
  generation?: number;
  observedGeneration?: number;
  /** The image of each container of its template, by the container's name. */
  images?: Record<string, string>;
  /** The HelmRelease or the Kustomization that applies it. */
  owner?: Ref;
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
  return { ready, why: refused ? `${pods}, ${clippedInside(refused, 200)}` : pods };
}

function imagesOf({ spec }: WorkloadItem): Workload["images"] {
  const all = [...(spec?.template?.spec?.containers ?? []), ...(spec?.template?.spec?.initContainers ?? [])];
  const named = all.flatMap(({ name, image }) => (image ? [[name, image]] : []));
  return named.length > 0 ? Object.fromEntries(named) : undefined;
}

export function controllersIn(snapshot: Pick<Snapshot, "workloads">): Controller[] {
  return snapshot.workloads.flatMap((item) =>
    (item.spec?.template?.spec?.containers ?? []).flatMap((container): Controller[] => {
      const name = controllerNameOf(item.kind, item.metadata.name, container);
      const [up, replicas] = [Boolean(item.status?.readyReplicas), item.spec?.replicas ?? 1];
      return name ? [{ name, ref: itemRef(item), up, replicas, workers: workersOf(name, container) }] : [];
    }),
  );
}

/** A patch can reach only the template's containers. One that a webhook injects is not among them, and shifts their places. */
function inTemplate(kill: LivenessKill | undefined, item: WorkloadItem | undefined): LivenessKill | undefined {
  const index = item?.spec?.template?.spec?.containers?.findIndex(({ name }) => name === kill?.container) ?? kill?.index ?? -1;
  return kill && index >= 0 ? { ...kill, index } : undefined;
}

/** Joins each workload with the worst of its pods. Any other owner of a pod, such as an operator's resource, counts as a workload. */
export function workloadsIn(snapshot: Snapshot): Map<string, Workload> {
  const workloads = new Map<string, Workload>();
  const items = new Map(snapshot.workloads.map((item) => [refKey(itemRef(item)), item]));
  for (const [key, item] of items) {
    workloads.set(key, {
      ref: itemRef(item),
      ...readinessOf(item),
      generation: item.metadata.generation,
      observedGeneration: item.status?.observedGeneration,
      images: imagesOf(item),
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
    const livenessKill = inTemplate(worst?.livenessKill, items.get(key));
    workloads.set(key, workload.ready ? workload : { ...workload, ...worst, why, livenessKill });
  }
  return workloads;
}
