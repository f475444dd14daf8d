import { distance } from "fastest-levenshtein";
import { dependenciesOf, itemRef } from "../flux/items.ts";
import { conditionOf, type FluxItem } from "../flux/snapshot.ts";
import { type Ref, refKey, refLabel, refPath, sameRef } from "../incident/ref.ts";
import { type Cure, holding, patchFor, prose } from "./facts.ts";
import { type Findings, namesOf, subjectOf } from "./findings.ts";
import type { Specs } from "./specs.ts";

const MAX_TYPOS = 2;

/** Why a file may lack an object that the cluster will have. A snapshot lacks none. */
function gapOf({ rendering, kustomizations, snapshot }: Specs): string | undefined {
  if (!rendering) return undefined;
  if (kustomizations.length === 0) return "the input has no Kustomization, so it is only a part of the cluster";
  const unrendered = [
    ...kustomizations.filter((item) => !rendering.applied.has(refKey(itemRef(item)))),
    ...snapshot.flux.filter(({ kind }) => kind === "ResourceSet"),
  ];
  return unrendered.length > 0 ? `nothing was rendered for ${namesOf(unrendered.map(itemRef))}` : undefined;
}

/** The one object that was probably meant: the same name in another namespace, or else a near name in the same one. */
function meantBy(specs: Specs, item: FluxItem, { kind, namespace, name }: Ref): Ref | undefined {
  const own = itemRef(item);
  const firstTwo = (isLike: (other: FluxItem["metadata"]) => boolean): Ref[] =>
    specs.appliers
      .values()
      .filter((other) => other.kind === kind && isLike(other.metadata))
      .map(itemRef)
      .filter((other) => !sameRef(other, own))
      .take(2)
      .toArray();
  const namesakes = firstTwo((other) => other.name === name);
  const [meant, another] =
    namesakes.length > 0
      ? namesakes
      : firstTwo(
          (other) =>
            other.namespace === namespace &&
            Math.abs(other.name.length - name.length) <= MAX_TYPOS &&
            distance(other.name, name) <= MAX_TYPOS,
        );
  if (!meant || another) return undefined;
  // One that is listed already was not meant, and one that waits for this object would close a cycle.
  const isMeant = (other: Ref): boolean => other.name === meant.name && sameRef(other, meant);
  return dependenciesOf(item).some(isMeant) || specs.waits.behind(own).some(isMeant) ? undefined : meant;
}

function dependencyCure(specs: Specs, item: FluxItem, missing: Ref): Cure {
  const meant = meantBy(specs, item, missing);
  const dependsOn = dependenciesOf(item).flatMap((dependency, index) => {
    const entry = item.spec?.dependsOn?.[index];
    if (!sameRef(dependency, missing)) return [entry];
    const namespace = meant?.namespace === missing.namespace ? entry?.namespace : meant?.namespace;
    return meant ? [{ ...entry, name: meant.name, namespace }] : [];
  });
  const where = `${item.metadata.name}'s dependsOn`;
  return {
    summary: meant
      ? `write ${refPath(meant)}, not ${refPath(missing)}, in ${where}.`
      : `correct ${refPath(missing)} in ${where}, or create it.`,
    detail: prose(
      "Flux waits for a missing dependency for ever, and sends no error. An entry with no namespace means the dependent's own.",
      specs.rendering && "If it is applied from outside this input, add the output of that build too.",
      meant
        ? `The patch names ${refLabel(meant)}, the only one like it: see that it is the one that you meant.`
        : `The patch drops the entry, so take it only if ${item.metadata.name} no longer needs what that stood for.`,
    ),
    ...patchFor(subjectOf(item), { dependsOn }),
  };
}

export function* missingDependencies(specs: Specs): Findings {
  const gap = gapOf(specs);
  // The first Kustomization of a build is in its output only as the labels on what it applies.
  const exists = (ref: Ref): boolean => Boolean(specs.find(ref) ?? specs.rendering?.applied.has(refKey(ref)));
  for (const item of specs.appliers) {
    const object = itemRef(item);
    for (const missing of dependenciesOf(item).filter((dependency) => !exists(dependency))) {
      const variable = specs.rendering && refPath(missing).includes("${") ? "its name is not substituted yet" : undefined;
      const stated = conditionOf(item, "Ready")?.message?.includes(`'${refPath(missing)}' not found`);
      const doubt = stated ? undefined : (variable ?? gap);
      if (doubt) {
        yield { object, reason: `${refLabel(object)} depends on ${refPath(missing)}, which is not in the input, but ${doubt}.` };
        continue;
      }
      const dependents = specs.heldCount(item);
      yield {
        item,
        summary: `${refLabel(object)} depends on ${refLabel(missing)}, which does not exist. It applies nothing, and ${holding(dependents)}.`,
        dependents,
        about: refKey(missing),
        cure: (item) => dependencyCure(specs, item, missing),
      };
    }
  }
}
