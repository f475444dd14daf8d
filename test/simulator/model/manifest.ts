/**
 * A manifest is one version of one object: `{ rolloutMs }`, or `{ fault }`. It links to the version `before` it, and gains
 * the time at which the cluster first had it, or a later one, at each of these stages:
 *
 * - `builtAt`: a Kustomization has built it.
 * - `appliedAt`: a Kustomization has applied it.
 * - `uncheckedAt`: a Kustomization has applied it, and left it out of the health check.
 * - `fetchedAt`: the chart that it names is there.
 * - `runningAt`: its workload is ready.
 * - `wellAt`: nothing that follows from it is left to do, Helm's tests included.
 */
export function reach(manifest, now, ...stages) {
  for (const stage of stages) for (let each = manifest; each && !each[stage]; each = each.before) each[stage] = now;
}

/** Makes something a part of a Kustomization. It has the manifest that the source holds, `wanted`, and the one last `applied`. */
export function asPart(object) {
  const manifest = { rolloutMs: 10_000 };
  return Object.assign(object, { wanted: manifest, applied: manifest });
}

/** A part with no status, which is well once it is applied. With no key, it is a file that stands for no object. */
export const inert = (key) => asPart({ key, isInert: true });
