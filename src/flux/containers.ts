// Why one container of a pod is not ready.
import { SECOND_MS } from "../incident/time.ts";
import { CANNOT_PULL, CANNOT_START, explained, gistOf, NEVER_RAN, type ProbeType, readProbeWarning } from "./kubelet.ts";
import type { ContainerStatus, PodItem, WarningItem } from "./snapshot-pods.ts";
import type { Container, Probe } from "./snapshot-workloads.ts";

/** A container that its liveness probe kills before it has started. */
export interface LivenessKill {
  container: string;
  /** The container's place in the pod's list. */
  index: number;
  probe: Probe;
  budgetSeconds: number;
  cpuLimit?: string;
}

/** A container that was killed at its memory limit. */
export interface MemoryKill {
  container: string;
  init: boolean;
  limit: string;
}

export interface ContainerFault {
  why: string;
  /** `blocked`: it never ran. `exited`: it ended by itself. `killed`: it was stopped. `running`: it runs, and is not ready. */
  type: "blocked" | "exited" | "killed" | "running";
  /** One of its probes fails. */
  probed?: true;
  livenessKill?: LivenessKill;
  memoryKill?: MemoryKill;
}

export interface Examined {
  pod: PodItem;
  status: ContainerStatus;
  spec?: Container;
  init: boolean;
  /** The container's own, the latest first. */
  warnings: WarningItem[];
  /** How long its present run has lasted, if it runs. */
  runningSeconds: number;
}

type Ended = NonNullable<NonNullable<ContainerStatus["state"]>["terminated"]>;

/** The exit codes of a process that was asked to stop, or killed. Any other is a crash. */
const STOPPED = new Set([0, 137, 143]);

const EXIT_CODES: Record<number, string> = {
  126: "a command cannot be run",
  127: "a command was not found",
  132: "SIGILL, an instruction that the node's CPU lacks",
  134: "SIGABRT",
  135: "SIGBUS",
  137: "killed by SIGKILL",
  139: "SIGSEGV, a segmentation fault",
  143: "stopped by SIGTERM",
};

/** A probe that gets such an answer is set wrongly, and more time would not help. */
const WRONG_PROBE = /HTTP status 4|not found|HTTP response/;

/** How many seconds a probe allows a container to start. */
export function budgetOf({ initialDelaySeconds = 0, periodSeconds = 10, failureThreshold = 3 }: Probe): number {
  return initialDelaySeconds + periodSeconds * failureThreshold;
}

function secondsOf({ startedAt, finishedAt }: Ended): number {
  return (Date.parse(finishedAt ?? "") - Date.parse(startedAt ?? "")) / SECOND_MS;
}

function labelOf({ status, init }: Examined): string {
  return `${init ? "init container" : "container"} ${status.name}`;
}

function portOf(probe: Probe | undefined): number | string | undefined {
  return (probe?.httpGet ?? probe?.tcpSocket ?? probe?.grpc)?.port;
}

/** What a probe asks and what it gets, in brackets. Nothing, if no warning says that it fails. */
function probeFailure({ spec, warnings }: Examined, type: ProbeType): string | undefined {
  const warning = warnings.map(({ message = "" }) => readProbeWarning(message)).find((each) => each?.type === type);
  if (!warning) return undefined;
  const {
    httpGet,
    tcpSocket,
    grpc,
    timeoutSeconds = 1,
  } = { Liveness: spec?.livenessProbe, Readiness: spec?.readinessProbe, Startup: spec?.startupProbe }[type] ?? {};
  const port = (tcpSocket ?? grpc)?.port;
  const asked = httpGet ? `GET ${httpGet.path ?? "/"} on port ${httpGet.port}` : port && `port ${port}`;
  const outcome = warning.outcome === "timed out" && spec ? `timed out after ${timeoutSeconds} s` : warning.outcome;
  const detail = [asked, outcome].filter(Boolean).join(": ");
  return detail && ` (${detail})`;
}

