import { type Ref, uniqueRefs } from "../incident/ref.ts";
import type { Blocker, Fault, Said } from "./fault.ts";
import { refFromPath, WORKLOAD_KINDS, workloadOf } from "./kinds.ts";

export const LOG_HEADING = "Last Helm logs:";
const MAX_LOG_LINES = 200;
const MAX_LOG_LINE_LENGTH = 1000;

const UNREADY = /\b([A-Z]\w{1,40}) (is not (?:ready|bound|completed)|is failed|does not have )/;

/** A timeout that tells the step or the call in which time ran out. */
const BEYOND_TIMEOUT =
  /hooks? |failed (?:pre|post)-|(?:apply|dry-run|delete|prune) failed|failed to |rpc error|CustomResourceDefinition/;

export function splitHelmLog(message: string): { text: string; log: string } {
  const index = message.indexOf(LOG_HEADING);
  return index < 0
    ? { text: message, log: "" }
    : { text: message.slice(0, index), log: message.slice(index + LOG_HEADING.length) };
}

/** The release's namespace, which can differ from that of the HelmRelease. */
export function statedNamespace({ text }: Said): string | undefined {
  return / release ([a-z0-9-]{1,63})\//.exec(text.slice(0, 500))?.[1];
}

export function releaseNamespace(said: Said): string | undefined {
  return statedNamespace(said) ?? said.object.namespace;
}

/** The earliest time in the log. The log holds only the last lines, so the run began then or before. */
export function logStart(log: string): number | undefined {
  const time = Date.parse(/^\s{0,4}(\d{4}-\d\d-\d\dT[\d:]{8})[.\d]{0,10}Z/.exec(log)?.[1]?.concat("Z") ?? "");
  return Number.isNaN(time) ? undefined : time;
}

function linesOf(log: string): string[] {
  return log
    .split("\n")
    .slice(-MAX_LOG_LINES)
    .map((line) => line.slice(0, MAX_LOG_LINE_LENGTH));
}

/** Helm 4 logs its arguments as JSON, which a long line can leave unfinished. */
function loggedRef(kind: string | undefined, line: string): Ref | undefined {
  const field = (name: string): string | undefined => new RegExp(`"${name}": ?"([^"]{1,253})"`).exec(line)?.[1];
  const name = field("name");
  const found = kind ?? /Kind=(\w{1,63})/.exec(line)?.[1] ?? field("kind");
  return name && found ? refFromPath(found, name, field("namespace")) : undefined;
}

function unreadyIn(line: string, namespace: string | undefined): Blocker | undefined {
  const [, kind, state] = UNREADY.exec(line) ?? [];
  const path = /: ([a-z0-9-]{1,63}\/[\w.-]{0,252}\w)/.exec(line)?.[1];
  const ref = kind ? (path ? refFromPath(kind, path) : loggedRef(kind, line)) : undefined;
  if (ref) return { ...workloadOf(ref), status: state === "is failed" ? "Failed" : "InProgress" };
  const awaited = line.includes("waiting for resource:") ? loggedRef(undefined, line) : undefined;
  if (awaited) return { ...awaited, status: "InProgress" };
  const job = /(?:^|\s)(\S{1,253}): Jobs active: \d+, jobs failed: \d+, jobs succeeded: 0|changes to Job (\S{1,253}) with/.exec(
    line,
  );
  return job ? { ...refFromPath("Job", job[1] ?? job[2] ?? "", namespace), status: "InProgress" } : undefined;
}

/** Helm stops at the first object that is not ready, so the last one that it names is the one that never became so. */
function lastUnready(said: Said): { blocker: Blocker; line: string } | undefined {
  // A hook's Job that the log names has finished, unless the error is the hook's.
  const inHook = /hooks? |failed (pre|post)-/.test(said.text);
  for (const line of linesOf(said.log).reverse()) {
    const blocker = unreadyIn(line, releaseNamespace(said));
    if (blocker && (inHook || !/Jobs active|changes to Job/.test(line))) {
      return { blocker, line: line.replace(/^\d{4}\S{10,40}Z: | \(\d+ duplicate lines omitted\)/g, "") };
    }
  }
  return undefined;
}

function changedWorkloads(log: string): Ref[] {
  const refs = linesOf(log).map((line) => {
    if (/(Patched|Created|Replaced) resource/.test(line)) return loggedRef(undefined, line);
    const [, kind, name, namespace] =
      /(?:Patch|Created a new) (\w{1,63}) (?:called )?"([^"]{1,253})" in (?:namespace )?([a-z0-9-]{1,63})/.exec(line) ?? [];
    return kind && name ? refFromPath(kind, name, namespace) : undefined;
  });
  return uniqueRefs(refs.filter((ref): ref is Ref => ref !== undefined && WORKLOAD_KINDS.has(ref.kind)));
}

/** Reads a timeout that names nothing itself. */
export function readBareTimeout(said: Said): Partial<Fault> {
  const found = lastUnready(said);
  // Flux's own limit on its requests can use the time up before any check has begun.
  if (/^\S{1,600} (dry-run|apply) failed/.test(said.text)) return {};
  if (!found)
    return { suspects: changedWorkloads(said.log), bare: !BEYOND_TIMEOUT.test(said.text), inCheck: true, timedOut: true };
  const cause = found.blocker.status === "Failed" ? "workload-failed" : "workload-not-ready";
  return { cause, blockers: [found.blocker], line: found.line, inCheck: true, timedOut: true };
}

/** Helm 3 names a failed hook without its namespace, and its early versions only in the log. */
export function readFailedHook(said: Said): Partial<Fault> {
  const [, kind, name] = /\b(job|pod) (\S{1,253}) failed/.exec(said.text) ?? [];
  const ref = name ? refFromPath(kind === "job" ? "Job" : "Pod", name, releaseNamespace(said)) : lastUnready(said)?.blocker;
  return { blockers: ref ? [{ ...ref, status: "Failed" }] : [], inCheck: true };
}
