// How Flux's events tie a release to its chart and its values, where no snapshot shows that.
import type { Ref } from "../incident/ref.ts";

/** The twelve digits of an OCI digest, in an artifact's revision `1.2.0@sha256:…` or in a release's `1.2.0+…`. */
export function digestOf(version: string | undefined): string | undefined {
  return /(?:sha256:([0-9a-f]{12})[0-9a-f]*|\+([0-9a-f]{12}))$/
    .exec(version ?? "")
    ?.slice(1)
    .join("");
}

/** A chart's version as people quote it. */
export function plainVersion(version: string): string {
  return version.replace(/(@sha256:[0-9a-f]+|\+[0-9a-f]{12})$/, "");
}

/** Whether two revisions, each a source's or a release's, are of one chart. */
export function isSameChart(a: string | undefined, b: string | undefined): boolean {
  if (a === undefined || b === undefined) return false;
  return digestOf(a) && digestOf(b) ? digestOf(a) === digestOf(b) : plainVersion(a) === plainVersion(b);
}

export function isChart({ kind }: Ref): boolean {
  return kind === "HelmChart" || kind === "OCIRepository";
}

export function holdsValues({ kind }: Pick<Ref, "kind">): boolean {
  return kind === "ConfigMap" || kind === "Secret";
}

/**
 * The releases that an object's name may stand for. A HelmChart is named after its release's namespace and name, either
 * of which may have a hyphen too. By custom an OCIRepository has its release's name, and values that name and `-values`.
 */
export function releasesNamedBy(ref: Ref): Ref[] {
  const { kind, namespace, name } = ref;
  if (kind === "HelmChart")
    return [...name.matchAll(/-/g)].map(({ index }) => ({
      kind: "HelmRelease",
      namespace: name.slice(0, index),
      name: name.slice(index + 1),
    }));
  const stem = holdsValues(ref) ? /^(.+?)(-helm)?-values$/.exec(name)?.[1] : kind === "OCIRepository" && name;
  return stem ? [{ kind: "HelmRelease", namespace, name: stem }] : [];
}

/** Whether an error tells of a hook or a migration, which may have changed data that an older version cannot read. */
export function tellsOfMigration(text: string): boolean {
  return /migrat|(pre|post)-upgrade/i.test(text);
}
