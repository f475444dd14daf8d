import type { Evidence } from "../incident/evidence.ts";
import { type Ref, refKey } from "../incident/ref.ts";
import type { Serving } from "../incident/workload-evidence.ts";
import { type Controller, controllerNameOf, workersOf } from "./controllers.ts";
import { complaintOf } from "./custom-resources.ts";
import { controllerOf, groupOf, itemRef, ownerOf } from "./items.ts";
import { explained } from "./kubelet.ts";
import { type PodHealth, podHealth, worstOf } from "./pods.ts";
import type { Snapshot } from "./snapshot.ts";
import { conditionOf } from "./snapshot-fields.ts";
import type { PodItem, WarningItem } from "./snapshot-pods.ts";
import type { WorkloadItem } from "./snapshot-workloads.ts";

/** The images that one change replaced, and the receipt time of the first snapshot that showed it. */
export interface ImageChange {
  at: number;
  images: NonNullable<Evidence["images"]>;
}

/** A workload, a claim or a custom resource that is not ready, as one snapshot shows it. */
export interface Workload extends PodHealth {
  ref: Ref;
  /** A custom resource's API group. */
  group?: string;
  ready: boolean;
  serving?: Serving;
  generation?: number;
  observedGeneration?: number;
  /** The image of each container of its template, by the container's name. */
  images?: Record<string, string>;
  /** Set by the engine, which knows the snapshot before. */
  imageChange?: ImageChange;
  /** The HelmRelease or the Kustomization that applies it. */
  owner?: Ref;
}

/** What an incident keeps of its root. */
export interface RootHealth extends PodHealth, Pick<Workload, "serving" | "owner" | "generation" | "group" | "imageChange"> {}

function countsOf({ spec, status = {} }: WorkloadItem): { wanted: number; up: number; updated: number; all: number } {
  const wanted = status.desiredNumberScheduled ?? spec?.replicas ?? 1;
  const updated = status.updatedNumberScheduled ?? status.updatedReplicas ?? 0;
  return {
    wanted,
    updated,
    up: status.numberReady ?? status.readyReplicas ?? 0,
    all: status.replicas ?? status.desiredNumberScheduled ?? 0,
  };
}

function isReady(item: WorkloadItem): boolean {
  if (item.kind === "PersistentVolumeClaim") return item.status?.phase === "Bound";
  if (item.kind === "Job") return conditionOf(item, "Complete")?.status === "True";
  const { wanted, up, updated, all } = countsOf(item);
  const current = (item.status?.observedGeneration ?? 0) >= (item.metadata.generation ?? 0);
  return current && up >= wanted && updated >= wanted && all <= wanted;
}

/** What a workload or a claim says of itself. A warning lasts for an hour, so it counts only while pods are missing. */
function ownReason(item: WorkloadItem, warnings: WarningItem[], pods: PodItem[]): Pick<PodHealth, "why" | "tentative"> {
  const { kind, spec, status, metadata } = item;
  const warned = (reason: string): string | undefined => warnings.find((each) => each.reason === reason)?.message;
  if (kind === "PersistentVolumeClaim") {
    const failure = warned("ProvisioningFailed");
    const storageClass = spec?.storageClassName && !failure ? ` in storage class ${spec.storageClassName}` : "";
    return {
      why: explained(`claim ${metadata.name} is ${status?.phase ?? "Pending"}${storageClass}`, failure),
      tentative: !failure,
    };
  }
  const failed = conditionOf(item, "Failed");
  // That a Job has run out of tries says nothing of why they failed.
  if (failed?.status === "True")
    return {
      why: explained(`the Job has failed${failed.reason ? ` (${failed.reason})` : ""}`, failed.message),
      tentative: failed.reason !== "DeadlineExceeded",
    };
  const { wanted, up } = countsOf(item);
  const lacksPods = kind !== "Deployment" && up + pods.length < wanted;
  const refusal = conditionOf(item, "ReplicaFailure")?.message ?? (lacksPods ? warned("FailedCreate") : undefined);
  if (refusal) return { why: explained("its pods cannot be created", refusal) };
  return spec?.paused || spec?.suspend ? { why: `it is ${spec.paused ? "paused" : "suspended"}` } : {};
}

