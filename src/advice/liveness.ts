import { itemRef, ownerOf } from "../flux/items.ts";
import { budgetOf } from "../flux/pods.ts";
import type { Container, WorkloadItem } from "../flux/snapshot-workloads.ts";
import { workloadsIn } from "../flux/workloads.ts";
import { isKustomization, refKey, refLabel } from "../incident/ref.ts";
import { counted } from "../incident/words.ts";
import { type Findings, namesOf, subjectOf } from "./findings.ts";
import type { Specs } from "./specs.ts";
import { PROBED_KINDS, startupProbeCure } from "./startup-probe.ts";

/**
 * Whether a time to readiness shows a start that takes over half of the budget. One that ends at the first readiness
 * probe shows only that probe's delay. And a container that outlived the budget had passed liveness long before.
 */
function isTight(seconds: number, budgetSeconds: number, { readinessProbe }: Container): boolean {
  const { initialDelaySeconds = 0, periodSeconds = 10 } = readinessProbe ?? {};
  const firstProbeSeconds = readinessProbe ? initialDelaySeconds + periodSeconds : 0;
  return seconds > budgetSeconds / 2 && seconds >= firstProbeSeconds && seconds <= budgetSeconds + periodSeconds;
}

export function* tightLiveness(specs: Specs): Findings {
  if (
    specs.rendering &&
    !specs.snapshot.workloads.some(({ status, startups }) => status ?? startups) &&
    specs.snapshot.pods.length === 0
  ) {
    yield { reason: "It needs a cluster, which shows how long pods take to start." };
    return;
  }
  const health = workloadsIn(specs.snapshot);
  const unmeasured = new Set<WorkloadItem>();
  for (const workload of specs.snapshot.workloads) {
    const item = specs.find(ownerOf(workload));
    if (!item || !PROBED_KINDS.includes(workload.kind)) continue;
    const ref = itemRef(workload);
    for (const [index, container] of (workload.spec?.template?.spec?.containers ?? []).entries()) {
      const { name, livenessProbe: probe, startupProbe, readinessProbe, resources } = container;
      if (!probe || startupProbe) continue;
      const budgetSeconds = budgetOf(probe);
      const killed = health.get(refKey(ref))?.livenessKill?.container === name;
      const startups = workload.startups?.filter((startup) => startup.container === name) ?? [];
      const tight = startups.find(({ seconds }) => isTight(seconds, budgetSeconds, container));
      if (!killed && !tight) {
        // With no readiness probe a container is ready at once, however long it takes to start.
        if (startups.length === 0 || !readinessProbe) unmeasured.add(workload);
        continue;
      }
      const held = specs.heldCount(workload);
      const holdsOwner = isKustomization(itemRef(item)) && specs.waits.awaitsDirectly(itemRef(item), ref);
      const seen = killed
        ? `is killed by its liveness probe after ${budgetSeconds} s, before it has started. Its crash loop holds`
        : `took ${tight?.seconds} s to start, and its liveness probe kills it after ${budgetSeconds} s. A slower start would end in a crash loop, and hold`;
      const kill = { container: name, index, probe, budgetSeconds, cpuLimit: resources?.limits?.cpu?.toString() };
      yield {
        item,
        also: workload,
        summary: `Container ${name} of ${refLabel(ref)} ${seen} up ${held > 0 ? counted(held, "Kustomization") : "no Kustomization"}.`,
        dependents: held - Number(holdsOwner),
        about: `${refKey(ref)}/${name}`,
        cure: (item) => startupProbeCure(ref, subjectOf(item), kill),
      };
    }
  }
  const names = namesOf([...unmeasured].map(({ metadata }) => metadata));
  if (unmeasured.size > 0) yield { reason: `The input does not show how long the containers of ${names} take to start.` };
}
