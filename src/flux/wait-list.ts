import type { Cause } from "../incident/cause.ts";
import { type Ref, toRef, uniqueRefs } from "../incident/ref.ts";
import type { Blocker, Fault, Said } from "./fault.ts";
import { isFluxObject, isInert, kindOf, refFromPath } from "./kinds.ts";
import { missingKinds } from "./missing-kinds.ts";
import { apiServerIn } from "./network.ts";

const MAX_ENTRIES = 1000;
const MAX_ERROR_LENGTH = 2000;

const KIND = String.raw`(?<kind>[A-Za-z][\w.-]{0,99})`;
const NAME = String.raw`[^\s/,'[\]]{1,253}`;
const PATH = `(?<path>(?:${NAME}/|/)?${NAME})`;

/** How each version writes an entry. An entry's error has no escaping, so it ends only where the next entry starts. */
const ENTRY_FORMS = [
  String.raw`(?:\[|, )(?:can't determine status for (?=\S)|(?=\S{1,620} status: '))${KIND}/${PATH}(?: status: '(?<status>\w{1,20})')?`,
  String.raw`(?:\[|, )(?:no status for )?${KIND} '${PATH}'(?: \(status '(?<status>\w{1,20})'\))?`,
  String.raw`resource ${KIND}/${PATH} not ready\. status: (?<status>\w{1,20})`,
  String.raw`resource not ready, name: ${PATH}, kind: ${KIND}, status: (?<status>\w{1,20})`,
].map((form) => new RegExp(form, "g"));

/** The poll was cut off while it read this object, which is no sign that the object is at fault. */
const CUT_OFF = /context (deadline exceeded|canceled)|rate limiter|would exceed context/;

const FAILED_HOOK = / not ready\. status: Failed/;

const API_DOWN = /connection refused|etcdserver: |apiserver not ready|client connection lost/;

/** Flux Operator adds a line for each object that is not ready, with what its condition says. */
const REASONS = /'\]\n([A-Z]\w{0,62}\/\S{1,507} status: [\s\S]+)/;

/** The most telling first. */
const CAUSES: Cause[] = ["missing-crd", "cel-evaluation", "forbidden", "api-unavailable", "workload-failed"];

interface ListEntry {
  ref: Ref;
  status: string;
  error: string;
}

function entriesOf(text: string, namespace: string | undefined): ListEntry[] {
  for (const form of ENTRY_FORMS) {
    const found: RegExpExecArray[] = [];
    for (const match of text.matchAll(form)) if (found.push(match) > MAX_ENTRIES) break;
    if (found.length === 0) continue;
    return found.map((match, index) => {
      const { kind = "", path = "", status } = match.groups ?? {};
      const from = match.index + match[0].length;
      const error = text.slice(from, Math.min(found[index + 1]?.index ?? text.length, from + MAX_ERROR_LENGTH));
      const ref = refFromPath(kindOf(kind), path, match[0].startsWith("resource not") ? namespace : undefined);
      return { ref, status: status ?? (/status for/.test(match[0]) ? "Unknown" : "InProgress"), error };
    });
  }
  return [];
}

function blockerOf({ ref, status, error }: ListEntry): Blocker {
  const [missing] = missingKinds(error);
  if (missing) return { ...missing, status, cause: "missing-crd" };
  if (/CEL expression/.test(error)) return { ...ref, status, cause: "cel-evaluation" };
  if (/ is forbidden/.test(error)) return { ...ref, status, cause: "forbidden" };
  return API_DOWN.test(error) ? { ...apiServerIn(error), status, cause: "api-unavailable" } : { ...ref, status };
}

/** The cause that a blocker of a health check stands for. */
export function causeOf(blocker: Blocker): Cause {
  return blocker.cause ?? (blocker.status === "Failed" ? "workload-failed" : "workload-not-ready");
}

function celOf(entries: ListEntry[]): Fault["cel"] {
  const error = entries.find((entry) => /CEL expression/.test(entry.error))?.error.replace(/\]\s*$/, "");
  if (!error) return undefined;
  const [, expression, rest] = /CEL expression '([\s\S]*)': ([\s\S]*)$/.exec(error) ?? [];
  return { expression, error: rest ?? error };
}

/** Reads the list of objects that a health check, or Helm 4, waited for in vain. */
export function readWaitList(
  { text, object }: Said,
  namespace: string | undefined = object.namespace,
): Partial<Fault> | undefined {
  const all = entriesOf(text, namespace);
  if (all.length === 0) return undefined;
  const entries = all.slice(0, MAX_ENTRIES).filter(({ status, error }) => status !== "Unknown" || !CUT_OFF.test(error));
  const timedOut = !text.includes("failed early due to") && (text.includes("deadline") || !FAILED_HOOK.test(text));
  if (entries.length === 0) {
    // Among several, the cut says nothing of any one.
    const slow = all.filter(({ ref }) => !isInert(ref)).map(({ ref }) => toRef(ref));
    const suspects = slow.length === 1 ? slow : slow.filter(isFluxObject);
    return { cause: "timeout-unattributed", suspects, bare: true, inCheck: true, timedOut };
  }
  const blockers = uniqueRefs(entries.map(blockerOf));
  const causes = new Set(blockers.map(causeOf));
  const cause = CAUSES.find((candidate) => causes.has(candidate)) ?? "workload-not-ready";
  const error = entries.find((entry) => blockerOf(entry).cause === cause)?.error.replace(/^: |\]\s*$/g, "");
  const line = error ?? REASONS.exec(text)?.[1];
  const complete = timedOut && entries.length === all.length;
  return { cause, blockers, line, bare: !line, inCheck: true, timedOut, complete, cel: celOf(entries) };
}
