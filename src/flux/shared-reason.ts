import { fingerprint } from "../incident/fingerprint.ts";
import { type Ref, refKey } from "../incident/ref.ts";
import type { Fault, Said } from "./fault.ts";
import { refFromPath } from "./kinds.ts";
import { hostIn, hostRef, webhookRef } from "./network.ts";

const MAX_DENIAL_LENGTH = 4000;

const WEBHOOK_DENIAL = /admission webhook \\?"([^"\\]{1,253})\\?" (?:denied the request|(?=does not support dry run))/;
const POLICY_DENIAL = /ValidatingAdmissionPolicy '([^']{1,253})' with binding '[^']{1,253}' denied request/;

/** The object that Flux or Helm was applying when it met the error. */
export function refusedIn(text: string): Ref | undefined {
  const [, kind, path] = /^(?:[Rr]econciliation failed: )?([A-Z]\w{0,62})\/([^\s/]{1,253}(?:\/\S{1,253})?) /.exec(text) ?? [];
  return kind && path ? refFromPath(kind, path) : undefined;
}

/** Kyverno lists `policy:` and, indented below it, `rule: message`. Gatekeeper starts each line with `[constraint]`. */
function rulesIn(denial: string): string[] {
  const kyverno = [...denial.matchAll(/^([\w./-]{1,253}):\r?\n {2}([\w.-]{1,253}):/gm)].map(
    ([, policy, rule]) => `${policy}/${rule}`,
  );
  const gatekeeper = [...denial.matchAll(/^(?:: )?\[(?:denied by )?([a-z0-9.-]{1,253})\] /gm)].map(
    ([, constraint = ""]) => constraint,
  );
  return [...new Set([...kyverno, ...gatekeeper])].sort();
}

/** A denial that names no rule is told apart by its words, less those that differ from one victim to the next. */
function gistOf(denial: string, victims: (Ref | undefined)[]): string {
  const own = new Set(victims.flatMap((ref) => [ref?.name, ref?.namespace]));
  const words = denial.split(/ && |\n/, 1)[0]?.match(/[\w.-]*\w/g) ?? [];
  return words.filter((word) => !own.has(word) && !/^\d+$/.test(word)).join(" ");
}

/** Reads which rule of which admission webhook or policy refuses. */
export function readDenial({ text, object }: Said): Partial<Fault> {
  const webhook = WEBHOOK_DENIAL.exec(text);
  const match = webhook ?? POLICY_DENIAL.exec(text);
  if (!match?.[1]) return {};
  const root = webhook ? webhookRef(match[1]) : { kind: "ValidatingAdmissionPolicy", name: match[1] };
  const denial = text.slice(match.index + match[0].length).slice(0, MAX_DENIAL_LENGTH);
  const rules = rulesIn(denial);
  const reason = rules.length > 0 ? rules : gistOf(denial, [object, refusedIn(text)]);
  return {
    shared: { root, key: `${refKey(root)}#${fingerprint(reason)}` },
    particulars: { about: root, rule: rules.slice(0, 3).join(", ") || undefined },
  };
}

/** The ConfigMap or Secret that a Flux object's spec refers to, where the error says that it does not exist. */
export function missingReference({ text, object }: Said): Ref | undefined {
  const head = text.slice(0, 2000);
  const [, resource, name] = /\b(secrets|configmaps|Secret|ConfigMap) "([a-z0-9.-]{1,253})" not found/.exec(head) ?? [];
  // What an apply or a Helm action does not find is no reference of the spec.
  if (!resource || !name || refusedIn(head) || /Helm (\w+ failed|rollback|uninstall)/.test(head)) return undefined;
  const paths = [...head.matchAll(/['"]([a-z0-9-]{1,63})\/([a-z0-9.-]{1,253})['"]/g)];
  const namespace = paths.find((path) => path[2] === name)?.[1] ?? object.namespace;
  return refFromPath(/^s/i.test(resource) ? "Secret" : "ConfigMap", name, namespace);
}

/** A host that shows another SSH key fails every source on it, whatever their credentials. */
export function readHostKey({ text }: Said): Partial<Fault> {
  const host = hostIn(text);
  const root = host ? hostRef(host) : undefined;
  return { shared: root && { root, key: `${refKey(root)}#ssh-key` }, particulars: { about: root } };
}
