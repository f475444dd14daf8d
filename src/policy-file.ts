import { CST, type Document, isMap, isNode, isScalar, Lexer, LineCounter, Parser, parseDocument } from "yaml";
import type * as z from "zod";
import { MAX_YAML_DEPTH, TOO_DEEP } from "./flux/yaml-limits.ts";
import { Problem } from "./incident/problem.ts";

export const MAX_POLICY_BYTES = 256 * 1024;

/** The parser's own measure: the uses of one anchor, times what the aliases inside it expand to. */
const MAX_ALIASES = 1000;

/** Stops at the first token that is too deep, before anything recurses. JSON is YAML too. */
export function checkNesting(text: string, name: string): void {
  const parser = new Parser();
  for (const lexeme of new Lexer().lex(text)) {
    Array.from(parser.next(lexeme));
    if (parser.stack.filter(CST.isCollection).length > MAX_YAML_DEPTH) throw new Problem(`${name}: ${TOO_DEEP}`);
  }
}

function contentOf(document: Document, name: string): unknown {
  try {
    return document.toJS({ maxAliasCount: MAX_ALIASES }) ?? {};
  } catch (error) {
    const { message } = error as Error;
    throw new Problem(
      `${name}: ${message.includes("alias count") ? `its aliases expand to more than ${MAX_ALIASES} copies` : message}`,
    );
  }
}

/** Reads a policy file, and holds it against the schema. Each fault is named with its line. */
export function readPolicyFile({ text, name }: { name: string; text: string }, schema: z.ZodType): unknown {
  if (Buffer.byteLength(text) > MAX_POLICY_BYTES) throw new Problem(`${name}: a policy can have at most 256 KiB`);
  checkNesting(text, name);
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, prettyErrors: false, merge: true });
  const at = (offset = 0): string => `${name}, line ${lineCounter.linePos(offset).line}`;
  const [broken] = document.errors;
  if (broken) throw new Problem(`${at(broken.pos[0])}: ${broken.message}`);
  const value = contentOf(document, name);
  const faults = (schema.safeParse(value).error?.issues ?? []).slice(0, 10).map((issue) => {
    const node = document.getIn(issue.path, true) ?? document.getIn(issue.path.slice(0, -1), true);
    const unknown =
      issue.code === "unrecognized_keys" && isMap(node)
        ? node.items.find(({ key }) => isScalar(key) && key.value === issue.keys[0])?.key
        : undefined;
    const place = [unknown, node].find(isNode)?.range?.[0];
    return `${at(place)}: ${[issue.path.join("."), issue.message].filter(Boolean).join(": ")}`;
  });
  if (faults.length > 0) throw new Problem(faults.join("\n"));
  return value;
}
