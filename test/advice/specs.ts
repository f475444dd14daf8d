// Builds manifests, finds their hazards, and applies the patches.
import { expect } from "vitest";
import { parse } from "yaml";
import { findHazards } from "../../src/advice/check.ts";
import { documentsOf } from "../../src/cli/checking/check-documents.ts";
import { readManifests } from "../../src/cli/checking/check-input.ts";
import { projectSnapshot, snapshotBody } from "../../src/flux/snapshot.ts";

export const NOW = "2026-01-05T14:00:00Z";

export function object(apiVersion, kind, name, spec?, more = {}) {
  return { apiVersion, kind, metadata: { name, namespace: "flux-system" }, spec, ...more };
}

export const ks = (name, spec = {}, more = {}) =>
  object("kustomize.toolkit.fluxcd.io/v1", "Kustomization", name, { interval: "10m", ...spec }, more);
export const release = (name, spec = {}) => object("helm.toolkit.fluxcd.io/v2", "HelmRelease", name, spec);
export const workload = (name, kind = "Deployment") => object(kind === "Job" ? "batch/v1" : "apps/v1", kind, name);
export const needs = (...names) => ({ dependsOn: names.map((name) => ({ name })) });

export const withMetadata = (item, metadata) => ({ ...item, metadata: { ...item.metadata, ...metadata } });

export function ownerLabels(name, group = "kustomize") {
  return { [`${group}.toolkit.fluxcd.io/name`]: name, [`${group}.toolkit.fluxcd.io/namespace`]: "flux-system" };
}

/** The objects as `flux build` labels those of one Kustomization. */
export const appliedBy = (name, ...items) => items.map((item) => withMetadata(item, { labels: ownerLabels(name) }));

/** A Kustomization's status in a cluster, where it has applied these objects. */
export function inventory(...items) {
  const entries = items.map(({ apiVersion, kind, metadata }) => {
    const [v, group = ""] = apiVersion.split("/").reverse();
    return { id: `${metadata.namespace ?? ""}_${metadata.name}_${group}_${kind}`, v };
  });
  return { status: { inventory: { entries } } };
}

export const read = (text) => readManifests([...documentsOf([{ file: "in.yaml", text }])], "in.yaml");

export function inFile(...items) {
  const text = items.flat().map((item) => JSON.stringify(item));
  const { snapshot, rendering } = read(text.join("\n---\n"));
  return findHazards(snapshot, rendering);
}

/** The objects are projected twice, as by the CronJob and then by the service. */
export function inCluster(...items) {
  const sent = JSON.stringify(snapshotBody(projectSnapshot({ observedAt: NOW, items: items.flat() })));
  return findHazards(projectSnapshot(JSON.parse(sent)));
}

export const found = ({ hazards }) => hazards.map(({ id, object }) => `${id} ${object.name}`);
export const doubts = ({ notJudged }, id) => notJudged.flatMap((doubt) => (doubt.id === id ? [doubt.reason] : []));

/** Kubernetes's strategic merge, as far as these patches use it: containers merge by name, and other lists are replaced. */
function merged(base, patch, field?) {
  if (field === "containers") return base.map((each) => merged(each, patch.find(({ name }) => name === each.name) ?? {}));
  if (!(patch instanceof Object) || Array.isArray(patch)) return patch;
  return { ...base, ...Object.fromEntries(Object.entries(patch).map(([key, value]) => [key, merged(base?.[key], value, key)])) };
}

function targetOf(patch, items) {
  const target = items.find(
    ({ apiVersion, kind, metadata }) =>
      apiVersion === patch.apiVersion &&
      kind === patch.kind &&
      metadata.name === patch.metadata.name &&
      metadata.namespace === patch.metadata.namespace,
  );
  expect(target).toBeDefined();
  return target;
}

/** Applies a patch to the object among `items` that it names. */
export function applied(patchText, items) {
  const patch = parse(patchText);
  return merged(targetOf(patch, items), patch);
}

/** Expects this one hazard, and that its own patch ends it. Gives the hazard, and the patched object's spec. */
export function expectCured(check, name, ...nested) {
  const items = nested.flat();
  const report = check(items);
  expect(found(report)).toEqual([name]);
  const [hazard] = report.hazards;
  const [before, mended] = [targetOf(parse(hazard.patch), items), applied(hazard.patch, items)];
  expect(found(check(items.map((item) => (item === before ? mended : item))))).toEqual([]);
  return { ...hazard, spec: mended.spec };
}
