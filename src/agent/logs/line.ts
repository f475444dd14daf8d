// One line of a log, in any of the usual formats, as a level and a text.

export type Level = "info" | "warning" | "error" | "fatal";

export interface Line {
  level?: Level;
  /** Without the time, the process and the logger, which differ from one run to the next. */
  text: string;
  /** It begins with a time or a level, so that it does not go on from the line before. */
  stamped: boolean;
  /** An error or a stack trace that a structured line carries beside its message. */
  error?: string;
}

const MAX_TEXT_LENGTH = 2000;
const MAX_PREFIX_LENGTH = 120;
const MAX_EXTRA_FIELDS = 3;

/** Cuts a long text between two words, since half of a credential would not be recognised as one. */
export function cut(text: string): string {
  return text.length > MAX_TEXT_LENGTH ? text.slice(0, Math.max(0, text.lastIndexOf(" ", MAX_TEXT_LENGTH))) : text;
}

const LEVELS: [Level, RegExp][] = [
  ["fatal", /^(f|fatal|fata|ftl|crit|critical|emerg|emergency|alert|d?panic|pani|pnc|60)$/i],
  ["error", /^(e|error|erro|err|eror|severe|fail|50)$/i],
  ["warning", /^(w|warn|warning|wrn|40)$/i],
  ["info", /^(i|d\d?|info|information|inf|note|notice|log|system|debug|debu|dbg|dbug|trace|trc|trce|verbose|[*.-]|[123]0)$/i],
];

function levelOf(word: unknown): Level | undefined {
  return word instanceof Object ? undefined : LEVELS.find(([, pattern]) => pattern.test(String(word)))?.[0];
}

const LEVEL_KEYS = ["level_name", "levelname", "level", "severity", "lvl", "log.level", "loglevel", "@level", "@l", "s"];
const MESSAGE_KEYS = ["msg", "message", "@message", "@m", "@mt", "event", "short_message", "log", "text"];
const ERROR_KEYS = [
  "error",
  "err",
  "exception",
  "exc_info",
  "@x",
  "error.message",
  "errmsg",
  "cause",
  "reason",
  "stack_trace",
  "stack",
];
const NESTING_KEYS = ["fields", "attr", "context"];
const ROUTINE_KEY =
  /^(@|_|t$|ts$|v$|c$|ctx$|l$)|time|date|stack|trace|span|id$|caller|logger|thread|level|elapsed|duration|attempt|retr|^(host_?name|pod|node|app|service|source|func|function|line|lineno|module|component|version|target|category|channel|env|environment)$|\./i;

type Fields = Record<string, unknown>;

function isFields(value: unknown): value is Fields {
  return value instanceof Object && !Array.isArray(value);
}

function lowerCased(fields: Fields): Fields {
  return Object.fromEntries(Object.entries(fields).map(([key, value]) => [key.toLowerCase(), value]));
}

/** An error is a text, or an object that may hold its cause. */
function errorText(value: unknown, depth = 0): string {
  if (!isFields(value)) return typeof value === "string" ? value : "";
  if (depth > 5) return "";
  const { type, name, class: className, message, msg, errmsg, stack, cause, previous, code } = lowerCased(value);
  const own = [type ?? name ?? className, (message ?? msg ?? errmsg) || code]
    .filter((part) => typeof part === "string")
    .join(": ");
  return [own || errorText(stack, depth + 1), errorText(cause ?? previous, depth + 1)].filter(Boolean).join("\nCaused by: ");
}

function fromFields(given: Fields): Line {
  const fields: Fields = Object.assign(
    lowerCased(given),
    ...NESTING_KEYS.map((key) => given[key])
      .filter(isFields)
      .map(lowerCased),
  );
  const message = MESSAGE_KEYS.map((key) => fields[key]).find((value) => typeof value === "string") ?? "";
  const error = ERROR_KEYS.map((key) => errorText(fields[key])).find(Boolean);
  const taken = [...LEVEL_KEYS, ...MESSAGE_KEYS, ...ERROR_KEYS];
  // A fixed message, such as "missing setting", leaves the name of the thing to a field.
  const extra = Object.entries(fields)
    .filter(
      ([key, value]) =>
        !taken.includes(key) && !ROUTINE_KEY.test(key) && !(value instanceof Object) && /^.{1,100}$/.test(String(value ?? "")),
    )
    .filter(([, value]) => !(message + error).includes(String(value)))
    .slice(0, MAX_EXTRA_FIELDS)
    .map(([key, value]) => `${key}=${/[\s,]/.test(String(value)) ? JSON.stringify(String(value)) : value}`);
  const level = LEVEL_KEYS.map((key) => levelOf(fields[key])).find(Boolean);
  const text = extra.length > 0 ? `${message} (${extra.join(", ")})`.trim() : message;
  return { level, text: cut(text), stamped: true, error };
}

function parsed(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    return undefined;
  }
}

