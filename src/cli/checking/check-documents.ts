// Takes a file of YAML apart, and keeps the place of each part for errors.
import { CORE_SCHEMA, load, mergeTag, YAMLException } from "js-yaml";
import { Problem } from "../../incident/problem.ts";

// The `yaml` package, which reads the policy and writes patches, is about three times as slow on a large build.
const YAML_OPTIONS = { schema: CORE_SCHEMA.withTags(mergeTag), maxAliases: 1000 };

interface Document {
  value: unknown;
  line: number;
  /** How an error names it. */
  place: string;
}

/** In YAML, `---` at the start of a line always begins a document, so each can be parsed, and named, by itself. */
export function* documentsOf(text: string, file: string): Generator<Document> {
  let line = 1;
  let number = 0;
  for (const part of text.split(/^(?=---(?:\s|$))/m)) {
    // Comments before the first document are none themselves.
    if (/^[ \t]*[^\s#%]/m.test(part)) {
      const where = `${file}, document ${++number}`;
      try {
        yield { value: load(part, YAML_OPTIONS), line, place: `${where}, line ${line}` };
      } catch (error) {
        if (!(error instanceof YAMLException)) throw error;
        // The parser's own message quotes the text, which can be a Secret.
        throw new Problem(`${where}, line ${line + (error.mark?.line ?? 0)}: it is not valid YAML (${error.reason})`);
      }
    }
    line += part.split("\n").length - 1;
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
