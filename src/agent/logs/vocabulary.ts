// The words by which a line of a log is judged, in any program and language.

function anyOf(...patterns: RegExp[]): RegExp {
  return new RegExp(patterns.map(({ source }) => source).join("|"), "i");
}

/** What is wrong, as against the bare fact that something is. */
export const CAUSE = anyOf(
  /refused|denied|no such|not found|n['o]t exist|n['o]t (?:set|defined|permitted|allowed|supported|specified|valid|a |writ|compatible|recogni)/,
  /\b(?:unknown|invalid|illegal|missing|required|undefined|unbound|unexpected|unrecogni[sz]ed|unsupported|incompatible|malformed|corrupt)/,
  /\b(?:expired|already|unauthori[sz]ed|forbidden|unreachable|mismatch|exceeded|exhausted|duplicate|must|bad|wrong|too (?:many|large|long|old|low))\b/,
  /timed out|(?:i\/o|connect(?:ion)?|read) timeout|timeout (?:after|while|waiting)|out of (?:memory|range)|no space|read-only|syntax error|format error|authentication|x509|segmentation fault/,
);

/** A line with no level tells of a failure. */
export const FAILURE = anyOf(
  CAUSE,
  /\b(?:errors?|exception|fail(?:s|ed|ure)?|fatal|panic(?:ked)?|abort(?:ed|ing)?|cannot|can't|could ?n[o']t|unable)\b/,
);

/** Words of failure that tell of none, or of one that the program puts up with. */
export const HARMLESS = anyOf(
  /\b(?:0|no|without) (?:errors?|failures?|failed)\b|\b(?:errors?|failures?|failed)[=:] ?(?:0|null|nil|<nil>|none|false)\b/,
  /\b(?:ignor(?:ing|ed)|skipping|continuing|falling back|using (?:the )?defaults?|deprecated|non-?fatal|maxprocs)\b/,
);

/** An exception with its message, as most languages print it. */
export const EXCEPTION = new RegExp(
  [
    /^(?:(?:(?:PHP )?Fatal error: +)?Uncaught |Unhandled exception\. |Exception in thread "[^"]{0,100}" )/,
    /^(?:[\w$]{1,60}(?:\.|\\|::)){0,12}[A-Z][\w$]{0,80}(?:Error|Exception)(?: \[\w{1,60}\]| \(\w{1,20}\))?(?::|$)/,
    /^(?:\w{1,60}(?:\.|\\|::)){1,12}[A-Z][a-z]\w{1,80}: /,
    /^\*\* \([\w.]{1,100}\) |^\S{1,200}:\d+:in .{1,1000}\([A-Z][\w:]{1,100}\)$/,
  ]
    .map(({ source }) => source)
    .join("|"),
);

/** A line after which the program does not go on, whatever its level. */
export const LAST_WORDS =
  /^(?:panic: |fatal error: |thread '.{0,100}' (?:\(\d+\) )?panicked at |Unhandled exception\. |Exception in thread "main" |APPLICATION FAILED TO START|terminate called )/;

/** The start of the exception that caused the one before. */
export const CAUSED_BY =
  /^ *(?:Caused by:?|\[cause\]:|--->|\*\* \(EXIT\)(?: an exception was raised:)?|what\(\):|(?<= {4})(?:\| )?(?=\w*Error: ))\s*/;

/** A line of a stack trace, or of what a runtime prints around one. */
export const FRAME = new RegExp(
  [
    /^\s+(?:at |from |File "|\.\.\. \d+ |--- End of |\([\w ]{1,60} [\d.]{1,20}\) \S+:\d|\S{1,300}\.\w{1,4}:\d+)/,
    /^\s*(?:#\d+ |\d+: +0x|\d+: +[\w<]+::|thrown in )|^\s*[~^]+\s*$/,
    /^(?:Traceback \(|During handling of the above|The above exception was|\(Background on this error)/,
    /^(?:goroutine \d+ |created by |runtime stack:|\[signal SIG|[\w./()*[\]-]{1,300}\.[\w[\].]{1,100}\(.{0,300}\)$)/,
    /^(?:[Ss]tack (?:back)?trace(?:back)?:|Require stack:|- \/|note: .{0,40}run with |Tasks: TOP|\(See full trace|Node\.js v\d|(?:node:|file:|\/)\S{1,300}:\d+(?::in .{1,200}')?$|\}$|-+ Native stack)/,
  ]
    .map(({ source }) => source)
    .join("|"),
);

/** What follows a reason and is no part of it. */
export const AFTERWORD =
  /^(?:usage\b|Action:|HINT:|STATEMENT:|For (?:further|more) information|(?:Run|Try|See) .{0,80}(?:--help|-h\b|https?:))/i;

/** A request that was served, a shell's trace of its commands, and what a wrapper says of the program that it ran. */
export const NOISE =
  /"(?:GET|HEAD|POST|PUT|DELETE) \S{1,500} HTTP\/[\d.]+"|kube-probe\/|^\++ |^(?:npm (?:ERR!|error|notice)|\s?ELIFECYCLE|error Command failed with|info Visit |make(?:\[\d+\])?: \*\*\*|Crash dump is being|Kernel pid terminated|\{"Kernel pid)/;

/** The program is asked to stop. What goes wrong from here on follows from that. */
export const SIGNALLED =
  /(?:receiv|caught|got|handling|gracefully).{0,40}(?:SIGTERM|signal)|(?:SIGTERM|signal).{0,30}(?:received|caught)/i;

export const STOPPING =
  /shut(?:ting)? ?down|\b(?:stopp(?:ing|ed)|clos(?:ing|ed)|flush(?:ing|ed)|disconnect(?:ing|ed)|draining|aborting|exiting|terminating|cleaning up)\b/i;

/** What fails only because the program is stopping. */
export const AFTERMATH = anyOf(
  /context cancell?ed|closed network connection|server closed|(?:already|is|was|been) closed|InterruptedException|CancelledError|OperationCanceled/,
  /(?:during|while|on|in) (?:shut|clos|stop|clean|flush)|(?:fail\w* to|error|unable to|could not) (?:gracefully )?(?:clos|flush|stop|shut|drain|sync logger|deregister)/,
);

/** The program has got past what it logged before. */
export const UNDER_WAY =
  /\b(?:listening (?:on|at)|ready (?:to|for)|started (?:\S+ )?(?:in|on)|(?:server|application) started|connected to|succe(?:eded|ss))/i;

const EMPTY_WORDS = new Set(
  `a above abnormal abort aborted aborting an and app application at be because below boot by check child code command config
  configuration container core crash crashed critical daemon description details died down due dumped during encountered err error errors
  exception execute exit exited exiting exits fail failed failure fatal file finished for found goodbye gunicorn haltserver has have host hosting
  in info information initialization initialize is job last log logs main master more non now occurred of on one or output panic pid please previous process
  program quit quitting reason result returned run running s see server service shut shutdown shutting signal start starting startup status stop
  stopped stopping terminated terminating the there thread to unable uncaught unexpectedly unhandled unrecoverable unsuccessful up was while will with worker zero traceback most recent call bye
  giving gave after attempt attempts retries tries seconds`.split(/\s+/),
);

/** It says that the program fails or ends, and nothing of why. */
export function saysNothing(text: string): boolean {
  const plain = text
    .toLowerCase()
    .split(" ")
    .filter((word) => !word.includes("/") || CAUSE.test(text));
  const words = plain.join(" ").match(/\p{L}+/gu) ?? [];
  return words.every((word) => EMPTY_WORDS.has(word));
}
