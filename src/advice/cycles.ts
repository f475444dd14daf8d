import { dependenciesOf, itemRef } from "../flux/items.ts";
import type { FluxItem } from "../flux/snapshot.ts";
import { isKustomization, type Ref, refKey, refLabel, sameRef } from "../incident/ref.ts";
import { counted } from "../incident/words.ts";
import { type Cure, patchFor } from "./facts.ts";
import { type Findings, subjectOf, unrendered } from "./findings.ts";
import type { Specs } from "./specs.ts";

const MAX_NAMED = 10;

/** One object of a cycle, and the one that it waits for. */
interface Link {
  item: FluxItem;
  next: Ref;
  by: "dependsOn" | "check";
}

function dependsOnCure(item: FluxItem, next: Ref): Cure {
  const dependencies = dependenciesOf(item);
  return {
    summary: `take ${next.name} out of ${item.metadata.name}'s dependsOn, or break the cycle at another link.`,
    detail: `Flux waits for ever, and sends no error. Holdup cannot tell which link is the wrong one. The patch lets ${item.metadata.name} go first, so take it only if that does not need ${next.name}.`,
    ...patchFor(subjectOf(item), { dependsOn: item.spec?.dependsOn?.filter((_, index) => !sameRef(dependencies[index], next)) }),
  };
}

/** This keeps every order that `dependsOn` asks for. */
function checkCure(specs: Specs, item: FluxItem): Cure {
  const { name, namespace } = item.metadata;
  const behind = new Set(specs.waits.behind(itemRef(item)).map(refKey));
  const healthChecks = specs.checkedBy(item)?.filter((check) => !behind.has(refKey({ namespace, ...check })));
  return {
    summary: `let ${name} check only what does not depend on it.`,
    detail: `${name} is not ready until all that it checks is, and what depends on it does not start until it is ready. Each run waits out the timeout. The patch checks all that it did, but for those. What depends on ${name} then no longer waits for them.`,
    ...patchFor(subjectOf(item), { wait: false, healthChecks }),
  };
}

function linksOf(specs: Specs, cycle: Ref[]): Link[] {
  return cycle.flatMap((ref, index): Link[] => {
    const item = specs.find(ref);
    const next = cycle[(index + 1) % cycle.length] ?? ref;
    const depends = item && dependenciesOf(item).some((dependency) => !dependency.readyExpr && sameRef(dependency, next));
    return item ? [{ item, next, by: depends ? "dependsOn" : "check" }] : [];
  });
}

export function* dependencyCycles(specs: Specs): Findings {
  for (const cycle of specs.waits.cycles()) {
    const links = linksOf(specs, cycle);
    // The link to cut is a parent's check where there is one, and otherwise the first by name.
    const [cut] = links.toSorted(
      (a, b) =>
        Number(b.by === "check") - Number(a.by === "check") || a.item.metadata.name.localeCompare(b.item.metadata.name, "en"),
    );
    if (!cut) continue;
    const from = links.indexOf(cut);
    const steps = [...links.slice(from), ...links.slice(0, from)]
      .slice(0, MAX_NAMED)
      .map(({ by, next }) => `${by === "check" ? "waits for" : "depends on"} ${next.name}`);
    const rest = links.length > MAX_NAMED ? `, and so on round a cycle of ${links.length}` : "";
    const object = itemRef(cut.item);
    const dependents = specs.heldCount(cut.item);
    yield {
      item: cut.item,
      summary: `${refLabel(object)} ${steps.join(", which ")}${rest}. That never ends, and holds up ${counted(dependents + Number(isKustomization(object)), "Kustomization")}.`,
      dependents,
      about: refKey(cut.next),
      cure: (item) => (cut.by === "check" ? checkCure(specs, item) : dependsOnCure(item, cut.next)),
    };
  }
  yield* unrendered(specs.kustomizations.filter((item) => !specs.checkedBy(item) && specs.hasDependents(item)));
}
