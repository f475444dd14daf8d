import { closest, distance } from "fastest-levenshtein";
import { refLabel } from "../incident/ref.ts";
import { type Cure, type Facts, patchFor, type Subject } from "./facts.ts";

/** An expression's names are the object's top-level fields. */
const TOP_LEVEL = ["apiVersion", "kind", "metadata", "spec", "status", "data"];

export function fixCelSyntax({ cause, reporter, fault }: Facts): Cure | undefined {
  if (cause !== "invalid-cel" || !reporter) return undefined;
  const what = fault?.cel ? ` ${fault.cel.expression} gives "${fault.cel.error}".` : "";
  return {
    summary: `correct the CEL expression in ${reporter.ref.name} and commit; Flux will not retry by itself.`,
    detail: `${refLabel(reporter.ref)} has a CEL setting that Flux refuses.${what} The API server accepts such a manifest, so Flux is the first to notice: it stalls at once, and never retries until the spec changes.`,
  };
}

function misspelt(reporter: Subject, wrong: string, expression = ""): Cure {
  const right = closest(wrong, TOP_LEVEL);
  const lead = `The expression reads ${wrong}, which is no top-level field of the object, so it fails on every poll until the timeout.`;
  if (distance(wrong, right) > 2) {
    return {
      summary: `correct the name ${wrong} in ${reporter.ref.name}'s healthCheckExprs.`,
      detail: `${lead} Names start at the top of the object, as status.phase does.`,
    };
  }
  const mend = (text: string | undefined): string | undefined =>
    text?.replace(new RegExp(String.raw`(?<![\w.'"])${wrong}\b`, "g"), right);
  const healthCheckExprs = reporter.gate?.expressions?.map((check) => ({
    ...check,
    current: mend(check.current),
    inProgress: mend(check.inProgress),
    failed: mend(check.failed),
  }));
  return {
    summary: `write ${right}, not ${wrong}, in ${reporter.ref.name}'s healthCheckExprs.`,
    detail: `${lead} It is probably a misspelling of ${right}: ${mend(expression)}`,
    ...(healthCheckExprs && patchFor(reporter, { healthCheckExprs })),
  };
}

export function fixCelEvaluation({ cause, root, reporter, fault }: Facts): Cure | undefined {
  if (cause !== "cel-evaluation" || !reporter) return undefined;
  const { error = "", expression } = fault?.cel ?? {};
  const { name } = reporter.ref;
  const absent = /no such attribute\S* (\w+)/.exec(error)?.[1];
  if (absent && !TOP_LEVEL.includes(absent)) return misspelt(reporter, absent, expression);
  if (absent) {
    return {
      summary: `${root.name} has no ${absent} yet, which no has() guard survives; see that its controller runs, or take it out of ${name}'s health checks.`,
      detail: `${refLabel(root)} has no ${absent} at all, so the expression fails on every poll until the timeout. has(${absent}.field) fails in the same way, and no idiom avoids that. The check passes once a controller writes the ${absent}: see that it is installed and running. If nothing ever writes one, check something else.`,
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
