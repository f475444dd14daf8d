import { fluxKindOf, isRelease } from "../flux/kinds.ts";
import { isKustomization, type Ref } from "../incident/ref.ts";
import type { Place } from "./settings.ts";

/** A program and its arguments. */
export type Command = [program: "kubectl" | "flux" | "holdup", ...words: string[]];

/** An object, with its API group where that is known. */
export type Target = Ref & { group?: string };

/** A name comes from a cluster and is pasted into a shell, so any but a plain one is quoted. */
function quoted(word: string): string {
  return /^[\w.-][\w.,:/@=-]*$/.test(word) ? word : `'${word.replaceAll("'", String.raw`'\''`)}'`;
}

export function commandText([program, ...words]: Command, { context }: Place = {}): string {
  return [program, ...(context && program !== "holdup" ? ["--context", context] : []), ...words].map(quoted).join(" ");
}

export function inNamespace({ namespace }: Pick<Ref, "namespace">): string[] {
  return namespace ? ["-n", namespace] : [];
}

/** kubectl would take a name that starts with a hyphen for a flag. No object has one. */
export function nameIn({ name }: Ref): string {
  return name.replace(/^-+/, "");
}

/** Many operators have a `Cluster` or a `Bucket`, and kubectl takes the first that it finds. */
export function typeOf(target: Target): string {
  const group = target.group ?? (target.namespace ? fluxKindOf(target)?.group : undefined);
  const kind = target.kind.toLowerCase().replace(/^-+/, "");
  return group?.includes(".") ? `${kind}.${group}` : kind;
}

/** A command of kubectl's in the namespace of `ref`. */
export function kubectl(ref: Pick<Ref, "namespace">, ...words: string[]): Command {
  return ["kubectl", ...inNamespace(ref), ...words];
}

export function describe(target: Target): Command {
  return kubectl(target, "describe", typeOf(target), nameIn(target));
}

/** Prints an object, or one field of its spec. */
export function show(target: Target, field?: string): Command {
  return kubectl(target, "get", typeOf(target), nameIn(target), "-o", field ? `jsonpath={.spec.${field}}` : "yaml");
}

/** `flux events` adds those of a Kustomization's source, but fails for a release with `chartRef`, and for a foreign kind. */
export function inspect(target: Target): Command {
  return isKustomization(target)
    ? ["flux", ...inNamespace(target), "events", "--for", `Kustomization/${target.name}`]
    : describe(target);
}

export function listUnready(ref: Ref): Command {
  return ["flux", "get", isRelease(ref) ? "helmreleases" : "kustomizations", "-A", "--status-selector", "ready=false"];
}

export function resume(ref: Ref): Command {
  const kind = fluxKindOf(ref)?.command;
  return kind ? ["flux", ...inNamespace(ref), "resume", ...kind.split(" "), nameIn(ref)] : describe(ref);
}

export function reconcile(ref: Ref): Command {
  return isKustomization(ref) ? ["flux", ...inNamespace(ref), "reconcile", "kustomization", nameIn(ref)] : describe(ref);
}

/** Gives a stalled release its retries back. */
export function retry(release: Ref): Command {
  return ["flux", ...inNamespace(release), "reconcile", "helmrelease", nameIn(release), "--reset"];
}

/** A namespace's warnings outlast the pods that they are about. */
export function warnings(ref: Ref): Command {
  return kubectl(ref, "events", "--types=Warning");
}
