import { type Check, dependenciesOf, healthChecksOf, inventoryOf, itemRef, ownerOf, sourceOf } from "../flux/items.ts";
import { isInert, isRelease, WORKLOAD_KINDS } from "../flux/kinds.ts";
import type { FluxItem, Snapshot } from "../flux/snapshot.ts";
import { waitingActionsOf } from "../flux/timeouts.ts";
import { isKustomization, type Ref, refKey, sameRef, toRef } from "../incident/ref.ts";
import { WaitGraph } from "./graph.ts";

/** What a file shows in place of a cluster's inventories. */
export interface Rendering {
  /** The objects that have each Kustomization's labels, by its key. */
  applied: Map<string, Check[]>;
  /** Some Kustomization has variables to substitute. */
  substitutes: boolean;
  /** A file that tells kustomize to patch objects, which the input has as they are before that. */
  unpatchedBy?: string;
}

/** All that a hazard may rest on before it bites: a cluster's snapshot, or a file of manifests. */
export class Specs {
  readonly snapshot: Snapshot;
  /** Absent for a cluster, whose snapshot lacks nothing that exists. */
  readonly rendering: Rendering | undefined;
  /** The Kustomizations and the releases. */
  readonly appliers: FluxItem[];
  readonly kustomizations: FluxItem[];
  /** Who waits for whom to be ready, through `dependsOn` or a health check. */
  readonly waits = new WaitGraph();
  /** Who waits for whom through `dependsOn` alone. */
  readonly dependencies = new WaitGraph();
  readonly #held = this.waits.counter();
  readonly #dependents = this.dependencies.counter();
  readonly #dependentsOfSameSource = this.dependencies.counter((ref) => {
    const item = this.find(ref);
    return refKey((item && sourceOf(item)) ?? ref);
  });
  readonly #items: Map<string, FluxItem>;
  readonly #applied: Map<string, Check[] | undefined>;

  constructor(snapshot: Snapshot, rendering?: Rendering) {
    this.snapshot = snapshot;
    this.rendering = rendering;
    this.#items = new Map(snapshot.flux.map((item) => [refKey(itemRef(item)), item]));
    this.appliers = [...this.#items.values()].filter((item) => isKustomization(itemRef(item)) || isRelease(item));
    this.kustomizations = this.appliers.filter((item) => !isRelease(item));
    this.#applied = new Map(
      this.kustomizations.map((item) => [
        refKey(itemRef(item)),
        item.status?.inventory ? inventoryOf(item) : rendering?.applied.get(refKey(itemRef(item))),
      ]),
    );
    for (const item of this.appliers) {
      const ref = itemRef(item);
      for (const dependency of dependenciesOf(item)) {
        this.dependencies.add(ref, toRef(dependency));
        // A readyExpr takes the place of the dependency's readiness.
        if (!dependency.readyExpr) this.waits.add(ref, dependency);
      }
      for (const awaited of this.awaitedBy(item)) this.waits.add(ref, itemRef(awaited));
    }
    this.#addWaitsForWorkloads();
  }

  /** A workload is waited for by its owner, if that waits at all, and by each Kustomization whose `healthChecks` names it. */
  #addWaitsForWorkloads(): void {
    for (const workload of this.snapshot.workloads) {
      const owner = this.find(ownerOf(workload));
      if (owner && (isRelease(owner) ? waitingActionsOf(owner).length > 0 : owner.spec?.wait))
        this.waits.add(itemRef(owner), itemRef(workload));
    }
    for (const item of this.kustomizations.filter(({ spec }) => !spec?.wait && !spec?.kubeConfig)) {
      for (const check of healthChecksOf(item).filter(({ kind }) => WORKLOAD_KINDS.has(kind)))
        this.waits.add(itemRef(item), { namespace: item.metadata.namespace, ...check });
    }
  }

  find(ref: Ref | undefined): FluxItem | undefined {
    return ref && this.#items.get(refKey(ref));
  }

  /** What a Kustomization applies, where the input shows it. */
  appliedBy(item: FluxItem): Check[] | undefined {
    return this.#applied.get(refKey(itemRef(item)));
  }

  /** What a Kustomization's health check waits for. With `wait`, Flux ignores `healthChecks`, and skips the Kustomization itself. */
  checkedBy(item: FluxItem): Check[] | undefined {
    if (!item.spec?.wait) return healthChecksOf(item);
    return this.appliedBy(item)?.filter((check) => !isInert(check) && !sameRef(check, itemRef(item)));
  }

  /** The Flux objects among those. With `kubeConfig` they are another cluster's, whatever their names. */
  awaitedBy(item: FluxItem): FluxItem[] {
    if (item.spec?.kubeConfig) return [];
    const found = this.checkedBy(item)?.map((check) => this.find({ namespace: item.metadata.namespace, ...check }));
    return (found ?? []).flatMap((each) => (each && !sameRef(itemRef(each), itemRef(item)) ? [each] : []));
  }

  hasDependents(item: FluxItem): boolean {
    return this.dependencies.isAwaited(itemRef(item));
  }

  /** How many Kustomizations reach it through `dependsOn` alone. */
  dependentCount(item: FluxItem): number {
    return this.#dependents(itemRef(item));
  }

  /** How many of those have the same source as it has. */
  sameSourceCount(item: FluxItem): number {
    return this.#dependentsOfSameSource(itemRef(item));
  }

  /** How many other Kustomizations are held up while it is not ready. */
  heldCount(item: Pick<FluxItem, "kind" | "metadata">): number {
    return this.#held(itemRef(item));
  }
}
