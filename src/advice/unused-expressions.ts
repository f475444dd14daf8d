import { type Check, healthChecksOf, itemRef } from "../flux/items.ts";
import { isRelease } from "../flux/kinds.ts";
import { conditionOf, type FluxItem, groupOf } from "../flux/snapshot.ts";
import { waitingActionsOf } from "../flux/timeouts.ts";
import { refLabel } from "../incident/ref.ts";
import { counted } from "../incident/words.ts";
import { type Cure, patchFor, prose } from "./facts.ts";
import { type Findings, namesOf, subjectOf, unrendered } from "./findings.ts";
import type { Specs } from "./specs.ts";

type Rule = NonNullable<NonNullable<FluxItem["spec"]>["healthCheckExprs"]>[number];

const NEW_GATE = "From then on its dependents wait for that check, so see that it passes today, and within the timeout.";

/** Flux matches by group and kind, whatever the version. A rule with no kind is for its whole group. */
function covers({ apiVersion, kind }: Rule, check: Check): boolean {
  const sameGroup = !apiVersion || !check.apiVersion || groupOf(apiVersion) === groupOf(check.apiVersion);
  return sameGroup && (!kind || kind === check.kind);
}

function kindsOf(rules: Rule[]): string {
  return namesOf(rules.map(({ kind, apiVersion = "" }) => ({ name: kind || groupOf(apiVersion) })));
}

function releaseCure(item: FluxItem): Cure {
  const waiting = { disableWait: false };
  const spec = {
    ...(waitingActionsOf(item).length === 0 && { install: waiting, upgrade: waiting }),
    ...(item.spec?.waitStrategy?.name === "legacy" && { waitStrategy: { name: "poller" } }),
  };
  return {
    summary: `let ${item.metadata.name} wait for its objects, or delete its healthCheckExprs.`,
    detail: `A release evaluates healthCheckExprs only while Helm waits, and only under the waitStrategy poller. ${NEW_GATE}`,
    ...patchFor(subjectOf(item), spec),
  };
}

function kustomizationCure(specs: Specs, item: FluxItem, unused: Rule[]): Cure {
  const applied = specs.appliedBy(item) ?? [];
  const own = applied.filter((check) => unused.some((rule) => covers(rule, check)));
  const unnamed = unused.filter((rule) => !own.some((check) => covers(rule, check)));
  const blanks = unnamed.map(({ apiVersion, kind = "<kind>" }) => ({
    apiVersion,
    kind,
    namespace: "<namespace>",
    name: "<name>",
  }));
  const wait = item.spec?.wait ? false : undefined;
  return {
    summary: `list each ${kindsOf(unused)} in ${item.metadata.name}'s healthChecks, or delete the expression.`,
    detail: prose(
      "Flux evaluates healthCheckExprs only for what wait or healthChecks checks.",
      item.spec?.wait &&
        "wait: true checks only what the Kustomization itself applies, not what a chart makes, and ignores healthChecks.",
      blanks.length > 0 && "Fill in what stands in angle brackets before you merge the patch.",
      NEW_GATE,
    ),
    ...patchFor(subjectOf(item), { wait, healthChecks: [...(specs.checkedBy(item) ?? []), ...own, ...blanks] }),
  };
}

function unusedRules(specs: Specs, item: FluxItem, rules: Rule[]): Rule[] | undefined {
  if (isRelease(item)) return waitingActionsOf(item).length === 0 || item.spec?.waitStrategy?.name === "legacy" ? rules : [];
  // The inventory of a Kustomization that fails may lack what it has yet to apply.
  const applied = conditionOf(item, "Ready")?.status === "False" ? undefined : specs.appliedBy(item);
  const checked = item.spec?.wait ? applied : healthChecksOf(item);
  return checked && rules.filter((rule) => !checked.some((check) => covers(rule, check)));
}

export function* unusedExpressions(specs: Specs): Findings {
  const unknown: FluxItem[] = [];
  for (const item of specs.appliers) {
    const rules = item.spec?.healthCheckExprs;
    const unused = rules?.length ? unusedRules(specs, item, rules) : [];
    if (!unused) unknown.push(item);
    if (!unused?.length) continue;
    const dependents = specs.heldCount(item);
    const who =
      dependents > 0 ? `${counted(dependents, "other Kustomization")} would go ahead` : "no other Kustomization waits for it";
    yield {
      item,
      summary: `${refLabel(itemRef(item))} never evaluates its healthCheckExprs for ${kindsOf(unused)}. It is ready even while that is broken, and ${who}.`,
      dependents,
      about: kindsOf(unused),
      cure: (item) => (isRelease(item) ? releaseCure(item) : kustomizationCure(specs, item, unused)),
    };
  }
  yield* unrendered(unknown);
}
