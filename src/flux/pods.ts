// Why a pod is not ready.
import { MAX_WHY_LENGTH } from "../incident/incident.ts";
import { MINUTE_MS, SECOND_MS } from "../incident/time.ts";
import { clippedInside } from "../incident/words.ts";
import { type ContainerFault, containerFault, type LivenessKill, type MemoryKill } from "./containers.ts";
import { CANNOT_CREATE, explained, gistOf } from "./kubelet.ts";
import { conditionOf } from "./snapshot-fields.ts";
import type { ContainerStatus, Excerpt, PodItem, WarningItem } from "./snapshot-pods.ts";

export { budgetOf, type LivenessKill } from "./containers.ts";

/** Until then, a container that runs and is not ready may only be starting. */
const STARTING_SECONDS = 90;

/** A pod that has failed stays until somebody deletes it, long after its replacement has started. */
const FAILED_POD_COUNTS_MS = 15 * MINUTE_MS;

const LEAST_QUOTE_LENGTH = 100;

export interface PodHealth {
  /** Crash-looping, restarted twice, or unable to be pulled, created or scheduled. */
  sick: boolean;
  restarted: boolean;
  /** Its start stays the same while the fault does. What a warning or a log adds comes at its end. */
  why?: string;
  /** A healthy pod that is starting would show the same `why`. */
  tentative?: boolean;
  /** `why` tells of a probe that fails. */
  probed?: boolean;
  /** The lines around the one that `why` quotes. */
  log?: string[];
  livenessKill?: LivenessKill;
  memoryKill?: MemoryKill;
  /** The container that shows the fault. `ran`: it has a log. `crashed`: so has an earlier run, which shows the fault. */
  pod?: { name: string; container?: string; ran?: boolean; crashed?: boolean };
}

/** What else a snapshot shows that bears on a pod. */
export interface Surroundings {
  now: number;
  /** The pod's own, the latest first. */
  warnings: WarningItem[];
  /** Why one of its claims is not bound. */
  claim?: string;
}

/** The last line of a log is no evidence against a container that something else has stopped. */
function withExcerpt({ why, type }: ContainerFault, excerpt: Excerpt | undefined): Pick<PodHealth, "why" | "log"> {
  if (!excerpt?.line || type === "blocked" || excerpt.ended === (type === "running")) return { why };
  const log = excerpt.around.length > 0 ? excerpt.around : undefined;
  if (excerpt.type === "last" && type === "killed") return { why, log };
  const lead = {
    error: type === "exited" ? ":" : ", and it logs",
    earlier: ", and has logged",
    last: ", and its last line is",
    probe: ", and the probe prints",
  };
  const start = `${clippedInside(why, MAX_WHY_LENGTH - LEAST_QUOTE_LENGTH)}${lead[excerpt.type]} `;
  return { why: `${start}"${clippedInside(excerpt.line, MAX_WHY_LENGTH - start.length - 2)}"`, log };
}

function containerHealth(pod: PodItem, status: ContainerStatus, init: boolean, { now, warnings }: Surroundings): PodHealth {
  const { name, state, lastState, restartCount = 0 } = status;
  const runningSeconds = (now - Date.parse(state?.running?.startedAt ?? "")) / SECOND_MS || 0;
  const fault = containerFault({
    pod,
    status,
    init,
    runningSeconds,
    spec: (init ? pod.spec?.initContainers : pod.spec?.containers)?.find((each) => each.name === name),
    warnings: warnings.filter(({ involvedObject: { fieldPath } }) => !fieldPath || fieldPath.endsWith(`{${name}}`)),
  });
  const looping = fault?.type === "blocked" || state?.waiting?.reason === "CrashLoopBackOff" || restartCount >= 2;
  // A pod that has finished restarts no more. Its Job decides whether to try again.
  const health = { sick: looping && pod.status?.phase !== "Failed", restarted: restartCount > 0 };
  if (!fault) return health;
  const ran = fault.type !== "blocked";
  return {
    ...health,
    ...withExcerpt(fault, pod.excerpt?.container === name ? pod.excerpt : undefined),
    tentative: (fault.type === "running" && runningSeconds < STARTING_SECONDS) || undefined,
    probed: fault.probed,
    livenessKill: fault.livenessKill,
    memoryKill: fault.memoryKill,
    pod: {
      name: pod.metadata.name,
      container: name,
      ran,
      crashed: ran && fault.type !== "running" && Boolean(lastState?.terminated),
    },
  };
}

/** The one that says the most. Of equals, the first. */
export function worstOf<T extends PodHealth>(all: T[]): T | undefined {
  const rank = ({ sick, why, tentative, log }: PodHealth): number =>
    (sick ? 8 : 0) + (why ? 2 : 0) + (why && !tentative ? 4 : 0) + (log ? 1 : 0);
  return all.toSorted((a, b) => rank(b) - rank(a))[0];
}

