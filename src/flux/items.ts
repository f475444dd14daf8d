import { type Ref, toRef } from "../incident/ref.ts";
import { fluxKindOf, workloadOf } from "./kinds.ts";
import type { FluxItem } from "./snapshot-items.ts";
import type { PodItem } from "./snapshot-pods.ts";

type Item = Pick<FluxItem, "kind"> & { metadata: Pick<FluxItem["metadata"], "name" | "namespace" | "labels"> };

/** An object that a Kustomization applies, or checks. */
export interface Check extends Ref {
  apiVersion?: string;
}

/** The labels with which each kind marks what it applies. A chart's objects can carry those of the release's Kustomization too. */
const OWNER_LABELS = Object.entries({
  HelmRelease: "helm.toolkit.fluxcd.io",
  Kustomization: "kustomize.toolkit.fluxcd.io",
  ResourceSet: "resourceset.fluxcd.controlplane.io",
  FluxInstance: "fluxcd.controlplane.io",
});

/** The group of `apps/v1` is `apps`, and that of `v1` is empty. */
export function groupOf(apiVersion: string): string {
  return apiVersion.slice(0, Math.max(0, apiVersion.indexOf("/")));
}

/** Another project's object of a kind that Flux has too, such as Crossplane's Bucket. */
export function isNamesake({ kind, apiVersion }: Pick<Check, "kind" | "apiVersion">): boolean {
  const group = fluxKindOf({ kind })?.group;
  return group !== undefined && apiVersion !== undefined && groupOf(apiVersion) !== group;
}

export function itemRef({ kind, metadata }: Item): Ref {
  return toRef({ kind, namespace: metadata.namespace, name: metadata.name });
}

/** Every Flux object whose labels the object has. */
export function ownersOf({ metadata: { labels } }: Item): Ref[] {
  return OWNER_LABELS.flatMap(([kind, prefix]) => {
    const name = labels?.[`${prefix}/name`];
    return name ? [toRef({ kind, namespace: labels[`${prefix}/namespace`], name })] : [];
  });
}

export function ownerOf(item: Item): Ref | undefined {
  return ownersOf(item)[0];
}

export function controllerOf(pod: PodItem): Ref {
  const [owner] = pod.metadata.ownerReferences ?? [];
  return owner ? workloadOf(toRef({ ...owner, namespace: pod.metadata.namespace })) : itemRef(pod);
}

/** An inventory's id is `namespace_name_group_Kind`. */
export function inventoryOf(item: FluxItem): Check[] {
  return (item.status?.inventory?.entries ?? []).map(({ id, v }) => {
    const [namespace, ...rest] = id.split("_");
    const [group, kind = ""] = rest.splice(-2);
    return { apiVersion: group ? `${group}/${v}` : v, ...toRef({ kind, namespace, name: rest.join("_") }) };
  });
}

export function healthChecksOf(item: FluxItem): Check[] {
  return (item.spec?.healthChecks ?? []).map(({ apiVersion, kind = "", namespace, name }) => ({
    apiVersion,
    ...toRef({ kind, namespace, name }),
  }));
}

/** A Kustomization and a release depend on their own kind. A ResourceSet names the kind of each dependency. */
export function dependenciesOf({ kind, metadata, spec }: FluxItem): (Ref & { readyExpr?: string })[] {
  return (spec?.dependsOn ?? []).map((each) => ({
    ...toRef({ kind: each.kind ?? kind, namespace: each.namespace ?? metadata.namespace, name: each.name }),
    ...(each.readyExpr && { readyExpr: each.readyExpr }),
  }));
}

export function sourceOf({ metadata, spec }: FluxItem): Ref | undefined {
  const source = spec?.sourceRef ?? spec?.chartRef;
  return source?.kind ? toRef({ ...source, kind: source.kind, namespace: source.namespace ?? metadata.namespace }) : undefined;
}

/** The annotations that Flux would send as an event's metadata. */
export function eventAnnotationsOf({ metadata }: FluxItem): Record<string, string> {
  return Object.fromEntries(Object.entries(metadata.annotations ?? {}).filter(([key]) => key.startsWith("event.")));
}
