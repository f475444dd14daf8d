import { parseCel } from "../flux/cel.ts";
import type { Fault } from "../flux/fault.ts";
import { itemRef } from "../flux/items.ts";
import { refLabel } from "../incident/ref.ts";
import { clipped } from "../incident/words.ts";
import { type Expression, expressionsOf, mendedPatch, replaceInCode } from "./expressions.ts";
import { type Cure, type Facts, holding, type Subject } from "./facts.ts";
import { type Findings, subjectOf } from "./findings.ts";
import type { Specs } from "./specs.ts";

const MAX_QUOTED_LENGTH = 500;

/** Habits from other languages, each of which has only one meaning in CEL. */
const SLIPS: [slip: RegExp, right: string][] = [
  [/[“”]/g, '"'],
  [/[‘’]/g, "'"],
  [/!==/g, "!="],
  [/===|(?<![=!<>])=(?![=>~<])/g, "=="],
  [/(?<=\s)and(?=\s)|(?<!&)&(?!&)/g, "&&"],
  [/(?<=\s)or(?=\s)|(?<!\|)\|(?!\|)/g, "||"],
];

/** The expression without its slips, if that makes it parse. */
function mend(text: string): string {
  if (!parseCel(text).error) return text;
  const mended = SLIPS.reduce((result, [slip, right]) => replaceInCode(result, slip, right), text);
  return parseCel(mended).error ? text : mended;
}

function syntaxCure(subject: Subject, field: Expression["field"], cel: Fault["cel"]): Cure {
  const what = cel?.expression ? ` ${clipped(cel.expression.trim(), MAX_QUOTED_LENGTH)} gives "${cel.error}".` : "";
  return {
    summary: `correct the CEL expression in ${subject.ref.name} and commit; Flux will not retry by itself.`,
    detail: `${refLabel(subject.ref)} has a CEL setting that Flux refuses.${what} The API server accepts such a manifest, so Flux is the first to notice: it stalls at once, and never retries until the spec changes.`,
    ...mendedPatch(subject, field, mend),
  };
}

export function fixCelSyntax({ cause, reporter, fault }: Facts): Cure | undefined {
  return cause === "invalid-cel" && reporter ? syntaxCure(reporter, "healthCheckExprs", fault?.cel) : undefined;
}

export function* syntaxErrors(specs: Specs): Findings {
  for (const item of specs.appliers) {
    const ref = itemRef(item);
    for (const { field, text } of expressionsOf(item)) {
      const { error } = parseCel(text);
      if (!error) continue;
      if (specs.rendering?.substitutes && text.includes("${")) {
        yield { object: ref, reason: `An expression of ${refLabel(ref)} has a variable that is not substituted yet.` };
        continue;
      }
      const dependents = specs.heldCount(item);
      yield {
        item,
        summary: `${refLabel(ref)} has a CEL expression in ${field} that does not parse, so it stalls, and ${holding(dependents)}.`,
        dependents,
        about: clipped(text, MAX_QUOTED_LENGTH),
        cure: (item) => syntaxCure(subjectOf(item), field, { expression: text, error: clipped(error, MAX_QUOTED_LENGTH) }),
      };
      break;
    }
  }
}
