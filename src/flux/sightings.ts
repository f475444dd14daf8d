import { type Ref, refKey, toRef } from "../incident/ref.ts";
import { durationMs } from "../incident/time.ts";
import type { Controller } from "./controllers.ts";
import { plainMetadata } from "./event.ts";
import type { Fault } from "./fault.ts";
import {
  type Check,
  dependenciesOf,
  eventAnnotationsOf,
  healthChecksOf,
  inventoryOf,
  isNamesake,
  itemRef,
  ownerOf,
  sourceOf,
} from "./items.ts";
import { isApplier, isInert, isRelease } from "./kinds.ts";
import { freeOfSecrets, type Settings, settingsOf } from "./object-settings.ts";
import { readError } from "./read-error.ts";
import { readWait } from "./read-event.ts";
import { conditionOf, type FluxItem, type Snapshot } from "./snapshot.ts";
import { timeoutMsOf } from "./timeouts.ts";
import { controllersIn, type Workload, workloadsIn } from "./workloads.ts";

const MAX_CHECKS = 1000;

type Spec = NonNullable<FluxItem["spec"]>;

/** How an object judges its health. */
export interface Gate {
  apiVersion?: string;
  wait: boolean;
  /** What it checks, less the kinds that are always ready. Absent where there are too many to hold. */
  checks?: Check[];
  expressions?: Spec["healthCheckExprs"];
  dependsOn?: Spec["dependsOn"];
  timeoutMs?: number;
}

export type SightedState =
  | { type: "ready" }
  | { type: "waiting"; on?: Ref; missing: boolean; readyExpr?: boolean; since?: number }
  | { type: "failed"; fault: Fault; since?: number }
  | { type: "checking"; since?: number }
  | { type: "undecided" };

/** A Flux object, as one snapshot shows it. */
export interface Sighting extends Settings {
  ref: Ref;
  uid?: string;
  version: number;
  generation?: number;
  observedGeneration?: number;
  /** The revision that it last attempted, or else last applied. A release's is its chart's version. */
  revision?: string;
  appliedRevision?: string;
  attemptedRevision?: string;
  /** The revision that a source offers. */
  artifactRevision?: string;
  /** Changes with a release's values, wherever they come from. */
  valuesDigest?: string;
  /** It never has a status, as a HelmRepository of type `oci`. */
  statusless: boolean;
  /** No value of a Secret can have got into what it applies. False also where that is not known. */
  freeOfSecrets: boolean;
  /** What its health check covers, ready or not, less the kinds that are always ready. Each has its `apiVersion`. */
  covers: Check[];
  owner?: Ref;
  suspended: boolean;
  intervalMs?: number;
  dependsOn: Ref[];
  metadata: Record<string, string>;
  state: SightedState;
  /** Set unless the object is ready. */
  gate?: Gate;
  /** What it checks and the snapshot shows as not ready. */
  awaits: Ref[];
}

function faultOf(item: FluxItem, reason: string, message: string): Fault {
  // After a rollback, Ready tells of the rollback, and Released or TestSuccess of the failure.
  const released = ["Released", "TestSuccess"].map((type) => conditionOf(item, type)).find((each) => each?.status === "False");
  const remediated = /^(Rollback|Uninstall)/.test(reason) && released !== undefined;
  const fault = readError(
    itemRef(item),
    remediated ? (released.reason ?? "") : reason,
    remediated ? (released.message ?? "") : message,
  );
  const source = sourceOf(item);
  if (fault.cause === "artifact-unavailable" && fault.blockers.length === 0 && source) fault.blockers = [source];
  return { ...fault, stalled: conditionOf(item, "Stalled")?.status === "True" };
}

/** A HelmRepository of type oci is only a setting. */
function isStatusless(item: FluxItem): boolean {
  return item.kind === "HelmRepository" && !conditionOf(item, "Ready") && !item.status?.observedGeneration;
}

function stateOf(item: FluxItem): SightedState {
  const { status, reason = "", message = "", lastTransitionTime } = conditionOf(item, "Ready") ?? {};
  const reconciling = conditionOf(item, "Reconciling");
  const since = lastTransitionTime ? Date.parse(lastTransitionTime) : undefined;
  const current = (item.status?.observedGeneration ?? 0) >= (item.metadata.generation ?? 0);
  if (status === "True") return { type: current && reconciling?.status !== "True" ? "ready" : "undecided" };
  if (isStatusless(item)) return { type: "ready" };
  if (status === "Unknown" && /^Running (health checks|'(install|upgrade)' action)/.test(reconciling?.message ?? ""))
    return { type: "checking", since };
  if (status !== "False" || reason === "HealthCheckCanceled" || /latest generation of object|building artifact/.test(message))
    return { type: "undecided" };
  const wait = readWait(itemRef(item), reason, message);
  if (wait?.type === "waiting")
    return {
      type: "waiting",
      on: wait.on,
      missing: message.includes("not found"),
      readyExpr: /readyExpr|CEL expression|not ready: expression/.test(message) || undefined,
      since,
    };
  return { type: "failed", fault: faultOf(item, reason, message), since };
}

