// Takes files of YAML apart, and keeps the place of each part for errors.
import { CORE_SCHEMA, load, mergeTag, YAMLException } from "js-yaml";
import { MAX_YAML_DEPTH, TOO_DEEP } from "../../flux/yaml-limits.ts";
import { Problem } from "../../incident/problem.ts";
import { withoutBoms } from "../text.ts";

// The `yaml` package, which reads the policy and writes patches, is about three times as slow on a large build.
const YAML_OPTIONS = { schema: CORE_SCHEMA.withTags(mergeTag), maxDepth: MAX_YAML_DEPTH };
const MAX_ALIASED_MIB = 10;

export interface Source {
  /** As an error names it. */
  file: string;
  text: string;
}

export interface Document {
  value: unknown;
  file: string;
  line: number;
  /** How an error names it. */
  place: string;
}

function parsed(text: string, where: string, line: number): unknown {
  try {
    return load(text, YAML_OPTIONS);
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    // The parser's own message quotes the text, which can be a Secret.
    const fault = error.reason.includes("maxDepth") ? TOO_DEEP : `it is not valid YAML (${error.reason})`;
    throw new Problem(`${where}, line ${line + (error.mark?.line ?? 0)}: ${fault}`);
  }
}

/**
 * The least length of a value with its aliases written out. The parser shares what an alias names, so a few lines can
 * stand for gigabytes, or hold themselves. The count stops as soon as it passes `most`.
 */
function writtenLength(value: unknown, most: number, place: string, depth = 0): number {
  if (!(value instanceof Object)) return typeof value === "string" ? value.length + 1 : 1;
  if (depth >= MAX_YAML_DEPTH) throw new Problem(`${place}: with its aliases written out, ${TOO_DEEP}`);
  let length = 1;
  for (const each of Array.isArray(value) ? value : Object.entries(value).flat()) {
    length += writtenLength(each, most - length, place, depth + 1);
    if (length > most) break;
  }
  return length;
}

/** In YAML, `---` at the start of a line always begins a document, so each can be parsed, and named, by itself. */
export function* documentsOf(sources: Source[]): Generator<Document> {
  let room = MAX_ALIASED_MIB * 2 ** 20;
  for (const { file, text } of sources) {
    let line = 1;
    let number = 0;
    for (const part of withoutBoms(text).split(/^(?=---(?:\s|$))/m)) {
      // Comments before the first document are none themselves.
      if (/^[ \t]*[^\s#%]/m.test(part)) {
        const where = `${file}, document ${++number}`;
        const place = `${where}, line ${line}`;
        const value = parsed(part, where, line);
        if (part.includes("*")) room -= Math.max(0, writtenLength(value, part.length + room, place) - part.length);
        if (room < 0) throw new Problem(`${place}: aliases can add at most ${MAX_ALIASED_MIB} MiB, and these add more`);
        if (value !== null && value !== undefined) yield { value, file, line, place };
      }
      line += part.split("\n").length - 1;
    }
  }
}

/** The objects of a document: itself, or the items of a List. */
export function* objectsOf(documents: Document[]): Generator<Document> {
  for (const document of documents) {
    const { items, kind = "List" } = Object(document.value);
    if (!Array.isArray(items) || !String(kind).endsWith("List")) yield document;
    else yield* items.map((value, index) => ({ ...document, value, place: `${document.place}, item ${index + 1}` }));
  }
}
