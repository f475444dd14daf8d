import { closest, distance } from "fastest-levenshtein";
import { parseCel } from "../flux/cel.ts";
import { itemRef } from "../flux/items.ts";
import { refLabel } from "../incident/ref.ts";
import { clipped } from "../incident/words.ts";
import { type Expression, expressionsOf, mendedPatch, replaceInCode } from "./expressions.ts";
import { type Cure, type Facts, holding, type Subject } from "./facts.ts";
import { type Findings, subjectOf } from "./findings.ts";
import type { Specs } from "./specs.ts";

/** A health check's names are the object's top-level fields. A `readyExpr` has the dependency and the dependent. */
const NAMES = { healthCheckExprs: ["apiVersion", "kind", "metadata", "spec", "status", "data"], dependsOn: ["dep", "self"] };

/** Near misses that are right: a top-level field of Cilium's policies. */
const OTHER_NAMES = ["specs"];

const letters = (name: string): string => [...name].sort().join("");

/** The name that was meant: one that differs in case, in the order of its letters, or in one letter (two, if it is long). */
function meantBy(wrong: string, field: Expression["field"]): string | undefined {
  if (NAMES[field].includes(wrong) || OTHER_NAMES.includes(wrong)) return undefined;
  const right = closest(wrong.toLowerCase(), NAMES[field]);
  const [a, b] = [wrong.toLowerCase(), right.toLowerCase()];
  return distance(a, b) <= (right.length > 6 ? 2 : 1) || letters(a) === letters(b) ? right : undefined;
}

function nameCure(subject: Subject, wrong: string, { field, text }: Expression): Cure {
  const right = meantBy(wrong, field);
  const where = `${subject.ref.name}'s ${field}`;
  const lead =
    field === "dependsOn"
      ? `The readyExpr reads ${wrong}, and Flux gives it only dep and self.`
      : `The expression reads ${wrong}, which is no top-level field of the object, so it fails on every poll until the timeout.`;
  if (!right) {
    return {
      summary: `correct the name ${wrong} in ${where}.`,
      detail: `${lead} Names start at the top of the object, as status.phase does.`,
    };
  }
  const mend = (text: string): string => replaceInCode(text, new RegExp(String.raw`(?<![\w.])${wrong}\b`, "g"), right);
  return {
    summary: `write ${right}, not ${wrong}, in ${where}.`,
    detail: `${lead} It is probably a misspelling of ${right}: ${clipped(mend(text).trim(), 1000)}`,
    ...mendedPatch(subject, field, mend),
  };
}

export function fixCelEvaluation({ cause, root, reporter, fault }: Facts): Cure | undefined {
  if (cause !== "cel-evaluation" || !reporter) return undefined;
  const { error = "", expression = "" } = fault?.cel ?? {};
  const { name } = reporter.ref;
  const absent = /no such attribute\S* (\w+)/.exec(error)?.[1];
  if (absent && !NAMES.healthCheckExprs.includes(absent))
    return nameCure(reporter, absent, { field: "healthCheckExprs", text: expression });
  if (absent) {
    return {
      summary: `${root.name} has no ${absent} yet, which no has() guard survives; see that its controller runs, or take it out of ${name}'s health checks.`,
      detail: `${refLabel(root)} has no ${absent} at all, so the expression fails on every poll until the timeout. has(${absent}.field) fails in the same way, and no idiom avoids that. The check passes once a controller writes the ${absent}: see that it is installed and running. If nothing ever writes one, check something else; dependents then no longer wait for it.`,
    };
  }
  const key = /no such key: (\w+)/.exec(error)?.[1];
  return {
    summary: key
      ? `check the spelling of ${key} in ${name}'s healthCheckExprs, or guard it with has().`
      : `correct ${name}'s healthCheckExprs.`,
    detail: `The expression parses, but fails on ${refLabel(root)} at every poll until the timeout${error && `: ${error}`}. Compare it with the object's YAML.`,
  };
}

export function* misspeltNames(specs: Specs): Findings {
  for (const item of specs.appliers) {
    const [found] = expressionsOf(item).flatMap((expression) =>
      parseCel(expression.text)
        .names.filter((name) => meantBy(name, expression.field))
        .map((wrong) => ({ wrong, expression })),
    );
    if (!found) continue;
    const { wrong, expression } = found;
    const dependents = specs.heldCount(item);
    yield {
      item,
      summary: `${refLabel(itemRef(item))} reads ${wrong} in ${expression.field}, which does not exist, so the check cannot pass, and ${holding(dependents)}.`,
      dependents,
      about: wrong,
      cure: (item) => nameCure(subjectOf(item), wrong, expression),
    };
  }
}