function checksOf(item: FluxItem): Check[] {
  if (!isApplier(item)) return [];
  return item.spec?.wait ? inventoryOf(item).filter((check) => !isInert(check)) : healthChecksOf(item);
}

function gateOf(item: FluxItem, checks: Check[]): Gate {
  const { wait = false, healthCheckExprs: expressions, dependsOn } = item.spec ?? {};
  return {
    apiVersion: item.apiVersion,
    wait,
    checks: checks.length > MAX_CHECKS ? undefined : checks,
    expressions,
    dependsOn,
    timeoutMs: timeoutMsOf(item),
  };
}

/** A hook's Job carries no label of its release. A sick one belongs to the release at work in its namespace, if there is only one. */
function adoptHooks(snapshot: Snapshot, workloads: Map<string, Workload>, states: Map<string, SightedState>): void {
  const atWork = snapshot.flux.filter(
    (item) => item.kind === "HelmRelease" && states.get(refKey(itemRef(item)))?.type === "checking",
  );
  const byNamespace = Map.groupBy(atWork, ({ spec, metadata }) => spec?.targetNamespace ?? metadata.namespace);
  for (const item of snapshot.workloads.filter(({ metadata }) => metadata.annotations?.["helm.sh/hook"])) {
    const hook = workloads.get(refKey(itemRef(item)));
    const [release, another] = byNamespace.get(item.metadata.namespace) ?? [];
    if (hook?.sick && release && !another) hook.owner ??= itemRef(release);
  }
}

export interface SnapshotReading {
  sightings: Sighting[];
  workloads: Map<string, Workload>;
  controllers: Controller[];
}

/** Reads what a snapshot says of each Flux object, each workload and each of Flux's controllers. */
export function readSnapshot(snapshot: Snapshot): SnapshotReading {
  const workloads = workloadsIn(snapshot);
  const free = freeOfSecrets(snapshot.flux);
  const states = new Map(snapshot.flux.map((item) => [refKey(itemRef(item)), stateOf(item)]));
  adoptHooks(snapshot, workloads, states);
  const unready = [...workloads.values()].filter(({ ready }) => !ready);
  const unreadyByOwner = Map.groupBy(unready, ({ owner }) => owner && refKey(owner));
  const isUnready = (check: Check): boolean =>
    workloads.get(refKey(check))?.ready === false ||
    (!isNamesake(check) && (states.get(refKey(check))?.type ?? "ready") !== "ready");

  const sightings = snapshot.flux.map((item): Sighting => {
    const ref = itemRef(item);
    const state = states.get(refKey(ref)) as SightedState;
    const covers = checksOf(item);
    const checks = state.type === "ready" ? [] : covers;
    // The inventory is written after the check in some versions, so what the object owns counts too.
    const owned = state.type !== "ready" && (isRelease(ref) || item.spec?.wait) ? (unreadyByOwner.get(refKey(ref)) ?? []) : [];
    const awaits = new Map(
      [...checks.filter((check) => !item.spec?.kubeConfig && isUnready(check)), ...owned.map((workload) => workload.ref)].map(
        (found) => [refKey(found), toRef(found)],
      ),
    );
    awaits.delete(refKey(ref));
    return {
      ...settingsOf(item),
      ref,
      uid: item.metadata.uid,
      version: Number(item.metadata.resourceVersion) || 0,
      generation: item.metadata.generation,
      revision: item.status?.lastAttemptedRevision ?? item.status?.lastAppliedRevision,
      observedGeneration: item.status?.observedGeneration,
      appliedRevision: item.status?.lastAppliedRevision,
      attemptedRevision: item.status?.lastAttemptedRevision,
      artifactRevision: item.status?.artifact?.revision,
      valuesDigest: item.status?.lastAttemptedConfigDigest,
      statusless: isStatusless(item) && item.spec?.type === "oci",
      freeOfSecrets: free.has(refKey(ref)),
      covers,
      owner: ownerOf(item),
      suspended: item.spec?.suspend ?? false,
      intervalMs: durationMs(item.spec?.interval),
      dependsOn: dependenciesOf(item).map(toRef),
      metadata: plainMetadata(eventAnnotationsOf(item)),
      state,
      gate: state.type === "ready" ? undefined : gateOf(item, checks),
      awaits: [...awaits.values()].slice(0, MAX_CHECKS),
    };
  });
  return { sightings, workloads, controllers: controllersIn(snapshot) };
}
