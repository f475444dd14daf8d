export function anyOf(...patterns: RegExp[]): RegExp {
  return new RegExp(patterns.map(({ source }) => source).join("|"));
}

/** From here on an error is about a Secret, or about text with variables substituted, and may quote any value. */
export const SENSITIVE = anyOf(
  // A list of changes or of blockers names a Secret too, and says nothing of what it holds.
  /\bSecret\/[^\s,\]]{1,507} (?!created|configured|deleted|unchanged|skipped|marked|status: |not ready|termination)/,
  /with kind Secret\b|Kind=Secret[): ]|\b[Ss]ecret (?:\\?"[^"]{0,253}" is invalid|in version|chart values reference)/,
  /ValidationError\(Secret|(?:in|decryption) Secret '|\.(?:data|stringData) accessor error/,
  /post build failed|substitution failed|envsubst error/,
  // A value of the wrong type is most often a variable that was substituted without quotes, in any kind of object.
  /, got &/,
  // What a chart has rendered, what a generator reads and what SOPS has decrypted can all be a Secret's values.
  /YAML parse error on|loading KV pairs/,
  /[Ee]rror unmarshalling input|Could not (?:unmarshal input|decrypt value)|invalid dotenv input/,
  // A whole object, printed as JSON, as YAML or by Go. Whatever its kind, a variable may have put a secret into it.
  /(?:map\[[^\n]{0,40}?|\{\\{0,7}")(?:apiVersion|stringData|data)\\{0,7}"?:|(?<=patch: Invalid value: )|\bstringData:\n|kind and name from: /,
);

/** The words after which an error quotes a name. */
const NAMING = anyOf(
  /\b(?:[Ss]ecrets?|[Cc]onfig[Mm]aps?|namespaces?|webhook|User|resource|group|kind|version|field|for|from|reference)/,
  /\b(?:(?:with|from|under) key|target path|ValidatingAdmissionPolicy|binding|conflicts? with|Get|Post|Put|[Pp]atch|Delete)/,
  /\(strict mode\):/,
);

/** What is quoted or in brackets, and is no value. */
export const NO_VALUE = anyOf(
  new RegExp(String.raw`(?:${NAMING.source}) \\?(?:"[\w./:@?=&%*-]{0,400}\\?"|'(?:[\w./-]|\[no(?:Grp|Ns)\]){0,400}')`),
  /'[^'\s]{1,253}' var name is invalid, must match '\S{1,60}'/,
  // Kyverno's own words for a rule.
  /'validation error: [^'\n]{1,1000}'/,
  // What a YAML parser wanted, and the files that a generator read.
  /expected '[,:-]'(?: or '[\]}]')?|(?:files|file sources): \[[\w./= -]{1,400}\]/,
  // Go's types, an empty name, and a name in a field's path.
  /(?<=of type |expected )(?:map\[string\]|\[\])[\w.[\]]*(?: \{\})?|""(?= is invalid)|\[name="[\w.-]{1,253}"\]/,
);

/** A value whose end is certain, such as a string that Go escaped, or a number. */
export const EXACT_VALUE = anyOf(
  /(?<=(?:Invalid|Unsupported|Duplicate) value: )"(?:[^"\\\n]|\\.){0,10000}"(?=[:\n]|$)/,
  /(?<=Invalid value: |unmarshal number )-?[\d.e+]{1,400}(?= into |: )/,
  /(?<=got )&value\.valueUnstructured\{Value:[\w.+-]{1,400}\}(?=\n {2}\.)/,
  /(?<=accessor error: (?:contains [^:\n]{1,400}: )?)(?!contains )[^\n]{1,2000}(?= is of the type )/,
);

/** What else can start a value. Nothing says where such a one ends, since a value can hold any character. */
export const VALUE_START = anyOf(
  /(?<![A-Za-z])'|\\{0,7}["`{]|map\[|\[\]/,
  /(?<=\bgot |byte of |unmarshal number |(?<!Required|Forbidden) value: |invalid value )(?!into |Input string )/,
  /(?<=Input string |input line: |literal sources |and name from: |stringData:\n)/,
);

/** A bare word that is more likely a value than a part of a sentence. */
export const ODD_WORD = anyOf(
  // It has a digit, and is no path, type of Go's, API version or name of a variable.
  /(?<=\s)(?!(?:u?int|float|base|sha|v)\d|[A-Z]\w{0,99}_|\w{1,20}\.)(?=[^\s/[=]{0,200}\d)\w[^\s/[=]{4,200}[^\s/[=:,](?=[:,]?(?:\s|$))/,
  /(?<=\w=)(?<!Kind=|Resource=)[^\s"'*]\S*/,
);

/** Such an error holds addresses, amounts and the names of rules, which look like odd words and are kept. */
export const REFUSAL = / is forbidden: |admission webhook|AdmissionPolicy|failed calling|dial tcp|Too long/;
