import { type Check, itemRef, ownersOf } from "../flux/items.ts";
import { isRelease } from "../flux/kinds.ts";
import { groupOf, partOf } from "../flux/snapshot.ts";
import type { CrdItem } from "../flux/snapshot-items.ts";
import { isKustomization, type Ref, refKey, refLabel } from "../incident/ref.ts";
import { type Cure, type Facts, holding, PRUNE_WARNING, patchFor, prose, type Subject } from "./facts.ts";
import { type Findings, subjectOf, unrendered } from "./findings.ts";
import type { Specs } from "./specs.ts";

const CRD = "CustomResourceDefinition";

export function installCrd({ cause, root, reporter, fault }: Facts): Cure | undefined {
  if (cause !== "missing-crd" || !reporter || !fault?.inCheck) return undefined;
  const checks = (reporter.gate?.wait ? undefined : reporter.gate?.checks) ?? [];
  // Where checks name the kind in two groups, one of them may be sound.
  const groups = new Set(checks.filter(({ kind }) => kind === root.name).map(({ apiVersion = "" }) => groupOf(apiVersion)));
  const patch = groups.size === 1 && patchFor(reporter, { healthChecks: checks.filter(({ kind }) => kind !== root.name) });
  return {
    summary: `install the CRD for ${root.name}, or take that kind out of ${reporter.ref.name}'s health checks.`,
    detail: prose(
      `${refLabel(reporter.ref)} checks a ${root.name}, and the cluster has no such kind. Flux does not fail early on that: each run waits out the whole timeout. Install the CRD first, or correct the check's kind and group.`,
      patch && `The patch drops the check, so take it only if dependents can do without the ${root.name}.`,
    ),
    ...patch,
  };
}

/** `lead` says what is wrong, and the rest is the same whether it has bitten or not. */
function crdFirstCure(subject: Subject, kind: string, lead: string): Cure {
  const { ref, gate } = subject;
  // dependsOn names objects of the same kind only, so for a release it goes on the Kustomization that applies it.
  const own = isKustomization(ref);
  const name = `${ref.name}-crds`;
  const others = gate?.dependsOn?.filter((dependency) => dependency.name !== name) ?? [];
  const patch = own && gate !== undefined && patchFor(subject, { dependsOn: [...others, { name }] });
  const dependent = own ? ref.name : `the Kustomization that applies ${ref.name}`;
  return {
    summary: `install the CRD for ${kind} from a Kustomization of its own, and add that to the dependsOn of ${dependent}.`,
    detail: prose(
      lead,
      "Flux applies plain CRDs first, but checks all other objects before it applies any of them. So a release or an operator that stands beside its custom resource never gets to install the CRD.",
      "Put the CRD, or the release that brings it, in a Kustomization of its own with wait: true, and add dependsOn.",
      PRUNE_WARNING,
      "Deleting a CRD deletes every object of its kind.",
      patch && `The patch takes that Kustomization to be named ${name}: create it in the same commit.`,
    ),
    ...patch,
  };
}

export function applyCrdFirst({ cause, root, reporter, fault }: Facts): Cure | undefined {
  if (cause !== "missing-crd" || root.kind !== CRD || !reporter || fault?.inCheck) return undefined;
  const lead = `${refLabel(reporter.ref)} applies a ${root.name}, and the cluster does not serve that kind in that version.`;
  return crdFirstCure(reporter, root.name, lead);
}

/** A CRD is named `plural.group`. Where the snapshot has only that name, the kind is found by the regular plurals. */
function keyOf({ metadata: { name }, spec }: CrdItem): string {
  return spec?.names?.kind ? `${spec.names.kind}${name.slice(name.indexOf("."))}` : name;
}

function keysOf({ kind, apiVersion = "" }: Check): string[] {
  const lower = kind.toLowerCase();
  return [kind, `${lower}s`, `${lower}es`, lower.replace(/y$/, "ies")].map((name) => `${name}.${groupOf(apiVersion)}`);
}

/** The release that brings each CRD. One that a Kustomization applies too is there before its resources. */
function releasesByCrd(specs: Specs): Map<string, Ref | undefined> {
  const applied = specs.kustomizations.flatMap((item) => specs.appliedBy(item) ?? []);
  const plain = new Set(applied.filter(({ kind }) => kind === CRD).map(({ name }) => name));
  const brought = specs.snapshot.crds.filter(({ metadata }) => !plain.has(metadata.name));
  return new Map(brought.map((crd) => [keyOf(crd), ownersOf(crd).find(isRelease)]));
}

export function* crdsWithTheirResources(specs: Specs): Findings {
  const releases = releasesByCrd(specs);
  if (specs.rendering ? ![...releases.values()].some(Boolean) : specs.snapshot.crds.length === 0) {
    yield {
      reason: specs.rendering
        ? "It needs a cluster, where a CRD's labels say which release brought it."
        : "The snapshot has no CRDs. Connect the cluster again with --snapshots, for a role that may list them.",
    };
    return;
  }
  for (const item of specs.kustomizations.filter(({ spec }) => !spec?.kubeConfig)) {
    const applied = specs.appliedBy(item) ?? [];
    const own = new Set(applied.filter(isRelease).map(refKey));
    const [found] = applied.flatMap((resource) =>
      keysOf(resource).flatMap((key) => {
        const release = releases.get(key);
        // A release that brings Flux's own CRDs was installed by other means before Flux could apply it.
        return release && own.has(refKey(release)) && partOf(resource) !== "flux" ? [{ resource, release }] : [];
      }),
    );
    if (!found) continue;
    const { resource, release } = found;
    const dependents = specs.heldCount(item);
    yield {
      item,
      summary: `${refLabel(itemRef(item))} applies ${refLabel(resource)} beside ${refLabel(release)}, which brings its CRD. In a rebuilt cluster it applies neither, and ${holding(dependents)}.`,
      dependents,
      cure: (item) => crdFirstCure(subjectOf(item), resource.kind, "It works only while the CRD is already there."),
    };
  }
  yield* unrendered(specs.kustomizations.filter((item) => !specs.appliedBy(item)));
}
