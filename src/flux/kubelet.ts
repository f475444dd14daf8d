// What the kubelet, the container runtime and the scheduler write, and the part of it that is the reason.
import { clippedInside } from "../incident/words.ts";

const MAX_GIST_LENGTH = 200;

export type ProbeType = "Liveness" | "Readiness" | "Startup";

const PROBE_WARNING = /^(Liveness|Readiness|Startup) probe (?:failed|errored)(?: and resulted in \w+ state)?:? ?/;

/** How a probe can fail, in the kubelet's own words. Any other text is the output of a probe's command. */
const PROBE_OUTCOMES: [pattern: RegExp, outcome: string][] = [
  [/^(?:HTTP probe failed with statuscode:|HTTP status) (\d{3})\b/, "HTTP status $1"],
  [
    /^(?:Get "[^"]{0,500}": )?(?:(?:dial|read) tcp \S{1,100}: )?(?:connect: |read: )?(connection refused|connection reset by peer|no route to host|EOF)$/,
    "$1",
  ],
  [
    /^(?:Get "[^"]{0,500}": |dial tcp \S{1,100}: ).{0,200}(?:Client\.Timeout|deadline exceeded|i\/o timeout)|^command (?:".{0,500}" )?timed out|^timeout: |^timed out$/,
    "timed out",
  ],
  [/^(?:Get "[^"]{0,500}": .{0,100})?(server gave HTTP response to HTTPS client|malformed HTTP response)/, "$1"],
  [/^(service unhealthy \(responded with "[A-Z_]{1,20}"\))/, "$1"],
  [
    /^(?:(?:rpc error|OCI runtime).{0,500}exec: )?("[\w./-]{1,100}"): (?:executable file not found|stat \S{1,100} no such file)/,
    "$1: executable file not found",
  ],
];

/** Reads a probe's warning. `output` is the application's own text. */
export function readProbeWarning(message: string): { type: ProbeType; outcome?: string; output?: string } | undefined {
  const [preamble, type] = PROBE_WARNING.exec(message) ?? [];
  if (!preamble) return undefined;
  const rest = message.slice(preamble.length).trim();
  const [pattern, outcome = ""] = PROBE_OUTCOMES.find(([each]) => each.test(rest)) ?? [];
  const found = pattern?.exec(rest)?.[0].replace(pattern, outcome);
  return { type: type as ProbeType, outcome: found, output: found ? undefined : rest };
}

/** The reasons of a pod's warnings that say why it cannot be created. */
export const CANNOT_CREATE = /^(Failed(Mount|AttachVolume|MapVolume|CreatePodSandBox)|NetworkNotReady)$/;

/** The reasons of a waiting container. */
export const CANNOT_PULL = /^(ErrImage\w+|ImagePullBackOff|InvalidImageName|ImageInspectError|RegistryUnavailable)$/;
export const CANNOT_START = /^(CreateContainer\w*Error|RunContainerError)$/;

/** The reasons of a terminated container that never ran, so that its message is the runtime's. */
export const NEVER_RAN = /^(StartError|ContainerCannotRun)$/;

/** A warning's text as it may leave the cluster, or nothing where Holdup has no use for it. A hook's quotes its command. */
export function warningText(reason: string, message: string): string | undefined {
  const probe = readProbeWarning(message);
  if (probe) return [`${probe.type} probe failed`, probe.outcome].filter(Boolean).join(": ");
  if (reason === "FailedPostStartHook") return "";
  const isUsed = CANNOT_CREATE.test(reason) || /^(FailedCreate|ProvisioningFailed)$/.test(reason);
  return isUsed || message.startsWith("Failed to pull image") ? message : undefined;
}

/** The layers that a reason comes wrapped in, and what differs from one pod or one try to the next. */
const WRAPPING: [pattern: RegExp, replacement: string][] = [
  [
    /rpc error: code = \w{1,50} desc = |Error response from daemon: |^Error(?: creating)?: |^\(combined from similar events\): /g,
    "",
  ],
  [/^Back-off pulling image "[^"]{0,1000}"(?:: |$)/, ""],
  [
    /(?:ErrImagePull|[Ff]ailed to (?:pull (?:and unpack )?image|resolve (?:reference|image)|apply default image tag|do request|copy)(?: "[^"]{0,1000}")?): /g,
    "",
  ],
  [/^\S{1,1000}: (?=not found$)/, ""],
  [/^failed to (?:create containerd task|start container).{0,300}(?:start container process|container process caused):? /, ""],
  [/: unknown$| \(pod: "[^"]{0,600}", container: [^)]{0,253}\)| in pod \S{1,600}\([\w-]{36}\)/g, ""],
  [/^(?:Mount|Attach|Map)Volume\.\w{1,40} failed for (volume "[^"]{1,253}") ?: /, "$1: "],
  [/(already used by) pod\(s\) .*/, "$1 another pod"],
  [/^Failed to create pod sandbox: | for sandbox "\w{1,64}"|read udp \S{1,100}: /g, ""],
  [/^(?:create Pod \S{1,253} in StatefulSet \S{1,253} failed error: )?[Pp]ods? "[^"]{0,253}" is (?:forbidden|invalid): /, ""],
  [/\.? (?:no new claims to deallocate|preemption: ).*|\.$/, ""],
];

export function gistOf(message: string | undefined): string {
  const line = (message ?? "").slice(0, 5000).replace(/\s+/g, " ").trim();
  return clippedInside(
    WRAPPING.reduce((rest, [pattern, replacement]) => rest.replace(pattern, replacement), line),
    MAX_GIST_LENGTH,
  );
}

/** A statement, and after it the gist of a message if there is one. */
export function explained(statement: string, message: string | undefined): string {
  return [statement, gistOf(message)].filter(Boolean).join(": ");
}
