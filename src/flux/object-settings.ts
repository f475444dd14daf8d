// What a Flux object is made from, and how it is set to deploy that.
import { type Ref, refKey, toRef } from "../incident/ref.ts";
import { inventoryOf, itemRef, ownersOf, sourceOf } from "./items.ts";
import { chartNameOf, isRelease } from "./kinds.ts";
import type { FluxItem } from "./snapshot-items.ts";
import { timeoutMsOf, waitingActionsOf } from "./timeouts.ts";

export interface Settings {
  /** Its `sourceRef` or `chartRef`, or the source in a release's chart template. */
  source?: Ref;
  /** What a release takes its chart from: its `chartRef`, or the HelmChart that helm-controller makes for it. */
  chartRef?: Ref;
  /** The ConfigMaps and Secrets of a release's `valuesFrom`, or of a Kustomization's `postBuild.substituteFrom`. */
  valuesFrom: Ref[];
  /** A Kustomization's folder in its source. */
  path?: string;
  /** The version that a release last tried, and the last other version that was deployed. */
  chart?: { name?: string; version?: string; previous?: string };
  /** Helm's tests run after each action, and their failure fails the release. */
  tests: boolean;
  /** It waits for all that it applies: a Kustomization with `wait`, or a release whose upgrades lack `disableWait`. */
  waits: boolean;
  timeoutMs?: number;
  /** It applies to another cluster, of which the snapshot shows nothing. */
  remote: boolean;
}

function valuesFromOf({ metadata: { namespace }, spec }: FluxItem): Ref[] {
  const all = spec?.valuesFrom ?? spec?.postBuild?.substituteFrom ?? [];
  return all.map(({ kind = "", name }) => toRef({ kind, namespace, name }));
}

function chartOf({ spec, status }: FluxItem): Settings["chart"] {
  const history = status?.history ?? [];
  const version = status?.lastAttemptedRevision ?? history[0]?.chartVersion;
  const previous = history.find((each) => each.chartVersion !== version && /^(deployed|superseded)$/.test(each.status ?? ""));
  return { name: history[0]?.chartName ?? spec?.chart?.spec?.chart, version, previous: previous?.chartVersion };
}

export function settingsOf(item: FluxItem): Settings {
  const { spec, metadata } = item;
  const template = spec?.chart?.spec?.sourceRef;
  const namespace = template?.namespace ?? metadata.namespace;
  const source = template?.kind ? toRef({ kind: template.kind, namespace, name: template.name }) : sourceOf(item);
  const common = { source, valuesFrom: valuesFromOf(item), timeoutMs: timeoutMsOf(item), remote: Boolean(spec?.kubeConfig) };
  if (!isRelease(item)) return { ...common, path: spec?.path, tests: false, waits: spec?.wait ?? false };
  return {
    ...common,
    chartRef: template ? toRef({ kind: "HelmChart", namespace, name: chartNameOf(itemRef(item)) }) : source,
    chart: chartOf(item),
    tests: Boolean(spec?.test?.enable && !spec.test.ignoreFailures),
    waits: waitingActionsOf(item).includes("upgrade"),
  };
}

/** An agent that drops the generations of conditions drops `decryption` and `valuesFrom` too, so their absence shows nothing. */
function showsInputs(item: FluxItem): boolean {
  return item.status?.conditions?.some(({ observedGeneration }) => observedGeneration !== undefined) ?? false;
}

/**
 * The keys of the objects whose manifests hold no value of a Secret. A value is handed on: to what a Kustomization
 * applies, and through a ConfigMap that it applies to those that read it. Flux Operator's inputs are not looked into.
 */
export function freeOfSecrets(items: FluxItem[]): Set<string> {
  const free = new Set(items.map((item) => refKey(itemRef(item))));
  const edges = items.flatMap((item) => [...ownersOf(item), ...valuesFromOf(item)].map((from) => ({ from, item })));
  const readers = Map.groupBy(edges, ({ from }) => refKey(from));
  const fed = new Set(
    items.filter(
      (item) =>
        !showsInputs(item) ||
        !(item.kind === "Kustomization" || isRelease(item)) ||
        ownersOf(item).some((owner) => !free.has(refKey(owner))) ||
        item.spec?.decryption ||
        valuesFromOf(item).some(({ kind }) => kind !== "ConfigMap"),
    ),
  );
  for (const item of fed) {
    free.delete(refKey(itemRef(item)));
    for (const ref of [itemRef(item), ...inventoryOf(item).filter(({ kind }) => kind === "ConfigMap")])
      for (const reader of readers.get(refKey(ref)) ?? []) fed.add(reader.item);
  }
  return free;
}
