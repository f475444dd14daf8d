// With `--logs`: gives the pods that show a fault the few lines of their own that say why.
import { controllerOf, itemRef } from "../../flux/items.ts";
import { readProbeWarning } from "../../flux/kubelet.ts";
import { readSnapshot } from "../../flux/sightings.ts";
import type { Snapshot } from "../../flux/snapshot.ts";
import { type Excerpt, excerptSchema, type PodItem } from "../../flux/snapshot-pods.ts";
import type { Workload } from "../../flux/workloads.ts";
import { refKey } from "../../incident/ref.ts";
import { MINUTE_MS } from "../../incident/time.ts";
import type { Reads } from "../reads.ts";
import { type Picked, pickReason } from "./reason.ts";

const MAX_CONTAINERS = 30;
const MAX_LOG_BYTES = 256 * 1024;

/** The API cuts off the end of a tail that is too large, and the end matters most. So such a tail is asked for again, shorter. */
const TAIL_LINES = [500, 15];

/** The namespaces whose applications' text may be read, or `true` for all. */
export type LogScope = boolean | string[];

interface Status {
  name: string;
  state?: { terminated?: { message?: string } };
  lastState?: { terminated?: { message?: string } };
}

/** As much of a whole pod or event as holds an application's text. */
interface Whole {
  kind: string;
  metadata?: { name?: string; namespace?: string };
  status?: { containerStatuses?: Status[]; initContainerStatuses?: Status[] };
  involvedObject?: { name?: string; namespace?: string; fieldPath?: string };
  message?: string;
}

/** Those that Flux waits for come first, and then those that it applies. Where there are too many, they take turns by the minute. */
function workloadsToRead(snapshot: Snapshot, allows: (namespace?: string) => boolean): Workload[] {
  const { workloads, sightings } = readSnapshot(snapshot);
  const awaited = new Set(sightings.flatMap(({ awaits }) => awaits.map(refKey)));
  const hooks = [...snapshot.workloads, ...snapshot.pods].filter(({ metadata }) => metadata.annotations?.["helm.sh/hook"]);
  for (const hook of hooks) awaited.add(refKey(itemRef(hook)));
  const rank = ({ ref, owner }: Workload): number => (awaited.has(refKey(ref)) ? 0 : owner ? 1 : 2);
  // A pod that may only be starting is left alone, and so is one that is neither sick nor any business of Flux's.
  const readable = [...workloads.values()].filter(
    (each) => each.pod?.ran && allows(each.ref.namespace) && (each.sick || (!each.tentative && rank(each) < 2)),
  );
  const minute = Math.floor(Date.parse(snapshot.observedAt) / MINUTE_MS);
  const chosen: Workload[] = [];
  for (const same of Map.groupBy(
    readable.sort((a, b) => rank(a) - rank(b)),
    rank,
  ).values()) {
    const room = MAX_CONTAINERS - chosen.length;
    const from = (minute * room) % same.length;
    chosen.push(...[...same.slice(from), ...same.slice(0, from)].slice(0, room));
  }
  return chosen;
}

export class Excerpts {
  readonly #scope: LogScope;
  /** What the projection drops, by `namespace/pod/container`. */
  readonly #terminations = new Map<string, string>();
  readonly #probeOutputs = new Map<string, string>();

  constructor(scope: LogScope) {
    this.#scope = scope;
  }

  readonly #allows = (namespace = ""): boolean => (Array.isArray(this.#scope) ? this.#scope.includes(namespace) : this.#scope);

  /** Takes each whole object as it is listed. */
  note({ kind, metadata, status, involvedObject: about, message }: Whole): void {
    if (!this.#allows(metadata?.namespace)) return;
    const output = kind === "Event" ? readProbeWarning(message ?? "")?.output : undefined;
    if (output)
      this.#probeOutputs.set(`${about?.namespace}/${about?.name}/${/\{(.*)\}/.exec(about?.fieldPath ?? "")?.[1]}`, output);
    if (kind !== "Pod") return;
    for (const { name, state, lastState } of [...(status?.initContainerStatuses ?? []), ...(status?.containerStatuses ?? [])]) {
      const said = (state?.terminated ?? lastState?.terminated)?.message;
      if (said) this.#terminations.set(`${metadata?.namespace}/${metadata?.name}/${name}`, said);
    }
  }

  async addTo(snapshot: Snapshot, reads: Reads): Promise<void> {
    if (!this.#scope) return;
    const pods = new Map(snapshot.pods.map((pod) => [`${refKey(controllerOf(pod))}/${pod.metadata.name}`, pod]));
    await reads.each(workloadsToRead(snapshot, this.#allows), async (workload) => {
      const pod = pods.get(`${refKey(workload.ref)}/${workload.pod?.name}`);
      if (pod) pod.excerpt = excerptSchema.safeParse(await this.#excerptOf(pod, workload, reads)).data;
    });
  }

  async #excerptOf(pod: PodItem, { pod: shown, probed }: Workload, reads: Reads): Promise<Excerpt | undefined> {
    const { namespace, name } = itemRef(pod);
    const { container = "", crashed = false } = shown ?? {};
    const key = `${namespace}/${name}/${container}`;
    const status = [...(pod.status?.initContainerStatuses ?? []), ...(pod.status?.containerStatuses ?? [])].find(
      (each) => each.name === container,
    );
    // Until a container runs again, its present log is that of the run that ended, and the previous one may be gone.
    const runs = !crashed || status?.state?.running ? [crashed] : status?.state?.terminated ? [false, true] : [true, false];
    let log: Picked | undefined;
    for (const previous of runs) log ??= pickReason(await this.#tail(pod, container, previous, reads));
    const ended = crashed || !status?.state?.running;
    const termination = ended ? pickReason(this.#terminations.get(key) ?? "") : undefined;
    const probe = probed ? pickReason(this.#probeOutputs.get(key) ?? "") : undefined;
    const best = [log, termination].find((each) => each?.type === "error");
    if (probe && !best) return { container, ended, type: "probe", line: probe.line, around: log?.around ?? [] };
    const picked = best ?? termination ?? log;
    return picked && { container, ended, ...picked };
  }

  async #tail({ metadata: { namespace, name } }: PodItem, container: string, previous: boolean, reads: Reads): Promise<string> {
    const needs = { verb: "get", group: "", resource: "pods/log", namespace } as const;
    for (const lines of TAIL_LINES) {
      const query = new URLSearchParams({
        container,
        previous: `${previous}`,
        tailLines: `${lines}`,
        limitBytes: `${MAX_LOG_BYTES}`,
      });
      const log = String(
        (await reads.get(`/api/v1/namespaces/${namespace}/pods/${name}/log?${query}`, { needs, text: true })) ?? "",
      );
      // The kubelet answers in place of a log that it has removed, with the status 200.
      if (/^(unable to retrieve container logs for|failed to try resolving symlinks|failed to create fsnotify)/.test(log)) break;
      if (Buffer.byteLength(log) < MAX_LOG_BYTES) return log;
    }
    return "";
  }
}
