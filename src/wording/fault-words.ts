import type { Template, Templates } from "../flux/faults/kind.ts";
import { faultKindOf } from "../flux/faults/table.ts";
import { isSource } from "../flux/kinds.ts";
import type { Cause } from "../incident/cause.ts";
import { refLabel, sameRef } from "../incident/ref.ts";
import { capitalized } from "../incident/words.ts";
import { type Case, nameOf, sayIn, victimsOf, type Words } from "./case.ts";
import { type Command, describe, inNamespace, listUnready, nameIn, typeOf } from "./commands.ts";
import { fetchFails, inspectReporter } from "./phrases.ts";
import { OBJECTS, TEXTS } from "./placeholders.ts";
import { FAILED, NOT_READY } from "./workloads.ts";

const PLACEHOLDER = /\{([A-Za-z]+)(?:\.(name|namespace|resource))?\}/g;

/** The causes whose words follow from what the engine has seen, and not from an error. */
const OBSERVED: Partial<Record<Cause, Words>> = {
  "workload-not-ready": NOT_READY,
  "workload-failed": FAILED,
  "dependency-not-ready": {
    brief: ({ name, evidence }) => `${name} is ${evidence.suspended ? "suspended" : "not ready"}`,
    full: ({ root, label, confidence, evidence, affectedCount, say }) => {
      if (isSource(root)) return say`${label} [waits|waited] for what it refers to`;
      if (evidence.suspended) return say`${label} [is|was] not ready, and others [depend|depended] on it`;
      if (confidence === "likely")
        return say`Others [depend|depended] on ${label}, and Holdup [has|had] not heard that it [is|was] ready`;
      if (sameRef(root, evidence.reporter)) return say`${label} applied changes and [has|had] not finished`;
      const waits = affectedCount > 1 ? say`[has |]waited longest` : say`[waits|waited] for a dependency`;
      return say`${label} ${waits}. Flux's events [do|did] not say for what`;
    },
    next: ({ root }) => (isSource(root) ? describe(root) : listUnready(root)),
  },
  "cluster-silent": {
    brief: () => "Flux has gone silent",
    full: ({ root, say }) => say`Cluster ${root.name} [has |]sent nothing that Holdup [accepts|accepted]`,
    hint: () => "Its Flux may be down, or its key or address wrong. Until it speaks, no news is not good news.",
    next: () => ["holdup", "doctor"],
  },
};

function textOf(it: Case, name: string, field: string | undefined, inHeadline: boolean): string | undefined {
  const object = OBJECTS[name]?.(it);
  if (!object) return TEXTS[name]?.(it, inHeadline) || undefined;
  if (field === "resource") return `${typeOf(object)}s`;
  if (field) return object[field as "name" | "namespace"];
  return inHeadline ? nameOf(object) : refLabel(object);
}

function chosen(template: Template | undefined, it: Case): string | undefined {
  const fits = (text: string): boolean =>
    [...text.matchAll(PLACEHOLDER)].every(([, name = "", field]) => textOf(it, name, field, true));
  return [template ?? []].flat().find(fits);
}

function withValues(text: string, it: Case, inHeadline: boolean): string {
  return text.replace(PLACEHOLDER, (_, name, field) => textOf(it, name, field, inHeadline) ?? "");
}

function filled(template: Template | undefined, it: Case, inHeadline: boolean): string | undefined {
  const text = chosen(template, it);
  const say = inHeadline ? sayIn("present") : it.say;
  return text && withValues(say(Object.assign([text], { raw: [text] })), it, inHeadline);
}

/** The template is split before it is filled, so that a value stays one word. An object brings its namespace. */
function commandOf(template: Template | undefined, it: Case): Command {
  const [program, ...words] = chosen(template, it)?.split(" ") ?? [];
  if (!program) return inspectReporter(it);
  const objects = words.map((word) => OBJECTS[/^\{(\w+)\}$/.exec(word)?.[1] ?? ""]?.(it));
  const rest = words.flatMap((word, index) => {
    const object = objects[index];
    if (!object) return withValues(word, it, true);
    return [program === "flux" ? object.kind.toLowerCase() : typeOf(object), nameIn(object)];
  });
  return [program as Command[0], ...inNamespace(objects.find(Boolean) || {}), ...rest];
}

function sentenceOf({ full, because, brief }: Templates, it: Case): string | undefined {
  if (full || !because) return filled(full ?? brief, it, false);
  const clause = filled(because, it, false);
  if (it.cause.startsWith("source-")) return fetchFails(it, clause && `, since ${clause}`);
  return clause && it.say`${capitalized(clause)}, so ${victimsOf(it)} [cannot|could not] apply`;
}

function wordsFrom(kind: Templates, otherwise: Words): Words {
  return {
    brief: (it) => filled(kind.brief, it, true) ?? otherwise.brief(it),
    full: (it) => sentenceOf(kind, it) ?? otherwise.full(it),
    hint: kind.hint ? (it) => filled(kind.hint, it, true) : otherwise.hint,
    next: kind.next ? (it) => commandOf(kind.next, it) : otherwise.next,
    ended: kind.ended ? (it) => filled(kind.ended, it, true) ?? it.name : otherwise.ended,
    mended: kind.mended ? (it) => filled(kind.mended, it, true) ?? `${it.name} recovered` : otherwise.mended,
  };
}

/** For an error that fits no row. */
const PLAIN: Words = {
  brief: ({ name }) => `${name} fails`,
  full: ({ label, say }) => say`${label} [reports|reported] an error`,
  next: inspectReporter,
};

/** The words of the cause, as far as its nuance leaves them true. */
export function wordsOfFault({ cause, nuance }: Pick<Case, "cause" | "nuance">): Words {
  const general = OBSERVED[cause] ?? wordsFrom(faultKindOf(cause) ?? {}, PLAIN);
  return nuance ? wordsFrom(faultKindOf(cause, nuance) ?? {}, general) : general;
}
