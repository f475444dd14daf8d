import { refKey } from "../incident/ref.ts";
import { SECOND_MS } from "../incident/time.ts";
import { controllerOf, itemRef } from "./items.ts";
import { conditionOf } from "./snapshot-fields.ts";
import type { PodItem } from "./snapshot-pods.ts";
import { MAX_STARTUPS, type WorkloadItem } from "./snapshot-workloads.ts";

/** A pod that became ready later than this had lost its readiness in between. */
const MAX_STARTUP_SECONDS = 3600;

type Startup = NonNullable<WorkloadItem["startups"]>[number];

/** A pod says only when all its containers were ready. That is one container's time if no other has a readiness probe. */
function startupOf(pod: PodItem): Startup[] {
  const ready = conditionOf(pod, "ContainersReady") ?? conditionOf(pod, "Ready");
  const statuses = pod.status?.containerStatuses ?? [];
  const probed = new Set(pod.spec?.containers?.flatMap(({ name, readinessProbe }) => (readinessProbe ? [name] : [])));
  const [status, another] = statuses.filter(({ name }) => probed.size === 0 || probed.has(name));
  if (ready?.status !== "True" || !status || another) return [];
  const seconds = (Date.parse(ready.lastTransitionTime ?? "") - Date.parse(status.state?.running?.startedAt ?? "")) / SECOND_MS;
  return seconds >= 0 && seconds <= MAX_STARTUP_SECONDS ? [{ container: status.name, seconds }] : [];
}

/** Gives each workload the longest times that its pods took from a container's start to being ready. */
export function withStartups(workloads: WorkloadItem[], pods: PodItem[]): WorkloadItem[] {
  const podsOf = Map.groupBy(pods, (pod) => refKey(controllerOf(pod)));
  return workloads.map((workload) => {
    const all = podsOf.get(refKey(itemRef(workload)))?.flatMap(startupOf) ?? [];
    const startups = all.sort((a, b) => b.seconds - a.seconds).slice(0, MAX_STARTUPS);
    return startups.length > 0 ? { ...workload, startups } : workload;
  });
}
