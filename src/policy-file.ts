import { CST, type Document, isMap, isNode, isScalar, Lexer, LineCounter, Parser, parseDocument } from "yaml";
import type * as z from "zod";
import { MAX_YAML_DEPTH, TOO_DEEP } from "./flux/yaml-limits.ts";
import { Problem } from "./incident/problem.ts";

export const MAX_POLICY_BYTES = 256 * 1024;

/** Of those that are written, and of the copies that they make when they hold aliases themselves. */
const MAX_ALIASES = 1000;

const TOO_MANY_ALIASES = `its aliases expand to more than ${MAX_ALIASES} copies`;

/** Stops at the first token that is past a limit, before anything recurses or resolves an alias. JSON is YAML too. */
export function checkYamlLimits(text: string, name: string): void {
  const parser = new Parser();
  let aliases = 0;
  for (const lexeme of new Lexer().lex(text)) {
    if (CST.tokenType(lexeme) === "alias" && ++aliases > MAX_ALIASES) throw new Problem(`${name}: ${TOO_MANY_ALIASES}`);
    Array.from(parser.next(lexeme));
    if (parser.stack.filter(CST.isCollection).length > MAX_YAML_DEPTH) throw new Problem(`${name}: ${TOO_DEEP}`);
  }
}

function contentOf(document: Document, name: string): unknown {
  try {
    return document.toJS({ maxAliasCount: MAX_ALIASES }) ?? {};
  } catch (error) {
    const { message } = error as Error;
    throw new Problem(`${name}: ${message.includes("alias count") ? TOO_MANY_ALIASES : message}`);
  }
}

/** Reads a policy file, and holds it against the schema. Each fault is named with its line. */
export function readPolicyFile({ text, name }: { name: string; text: string }, schema: z.ZodType): unknown {
  if (Buffer.byteLength(text) > MAX_POLICY_BYTES) throw new Problem(`${name}: a policy can have at most 256 KiB`);
  checkYamlLimits(text, name);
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
