// A variable or a chart's value can carry a secret into any field of any object, and an error about that field quotes it.
import { MASK } from "../incident/redact.ts";
import { anyOf } from "./secret-patterns.ts";

const MAX_ECHOED = 20;
const SHORTEST_ECHO = 4;

/** From here on the API server, an admission policy or a chart speaks of what a manifest holds. */
const QUOTING = anyOf(
  /(?<=") is invalid[:,] |: (?:Invalid|Unsupported|Duplicate) value: /,
  /denied (?:the )?request|typed (?:patch|live) object|cannot be handled as a|error validating data/,
  /execution error at \(|executing "|values don't meet the specifications/,
);

const STRING = String.raw`"(?:[^"\\\n]|\\.){0,10000}"`;
const NAME = String.raw`\\?["'<][\w./:@\[\]-]{0,253}\\?["'>]`;
/** After such a word, a `key` or a `secret` is no name. */
const CREDENTIAL = "(?:API|api|[Ll]icen[cs]e|access|secret|private|client|encryption|signing)";
const NAMING =
  "[Ss]ecret|[Cc]onfig[Mm]ap|namespace|[Ss]ervice|[Ii]ngress|container|volume|webhook|[Pp]olicy|binding|rule|directive|class|" +
  "label|annotation|key|field|property|properties|kind|version|group|resource|User|patch|template|loading|conflicts? with";

/** What is quoted, and is known to be no value of a manifest's, or a harmless one. */
const HARMLESS = anyOf(
  // The name of an object, a field or a key.
  new RegExp(
    String.raw`\b(?<!${CREDENTIAL} )(?:${NAMING})s?:? [{[]?${NAME}(?:, ${NAME}){0,50}|\[name="[\w.-]{1,253}"\]|\bat (?:'/[^'\s]{0,600}'|<[^>\n]{1,600}>)`,
  ),
  new RegExp(
    `${NAME}(?= (?:is (?:invalid|forbidden): |not found|already exists|(?:value )?is (?:required|missing|not set)|must (?:be set|not be empty)))`,
  ),
  new RegExp(
    String.raw`\]\.name: (?:Not found|Duplicate value): ${NAME}|\b(?:[Pp]lease|must|[Ee]ither) (?:set|specify|provide|define) ${NAME}(?: (?:or|and) ${NAME})?`,
  ),
  /\b(?:Get|Post|Put|Patch|Delete) "https:\/\/[^"\s]{1,600}"/,
  /executing "[^"\n]{1,600}"(?= at <)/,
  // A field in a diff.
  /(?<=\n[ +-] {0,40})"\w{1,63}"(?=: )/,
  // The rule that was broken.
  new RegExp(
    String.raw`(?:supported values|allowed \w{1,20}(?: are)?|one of(?: the following)?|(?:must|should) (?:be|equal)):? \[?${NAME}(?:,? ${NAME}){0,100}`,
  ),
  /failed (?:rule|expression): [^\n]{1,1000}|(?:validation is|should match|match pattern) '[^\n]{1,600}?'(?=[)\n,\]]|$)/,
  // A type, a protocol, an API version, or at most one character.
  /"(?:string|integer|number|boolean|object|array|map|null|TCP|UDP|v\d(?:(?:alpha|beta)\d)?|[^"\\\n]?)"|<nil>/,
  // A variable that is still there shows that nothing was substituted.
  /"[\w./:-]{0,200}\$\{\w{1,100}\}[\w./:${}-]{0,200}"/,
  // What SOPS has not decrypted.
  /"ENC\[AES256_GCM,[\w:,+/=]{1,4000}\]"/,
  // An amount.
  /(?:[Pp]ort|[Rr]eplicas|resources\.[\w.[\]]{1,60}): Invalid value: "?-?\d[\d.]{0,5}[a-zA-Z]{0,2}"?(?=: )/,
);

/** A string that was cut off has no closing quote. */
const VALUE = anyOf(
  new RegExp(String.raw`${STRING}|\\"[^\n]{0,2000}?\\"(?![\w"])|"[^\n]*`),
  // A number or a structure, as Go prints it, has no colon and space outside its strings.
  new RegExp(
    String.raw`(?<=(?:Invalid|Unsupported|Duplicate) value: |Not found: )(?!["*]|true|false|null)(?:-?[\d.]+(?![\w.])|(?:${STRING}|[^:\n]|:(?! ))+)`,
  ),
  // The excerpt of the JSON that a decoder stumbled on, and the number that did not fit.
  /\.\.\.\|[^\n]*\|\.\.\.|(?<=unmarshal number )[\d.e+-]+/,
  // A chart's schema, and a template's loop.
  /(?<=[Mm](?:ax|in)imum: got )[^\s*]+(?=, want)|(?<=can't iterate over )[^*\n][^\n]*/,
  /(?<=- at '[^'\s]{0,300}': )'[^\n]{0,2000}?'(?= does not match| is not valid)/,
);

/** Kubernetes puts its own literals between single quotes. A policy or a chart quotes a value in any way, or not at all. */
const LOOSE_VALUE = anyOf(
  /(?<![\w'])'[^\s']{2,2000}'(?!\w)|<[^\s<>]{2,2000}>/,
  /(?<=\b(?:[Hh]ost|hostname|domain|value|URL|url|address|got):? )(?=[^\s"']{0,200}[\d._@]\w)[^\s"'*]{0,2000}[^\s"'*.,:;)]/,
);

const piecesOf = (value: RegExp): RegExp => new RegExp(`(?<harmless>${HARMLESS.source})|${value.source}`, "g");
const PIECES = { strict: piecesOf(VALUE), loose: piecesOf(anyOf(VALUE, LOOSE_VALUE)) };

/** The strings in a structure, less its keys. */
function stringsIn(structure: string): string[] {
  return structure.split('"').filter((_, index, parts) => index % 2 === 1 && !parts[index + 1]?.startsWith(":"));
}

/** Drops the values that an error quotes from a manifest, and keeps the field and the rule that it broke. */
export function withoutManifestValues(text: string): string {
  const from = text.search(QUOTING);
  if (from < 0) return text;
  const [head, rest] = [text.slice(0, from), text.slice(from)];
  // What names the object or its chart is told anyway. A label has the chart as `name-version`.
  const names = new Set(head.slice(0, 2000).match(/[\w.+-]+/g)).add(
    /with chart (\S{1,300}):/.exec(head)?.[1]?.replace("@", "-") ?? "",
  );
  const echoed = new Set<string>();
  const loose = /denied (?:the )?request|execution error at \(/.test(rest);
  const clean = rest.replace(loose ? PIECES.loose : PIECES.strict, (piece, harmless) => {
    const value = piece.replace(/^\\?["'<]|\\?["'>]$/g, "");
    if (harmless || names.has(value)) return piece;
    for (const part of value.includes('"') ? stringsIn(value) : [value])
      if (part.length >= SHORTEST_ECHO && echoed.size < MAX_ECHOED && !names.has(part)) echoed.add(part);
    return MASK;
  });
  // The rule often repeats the value, without its quotes.
  return head + [...echoed].reduce((remaining, value) => remaining.replaceAll(value, MASK), clean);
}
