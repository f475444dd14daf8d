import type { Ref } from "../incident/ref.ts";
import { FLUX_KINDS, type FluxKind } from "./flux-kinds.ts";

const FLUX_KIND_BY_NAME = new Map(FLUX_KINDS.map((facts) => [facts.kind, facts]));

type Kinded = Pick<Ref, "kind">;

export function fluxKindOf({ kind }: Kinded): FluxKind | undefined {
  return FLUX_KIND_BY_NAME.get(kind);
}

export function isApplier(ref: Kinded): boolean {
  return fluxKindOf(ref)?.role === "applier";
}

export function isRelease(ref: Kinded): boolean {
  return fluxKindOf(ref)?.role === "release";
}

export function isSource(ref: Kinded): boolean {
  return fluxKindOf(ref)?.role === "source";
}

export function hasCommits(ref: Kinded): boolean {
  return fluxKindOf(ref)?.commits === true;
}

export function reachesHost(ref: Kinded): boolean {
  return fluxKindOf(ref)?.reachesHost === true;
}

export function hasNamesakes(ref: Kinded): boolean {
  return fluxKindOf(ref)?.hasNamesakes === true;
}

export function finishesSilently(ref: Kinded): boolean {
  return fluxKindOf(ref)?.finishesSilently === true;
}

export const WORKLOAD_KINDS: ReadonlySet<string> = new Set([
  "Deployment",
  "StatefulSet",
  "DaemonSet",
  "Job",
  "ReplicaSet",
  "Pod",
]);

/** Kinds that are ready as soon as they exist, so that a health check hardly ever waits for one. */
const INERT_KINDS: ReadonlySet<string> = new Set([
  "ConfigMap",
  "Secret",
  "Namespace",
  "Service",
  "ServiceAccount",
  "Role",
  "RoleBinding",
  "ClusterRole",
  "ClusterRoleBinding",
  "CustomResourceDefinition",
  "CronJob",
  "Ingress",
  "IngressClass",
  "NetworkPolicy",
  "PodDisruptionBudget",
  "HorizontalPodAutoscaler",
  "PriorityClass",
  "StorageClass",
  "ResourceQuota",
  "LimitRange",
  "MutatingWebhookConfiguration",
  "ValidatingWebhookConfiguration",
  "Alert",
  "Provider",
]);

const BUILT_IN_GROUP =
  /^(|apps|batch|policy|extensions|autoscaling|(networking|storage|rbac\.authorization|apiextensions|admissionregistration|apiregistration|scheduling|certificates|coordination|discovery|events|node|resource|authentication|authorization|flowcontrol\.apiserver)\.k8s\.io)$/;

/** Whether the object reports on itself, so that a chain can be followed through it. */
export function isFluxObject({ kind, namespace }: Ref): boolean {
  return FLUX_KIND_BY_NAME.has(kind) && namespace !== undefined;
}

export function isInert({ kind }: Ref): boolean {
  return INERT_KINDS.has(kind);
}

/** No CRD can supply a kind of such a group. */
export function isBuiltInGroup(group: string): boolean {
  return BUILT_IN_GROUP.test(group);
}

const KNOWN_KINDS = [...WORKLOAD_KINDS, ...FLUX_KIND_BY_NAME.keys(), ...INERT_KINDS, "PersistentVolumeClaim"];
const KIND_BY_RESOURCE = new Map(KNOWN_KINDS.flatMap((kind) => ["", "s"].map((s) => [kind.toLowerCase() + s, kind] as const)));

/** Reads `deployment.apps` and `deployments.apps`, which Flux 0.x wrote for `Deployment`. */
export function kindOf(resource: string): string {
  const name = resource.split(".")[0] ?? resource;
  return KIND_BY_RESOURCE.get(name) ?? name;
}

/** A ReplicaSet is named after its Deployment, plus a hash. */
export function workloadOf(ref: Ref): Ref {
  const name = ref.kind === "ReplicaSet" ? /^(.+)-[a-z0-9]{5,10}$/.exec(ref.name)?.[1] : undefined;
  return name ? { ...ref, kind: "Deployment", name } : ref;
}

/** The name of the HelmChart that helm-controller makes for a release. */
export function chartNameOf(release: Ref): string {
  return `${release.namespace}-${release.name}`;
}

/** Reads `name` or `namespace/name`. */
export function refFromPath(kind: string, path: string, defaultNamespace?: string): Ref {
  const slash = path.indexOf("/");
  const namespace = slash < 0 ? defaultNamespace : path.slice(0, slash).slice(0, 253);
  const name = path.slice(slash + 1).slice(0, 253);
  return namespace ? { kind, namespace, name } : { kind, name };
}