const QUOTED = String.raw`"(?:[^"\\]|\\.)*"`;
const PAIR = new RegExp(String.raw`(?:^| )([\w.@-]{1,60})=(${QUOTED}|\S*)`, "g");
const QUOTED_MESSAGE = new RegExp(`^${QUOTED}(?= \\w+=|$)`);

function unquoted(value: string): unknown {
  return value.startsWith('"') ? (parsed(value) ?? value.slice(1, -1)) : value;
}

function pairsOf(text: string): Fields {
  return Object.fromEntries([...text.matchAll(PAIR)].map(([, key, value = ""]) => [key, unquoted(value)]));
}

/** Console formats put fields after the message: zap as JSON, klog and zerolog as pairs. */
function withFields(level: Level | undefined, text: string): Line {
  const json = text.indexOf("\t{");
  const fields = json < 0 ? undefined : parsed(text.slice(json));
  if (isFields(fields)) return { ...fromFields({ ...fields, msg: text.slice(0, json) }), level };
  const [message] = QUOTED_MESSAGE.exec(text) ?? [];
  const pairs = message?.length ?? text.search(/ (?:err|error)="/);
  if (pairs < 0) return { level, text, stamped: true };
  return { ...fromFields({ ...pairsOf(text.slice(pairs)), msg: unquoted(text.slice(0, pairs).trim()) }), level };
}

const KLOG = /^([IWEF])\d{4} [\d:.]{8,20} +\d+ \S+:\d+\] /;
const REDIS = /^\d+:[MCSX] \d\d \w{3} \d{4} [\d:.]+ ([#*.-]) /;
const TIME = /\d:\d\d:\d\d|\d{4}-\d\d-\d\d|^\d{10}|^\d\d?:\d\d[AP]M/;
const LEADING_TIME =
  /^\[?(?:\w{3} ){0,2}(?:[\d/.-]{2,10}(?:\w{3}[/-]\d{4})?[ T:]){0,2}\d\d:\d\d:\d\d(?:[.,]\d+)?(?: ?(?:Z|UTC|GMT|[+-]\d\d:?\d\d))?(?: \d{4})?\]?:? +|^\d{10}: /;

/** A level is in capitals, or in brackets, or before a colon or a tab. Otherwise it is a word of the message. */
const LEVEL_WORD = /\[(?:\w+:)?([A-Za-z]{3,11}) *\]|(?<![\w/=-])(?:([A-Z]{3,9})(?![\w/=.-])|([A-Za-z]{3,11})(?=: |\t| +\|))/g;

/** What stands between the level and the message: processes, threads, loggers, places in the source. */
const TAGS =
  /^(?:[\s:|>\]-]+|\[[^\]]{0,80}\]|\(\d+\)|<[\d.]+>|\d+(?:#\d+:| ---)|\S{1,100}\t|\S{1,100}\.\w{1,4}:\d+(?= >?)|(?:\w{1,40}\.){1,12}[\w$[\]/.]{1,80} +[:-](?: |$)|root:)/;

function withoutTags(text: string): string {
  let rest = text;
  // zap's message ends in a tab too, before its fields.
  for (let tag = TAGS.exec(rest); tag && !/^\S+\t\{/.test(rest); tag = TAGS.exec(rest)) rest = rest.slice(tag[0].length);
  return rest;
}

function fromText(line: string): Line {
  const fixed = KLOG.exec(line) ?? REDIS.exec(line);
  if (fixed) return withFields(levelOf(fixed[1]), line.slice(fixed[0].length));
  for (const match of line.slice(0, MAX_PREFIX_LENGTH).matchAll(LEVEL_WORD)) {
    const [whole, bracketed, capitals, word] = match;
    const [level, prefix] = [levelOf(bracketed ?? capitals ?? word), line.slice(0, match.index)];
    if (/[a-z]{2} [a-z]+ [a-z]{2}|^\s/.test(prefix)) break;
    if (!level) continue;
    const rest = line.slice(match.index + whole.length);
    // `psql: error: …`, `PHP Fatal error: …` and `panic: …` are whole as they are.
    if (!TIME.test(prefix) && !bracketed && !/^\[\d+\]|^:root:/.test(rest))
      return { level: /fatal /i.test(prefix) ? "fatal" : level, text: line, stamped: true };
    const text = withoutTags(rest);
    return withFields(level, level !== "info" && rest.startsWith(": ") && !bracketed ? `${whole}: ${text}` : text);
  }
  const text = line.replace(LEADING_TIME, "");
  return { text, stamped: text !== line };
}

export function readLine(line: string): Line {
  const json = line.startsWith("{") ? parsed(line) : undefined;
  if (isFields(json)) return fromFields(json);
  const text = cut(line);
  const pairs = /^[\w.@-]+=/.test(text) ? pairsOf(text) : {};
  return "msg" in pairs || "level" in pairs ? fromFields(pairs) : fromText(text);
}