function probeKill(it: Examined, ended: Ended): ContainerFault | undefined {
  const { pod, spec, status } = it;
  // A Go program that is the container's first process, and does not handle SIGTERM, exits with 2. So does one that panics.
  const mayBeGo = ended.exitCode === 2;
  if (!STOPPED.has(ended.exitCode ?? -1) && !mayBeGo) return undefined;
  const graceSeconds = mayBeGo ? 0 : (pod.spec?.terminationGracePeriodSeconds ?? 30);
  const livedSeconds = secondsOf(ended);
  const mayHaveKilled = (probe: Probe): boolean => livedSeconds >= budgetOf(probe) - (probe.periodSeconds ?? 10) - 1;
  // A container that lived much longer than the budget had started, and was killed for hanging.
  const atBudget = (probe: Probe): boolean =>
    mayHaveKilled(probe) &&
    livedSeconds <= budgetOf(probe) + (probe.periodSeconds ?? 10) + (probe.timeoutSeconds ?? 1) + graceSeconds;
  const killedBy = (probe: string): string => `${labelOf(it)} is killed by its ${probe} probe`;
  const { livenessProbe: probe, startupProbe } = spec ?? {};
  const startup = probeFailure(it, "Startup");
  if (startupProbe && startup !== undefined && atBudget(startupProbe))
    return {
      type: "killed",
      probed: true,
      why: `${killedBy("startup")}, which allows it ${budgetOf(startupProbe)} s to start${startup}`,
    };
  const liveness = probeFailure(it, "Liveness");
  if (!probe || !mayHaveKilled(probe)) return undefined;
  if (mayBeGo && (liveness === undefined || !atBudget(probe))) return undefined;
  // While it is starting, it would fail its readiness probe too.
  const servesElsewhere =
    liveness !== undefined &&
    probeFailure(it, "Readiness") === undefined &&
    (portOf(spec?.readinessProbe) ?? portOf(probe)) !== portOf(probe);
  const tooSlow = !startupProbe && atBudget(probe) && !WRONG_PROBE.test(liveness ?? "") && !servesElsewhere;
  // Warnings expire, and a signal at just that time is evidence enough.
  if (liveness === undefined && !(tooSlow && ended.exitCode !== 0)) return undefined;
  if (!tooSlow) return { type: "killed", probed: true, why: `${killedBy("liveness")}${liveness}` };
  const [budgetSeconds, cpuLimit] = [budgetOf(probe), spec?.resources?.limits?.cpu?.toString()];
  const index = pod.spec?.containers?.findIndex(({ name }) => name === status.name) ?? -1;
  return {
    type: "killed",
    probed: true,
    why: `${killedBy("liveness")}, which allows it ${budgetSeconds} s to start${liveness ?? ""}`,
    livenessKill: { container: status.name, index, probe, budgetSeconds, cpuLimit },
  };
}

function endedFault(it: Examined, ended: Ended): ContainerFault {
  const { pod, spec, status, init, warnings } = it;
  const { reason = "", exitCode = 0, message } = ended;
  const label = labelOf(it);
  if (NEVER_RAN.test(reason)) return { type: "blocked", why: explained(`${label} cannot start`, message) };
  if (reason === "OOMKilled") {
    const limit = spec?.resources?.limits?.memory?.toString();
    if (!limit) return { type: "killed", why: `${label} runs out of memory (OOMKilled), with no limit of its own` };
    const memoryKill = { container: status.name, init, limit };
    return { type: "killed", why: `${label} is killed at its memory limit of ${limit} (OOMKilled)`, memoryKill };
  }
  const hook =
    status.state?.waiting?.reason === "PostStartHookError" || warnings.some((each) => each.reason === "FailedPostStartHook");
  if (hook && STOPPED.has(exitCode)) return { type: "killed", why: `${label} is killed because its postStart hook fails` };
  const runsOnce = init || pod.status?.phase === "Failed" || pod.metadata.ownerReferences?.[0]?.kind === "Job";
  const meaning = EXIT_CODES[exitCode] ? ` (${EXIT_CODES[exitCode]})` : "";
  const how =
    exitCode === 0
      ? "exits with 0, though it should keep running"
      : `${runsOnce ? "fails" : "crashes"} with exit code ${exitCode}${meaning}`;
  return probeKill(it, ended) ?? { type: "exited", why: `${label} ${how}` };
}

function runningFault(it: Examined): ContainerFault | undefined {
  const { status, spec, init, pod } = it;
  const type = status.started === false && spec?.startupProbe ? "Startup" : "Readiness";
  const failure = probeFailure(it, type);
  if (failure !== undefined)
    return { type: "running", probed: true, why: `${labelOf(it)} runs, but its ${type.toLowerCase()} probe fails${failure}` };
  const shouldEnd = (init && spec?.restartPolicy !== "Always") || pod.metadata.ownerReferences?.[0]?.kind === "Job";
  if (shouldEnd) return { type: "running", why: `${labelOf(it)} is still running` };
  return (
    spec?.readinessProbe && { type: "running", why: `${labelOf(it)} runs, but has not passed its ${type.toLowerCase()} probe` }
  );
}

function pullFault({ spec, status, warnings }: Examined): ContainerFault {
  const { message } = status.state?.waiting ?? {};
  // While it backs off, an older kubelet gives the reason only in a warning.
  const detailed = gistOf(message) ? message : warnings.find((each) => each.message?.startsWith("Failed to pull"))?.message;
  const image = spec?.image ?? /image "([^"]+)"/.exec(message ?? "")?.[1];
  return {
    type: "blocked",
    why: explained(`${image ? `image ${image}` : `the image of ${status.name}`} cannot be pulled`, detailed),
  };
}

export function containerFault(it: Examined): ContainerFault | undefined {
  const { state, lastState } = it.status;
  const { reason = "", message } = state?.waiting ?? {};
  if (CANNOT_PULL.test(reason)) return pullFault(it);
  if (CANNOT_START.test(reason)) return { type: "blocked", why: explained(`${labelOf(it)} cannot start`, message) };
  const ended = state?.terminated ?? lastState?.terminated;
  // A container that has outlived its last run by far has got past what ended that, and one that lived for days was not at fault.
  const outlived = it.runningSeconds > Math.min(2 * ((ended && secondsOf(ended)) || 0) + 60, 3600);
  if (ended && !outlived) return endedFault(it, ended);
  if (reason === "CrashLoopBackOff") return { type: "exited", why: `${labelOf(it)} crashes` };
  return state?.running ? runningFault(it) : undefined;
}
