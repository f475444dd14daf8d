import { MASK, redact } from "../incident/redact.ts";

const NAME =
  "[\\w.-]{0,40}(?:password|passwd|passphrase|[_.-]pass|[_.-]pwd?|secret|token|[_.-]key|apikey|credentials?|salt|cookie)";

/** What a program prints beyond what Flux does: its settings, its users' addresses, and values with no name beside them. */
const RULES: [pattern: RegExp, replacement: string][] = [
  // A user and a host with no dot, a package's version and an image's digest are no addresses.
  [/(?<![\w.%+-])[\p{L}\d_.%+-]{1,64}(?:@|%40)(?:[\p{L}\d-]{1,63}\.){1,8}\p{L}{2,24}(?![\p{L}\d])/gu, MASK],
  [new RegExp(`((?<![\\w.-])${NAME}["']?(?: ?=> ?|=))(?:"[^"]{0,500}"|'[^']{0,500}'|[^\\s,;&)"']+)`, "gi"), `$1${MASK}`],
  // After a colon there can also stand the next clause of an error, which is more than one word.
  [new RegExp(`((?<![\\w.-])(?=\\w{1,40}[_.-])${NAME}["']?: )(?:"[^"]{0,500}"|'[^']{0,500}'|\\S+$)`, "gi"), `$1${MASK}`],
  [/\b((?:Set-)?Cookie: |IDENTIFIED BY |requirepass |masterauth |PASSWORD (?='))\S.*/gi, `$1${MASK}`],
  // A command that failed is often quoted with its arguments.
  [/((?:mysql|mariadb).{0,200}[ '"]-p|redis-cli.{0,200} -a |(?:^| )(?:-u|--user) [^\s:]{1,100}:)[^\s'"]+/g, `$1${MASK}`],
  [/(?<!sha\d{1,3}:)\b[0-9a-f]{32,}\b/gi, MASK],
];

/** The name of a class or a function is mostly words, and a key is not. */
function isRandom(word: string): boolean {
  const isMixed = /[a-z]/.test(word) && (/[A-Z]/.test(word) || (word.length >= 20 && /\d/.test(word) && /[g-z]/.test(word)));
  return isMixed && (word.match(/[A-Z]?[a-z]{3,}|^[A-Z]{2,5}(?=[A-Z][a-z]{3})/g) ?? []).join("").length < word.length / 2;
}

function withoutSecrets(text: string): string {
  const clean = redact(RULES.reduce((rest, [pattern, replacement]) => rest.replace(pattern, replacement), text));
  return clean.replace(/[A-Za-z\d+]{12,}={0,2}/g, (word) => (isRandom(word) ? MASK : word));
}

/** MySQL says whether a password was given. */
const NO_SECRET = /(\(using password: (?:YES|NO)\))/;

/** Removes credentials, e-mail addresses and whatever looks like a key from one line that an application wrote. */
export function redactOutput(line: string): string {
  return line
    .split(NO_SECRET)
    .map((piece, index) => (index % 2 ? piece : withoutSecrets(piece)))
    .join("");
}