function unscheduled(pod: PodItem, claim: string | undefined): Omit<PodHealth, "restarted"> | undefined {
  const { status, reason, message = "" } = conditionOf(pod, "PodScheduled") ?? {};
  if (status === "True" || pod.status?.phase === "Running") return undefined;
  const sick = reason === "Unschedulable";
  if (claim && (!sick || /PersistentVolumeClaims|persistent volumes/.test(message)))
    return { sick, why: claim, tentative: !sick };
  if (reason === "SchedulingGated") return { sick, why: "a scheduling gate holds its pod back" };
  if (!sick) return undefined;
  const requested = (["cpu", "memory"] as const)
    .filter((resource) => message.includes(`Insufficient ${resource}`))
    .flatMap((resource) => {
      const amounts = pod.spec?.containers?.flatMap(({ resources }) => resources?.requests?.[resource] ?? []) ?? [];
      return amounts.length > 0 ? [`${amounts.join(" + ")} ${resource}`] : [];
    });
  const needs = requested.length > 0 ? `, which requests ${requested.join(" and ")}` : "";
  return { sick, why: explained(`its pod${needs}${needs && ","} cannot be scheduled`, message) };
}

function uncreated(pod: PodItem, statuses: ContainerStatus[], warnings: WarningItem[]): Omit<PodHealth, "restarted"> | undefined {
  const creating = ({ state }: ContainerStatus): boolean =>
    /^(ContainerCreating|PodInitializing|)$/.test(state?.waiting?.reason ?? "-");
  if (pod.status?.phase !== "Pending" || !statuses.every(creating)) return undefined;
  const all = warnings.filter(({ reason = "" }) => CANNOT_CREATE.test(reason));
  // The kubelet also says that it has given up waiting, and not for what reason.
  const warning = all.find(({ message }) => !message?.startsWith("Unable to attach or mount")) ?? all[0];
  if (!warning) return undefined;
  const action = /Attach/.test(warning.reason ?? "") ? "attach" : /Mount|Map/.test(warning.reason ?? "") && "mount";
  const [, volume = "a volume", rest] = /^(?:(volume "[^"]+"): )?(.*)/.exec(gistOf(warning.message)) ?? [];
  return { sick: true, why: explained(`its pod cannot ${action ? `${action} ${volume}` : "be created"}`, rest) };
}

function endedAt({ metadata, status }: PodItem): number {
  const times = [metadata.creationTimestamp, ...(status?.conditions ?? []).map((each) => each.lastTransitionTime)];
  return Math.max(...times.map((time) => Date.parse(time ?? "") || 0));
}

export function podHealth(pod: PodItem, surroundings: Surroundings): PodHealth {
  const { now, warnings, claim } = surroundings;
  const { phase, reason, message, initContainerStatuses: inits, containerStatuses: mains } = pod.status ?? {};
  const { name, deletionTimestamp, ownerReferences } = pod.metadata;
  const quiet = { sick: false, restarted: false };
  if (deletionTimestamp)
    return now - Date.parse(deletionTimestamp) > MINUTE_MS
      ? { ...quiet, why: "an old pod does not finish terminating", tentative: true, pod: { name } }
      : quiet;
  const runsOnce = !ownerReferences?.length || ownerReferences[0]?.kind === "Job";
  if (phase === "Failed" && !runsOnce && now - endedAt(pod) > FAILED_POD_COUNTS_MS) return quiet;
  if (phase === "Failed" && reason)
    return {
      ...quiet,
      why: explained(reason === "Evicted" ? "its pod is evicted" : `its node ends its pod (${reason})`, message),
      pod: { name },
    };

  const statuses = [...(inits ?? []), ...(mains ?? [])];
  const whole = unscheduled(pod, claim) ?? uncreated(pod, statuses, warnings);
  // A new pod often waits a moment for a node or a volume.
  const isNew = now - Date.parse(pod.metadata.creationTimestamp ?? "") < MINUTE_MS;
  if (whole) return { ...quiet, ...whole, tentative: whole.tentative || isNew || undefined, pod: { name } };
  const all = statuses.flatMap((status) => {
    const init = inits?.includes(status) ?? false;
    const done = status.state?.terminated?.exitCode === 0 && (init || runsOnce || !status.restartCount);
    // A Job's container is ready for as long as it runs.
    const well = status.ready && (init || ownerReferences?.[0]?.kind !== "Job");
    return done || well ? [] : [containerHealth(pod, status, init, surroundings)];
  });
  const gates = conditionOf(pod, "Ready");
  if (all.length === 0 && gates?.reason === "ReadinessGatesNotReady")
    return { ...quiet, why: explained("its pod waits for a readiness gate", gates.message), tentative: true, pod: { name } };
  return worstOf(all) ?? quiet;
}
