import * as z from "zod";
import { checked } from "../incident/problem.ts";
import { refKey } from "../incident/ref.ts";
import { customSchema, isCustom, keepAwaited } from "./custom-resources.ts";
import { FLUX_KINDS } from "./flux-kinds.ts";
import { controllerOf, isNamesake, itemRef } from "./items.ts";
import { type Envelope, envelopeSchema } from "./snapshot-envelope.ts";
import { conditionOf } from "./snapshot-fields.ts";
import { crdSchema, fluxSchema } from "./snapshot-items.ts";
import { podSchema, warningSchema } from "./snapshot-pods.ts";
import { workloadSchema } from "./snapshot-workloads.ts";
import { withStartups } from "./startups.ts";

export { groupOf } from "./items.ts";
export { conditionOf } from "./snapshot-fields.ts";
export type { FluxItem } from "./snapshot-items.ts";

export const MAX_SNAPSHOT_BYTES = 16 * 1024 * 1024;
export const MAX_SNAPSHOT_ITEMS = 50_000;

const SCHEMAS = {
  flux: fluxSchema,
  workloads: workloadSchema,
  pods: podSchema,
  warnings: warningSchema,
  crds: crdSchema,
  custom: customSchema,
};

type Part = keyof typeof SCHEMAS;

/** Projected objects, by what they are. */
export type Parts = { [Name in Part]: z.output<(typeof SCHEMAS)[Name]>[] };

export interface Snapshot extends Parts, Envelope {}

export interface SnapshotKind {
  kind: string;
  group: string;
  resource: string;
  part: Part;
}

/** What a snapshot lists: each kind with its API group and its resource's name. */
export const SNAPSHOT_KINDS: readonly SnapshotKind[] = [
  ...FLUX_KINDS.map(({ kind, group, resource }) => ({ kind, group, resource, part: "flux" as const })),
  { kind: "Deployment", group: "apps", resource: "deployments", part: "workloads" },
  { kind: "StatefulSet", group: "apps", resource: "statefulsets", part: "workloads" },
  { kind: "DaemonSet", group: "apps", resource: "daemonsets", part: "workloads" },
  { kind: "Job", group: "batch", resource: "jobs", part: "workloads" },
  { kind: "PersistentVolumeClaim", group: "", resource: "persistentvolumeclaims", part: "workloads" },
  { kind: "Pod", group: "", resource: "pods", part: "pods" },
  { kind: "Event", group: "", resource: "events", part: "warnings" },
  { kind: "CustomResourceDefinition", group: "apiextensions.k8s.io", resource: "customresourcedefinitions", part: "crds" },
];

const KIND_BY_NAME = new Map(SNAPSHOT_KINDS.map((listed) => [listed.kind, listed]));

export const snapshotSchema = envelopeSchema
  .extend({ items: z.array(z.looseObject({ kind: z.string() })).max(MAX_SNAPSHOT_ITEMS) })
  .meta({ id: "Snapshot" });

export function partOf({ kind, apiVersion }: { kind: string; apiVersion?: unknown }): Part | undefined {
  return typeof apiVersion === "string" && isNamesake({ kind, apiVersion }) ? undefined : KIND_BY_NAME.get(kind)?.part;
}

export function emptyParts(): Parts {
  return { flux: [], workloads: [], pods: [], warnings: [], crds: [], custom: [] };
}

/** Checks an object, and adds what Holdup reads of it to its part. An error starts with `what`. */
export function addItem(parts: Parts, item: { kind: string; apiVersion?: unknown }, what: string): void {
  const isOther = isCustom({ kind: item.kind, apiVersion: String(item.apiVersion ?? "") });
  const part = partOf(item) ?? (isOther ? "custom" : undefined);
  if (!part) return;
  // Anybody can write an event, and another project's status can have any shape. One that cannot be read costs only its own reason.
  const projected =
    part === "warnings" || part === "custom" ? SCHEMAS[part].safeParse(item).data : checked(SCHEMAS[part], item, what);
  if (projected) (parts[part] as unknown[]).push(projected);
}

/** Of a pod that is ready, only the time that it took to start is kept, on its workload. A Job's pod is ready while it runs. */
export function snapshotOf(observedAt: string, parts: Parts): Snapshot {
  const pods = parts.pods.filter(
    (pod) =>
      pod.status?.phase !== "Succeeded" && (conditionOf(pod, "Ready")?.status !== "True" || controllerOf(pod).kind === "Job"),
  );
  const uids = new Map([...pods, ...parts.workloads].map((item) => [refKey(itemRef(item)), item.metadata.uid]));
  const warnings = parts.warnings.filter(({ type, message, involvedObject: { kind = "", uid, ...about } }) => {
    const key = refKey({ kind, ...about });
    // A StatefulSet's new pod has the name of the old one.
    return type === "Warning" && message !== undefined && uids.has(key) && (uids.get(key) ?? uid) === (uid ?? uids.get(key));
  });
  const workloads = withStartups(parts.workloads, parts.pods);
  return { ...parts, observedAt, workloads, pods, warnings, custom: keepAwaited(parts.custom, parts.flux) };
}

/** Checks a snapshot, whole or already projected, and keeps only what Holdup reads. */
export function projectSnapshot(value: unknown): Snapshot {
  const { items, ...envelope } = checked(snapshotSchema, value, "Not a snapshot");
  const parts = emptyParts();
  for (const [index, item] of items.entries()) addItem(parts, item, `Not a snapshot: items.${index}`);
  return { ...snapshotOf(envelope.observedAt, parts), ...envelope };
}

/** The snapshot as it is sent and recorded. */
export function snapshotBody({
  flux,
  workloads,
  pods,
  warnings,
  crds,
  custom,
  ...envelope
}: Snapshot): Envelope & { items: object[] } {
  return { ...envelope, items: [...flux, ...workloads, ...pods, ...warnings, ...crds, ...custom] };
}