/** Ready pods are not in a snapshot. As many of them as the new pods cannot account for are old. */
function servingOf(item: WorkloadItem, unready: PodItem[]): Serving | undefined {
  if (item.kind === "Job" || item.kind === "PersistentVolumeClaim") return undefined;
  const { wanted, up, updated, all } = countsOf(item);
  const images = imagesOf(item);
  const isNew = ({ spec, status, metadata }: PodItem): boolean =>
    status?.phase !== "Failed" &&
    !metadata.deletionTimestamp &&
    (spec?.containers ?? []).every(({ name, image }) => image === (images?.[name] ?? image));
  return { ready: up, wanted, old: up > 0 && all > updated && unready.filter(isNew).length >= updated };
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
function placeIn(
  item: WorkloadItem | undefined,
  kill: { container: string; index?: number; init?: boolean } | undefined,
): number {
  const template = item?.spec?.template?.spec;
  const containers = kill?.init ? template?.initContainers : template?.containers;
  return template ? (containers ?? []).findIndex(({ name }) => name === kill?.container) : (kill?.index ?? 0);
}

function newestFirst<T>(items: T[], timeOf: (item: T) => string | null | undefined): T[] {
  return items.toSorted((a, b) => (Date.parse(timeOf(b) ?? "") || 0) - (Date.parse(timeOf(a) ?? "") || 0));
}

/** Joins each workload with the worst of its pods. Any other owner of a pod, such as an operator's resource, counts as a workload. */
export function workloadsIn(snapshot: Snapshot): Map<string, Workload> {
  const now = Date.parse(snapshot.observedAt);
  const warnings = Map.groupBy(
    newestFirst(snapshot.warnings, (each) => each.lastTimestamp),
    ({ involvedObject }) => refKey({ ...involvedObject, kind: involvedObject.kind ?? "" }),
  );
  const podsOf = Map.groupBy(
    newestFirst(snapshot.pods, (each) => each.metadata.creationTimestamp),
    (pod) => refKey(controllerOf(pod)),
  );
  const items = new Map(snapshot.workloads.map((item) => [refKey(itemRef(item)), item]));
  const workloads = new Map<string, Workload>();
  const quiet = { sick: false, restarted: false };
  for (const [key, item] of items) {
    const [ready, pods] = [isReady(item), podsOf.get(key) ?? []];
    workloads.set(key, {
      ...quiet,
      ref: itemRef(item),
      ready,
      ...(!ready && { ...ownReason(item, warnings.get(key) ?? [], pods), serving: servingOf(item, pods) }),
      generation: item.metadata.generation,
      observedGeneration: item.status?.observedGeneration,
      images: imagesOf(item),
      owner: ownerOf(item),
    });
  }
  for (const item of snapshot.custom) {
    const [ref, why] = [itemRef(item), complaintOf(item)];
    // Another project can have a Job or a StatefulSet of the same name.
    if (why && !items.has(refKey(ref)))
      workloads.set(refKey(ref), {
        ...quiet,
        ref,
        group: groupOf(item.apiVersion ?? ""),
        ready: false,
        why,
        owner: ownerOf(item),
      });
  }
  const healthOf = (pod: PodItem): PodHealth => {
    const { namespace } = pod.metadata;
    const names = pod.spec?.volumes?.flatMap(({ persistentVolumeClaim }) => persistentVolumeClaim?.claimName ?? []) ?? [];
    const claims = names.map((name) => workloads.get(refKey({ kind: "PersistentVolumeClaim", namespace, name })));
    return podHealth(pod, {
      now,
      warnings: warnings.get(refKey(itemRef(pod))) ?? [],
      claim: claims.find((claim) => claim?.why)?.why,
    });
  };
  for (const [key, pods] of podsOf) {
    const pod = pods.find(({ metadata }) => !metadata.deletionTimestamp);
    const workload = workloads.get(key) ?? (pod && { ...quiet, ref: controllerOf(pod), ready: false, owner: ownerOf(pod) });
    if (!workload || workload.ready) continue;
    const all = pods.map(healthOf);
    const worst = worstOf([...all, workload]) as PodHealth;
    const index = placeIn(items.get(key), worst.livenessKill);
    const livenessKill = worst.livenessKill && index >= 0 ? { ...worst.livenessKill, index } : undefined;
    const restarted = all.some((each) => each.restarted);
    const memoryKill = placeIn(items.get(key), worst.memoryKill) >= 0 ? worst.memoryKill : undefined;
    workloads.set(key, { ...workload, tentative: undefined, ...worst, restarted, livenessKill, memoryKill });
  }
  return workloads;
}
