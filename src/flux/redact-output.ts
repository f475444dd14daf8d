import { MASK, redact } from "../incident/redact.ts";

const NAME =
  "[\\w.-]{0,40}(?:password|passwd|passphrase|[_.-]pass|[_.-]pwd?|secret|token|[_.-]key|apikey|credentials?|salt|cookie)";

/** What a program prints beyond what Flux does: its settings, its users' addresses, and values with no name beside them. */
const RULES: [pattern: RegExp, replacement: string][] = [
  // A user and a host with no dot, a package's version and an image's digest are no addresses.
  [/(?<![\w.%+-])[\p{L}\d_.%+-]{1,64}(?:@|%40)(?:[\p{L}\d-]{1,63}\.){1,8}\p{L}{2,24}(?![\p{L}\d])/gu, MASK],
  [new RegExp(`((?<![\\w.-])${NAME}["']?(?:=| ?=> ?))(?:"[^"]{0,500}"|'[^']{0,500}'|[^\\s,;&)"']+)`, "gi"), `$1${MASK}`],
  // After a colon there can also stand the next clause of an error, which is more than one word.
  [new RegExp(`((?<![\\w.-])(?=\\w{1,40}[_.-])${NAME}["']?: )(?:"[^"]{0,500}"|'[^']{0,500}'|\\S+$)`, "gi"), `$1${MASK}`],
  [/\b((?:Set-)?Cookie: |IDENTIFIED BY |requirepass |masterauth |PASSWORD (?='))\S.*/gi, `$1${MASK}`],
  [/(?<!sha\d{1,3}:)\b[0-9a-f]{32,}\b/gi, MASK],
];

/** A name of a class or a path changes between letters and digits, or small letters and capitals, far less often than a key. */
function isRandom(word: string): boolean {
  const runs = word.match(/[A-Z]?[a-z]+|[A-Z]+|\d+/g) ?? [];
  return /[a-z]/.test(word) && /[A-Z]/.test(word) && runs.length > word.length / 3;
}

/** Removes credentials, e-mail addresses and whatever looks like a key from one line that an application wrote. */
export function redactOutput(line: string): string {
  const clean = RULES.reduce((rest, [pattern, replacement]) => rest.replace(pattern, replacement), redact(line));
  return clean.replace(/[A-Za-z\d+]{12,}={0,2}/g, (word) => (isRandom(word) ? MASK : word));
}
