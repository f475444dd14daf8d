import { isRelease } from "../flux/kinds.ts";
import type { LivenessKill } from "../flux/pods.ts";
import type { Ref } from "../incident/ref.ts";
import { SECOND_MS } from "../incident/time.ts";
import { span } from "../incident/words.ts";
import { type Cure, type Facts, prose, type Subject } from "./facts.ts";
import { placed, podPatch } from "./workload-patch.ts";

const PERIOD_SECONDS = 5;
const BUDGET_FACTOR = 3.75;
const LOW_CPU_CORES = 0.5;

/** Several times the present budget. Where the timeout allows, it also stays well inside that. */
function startupBudget(presentSeconds: number, timeoutSeconds: number): number {
  const wanted = presentSeconds * BUDGET_FACTOR;
  const room = timeoutSeconds * 0.6;
  return PERIOD_SECONDS * Math.ceil((room >= 2 * presentSeconds ? Math.min(wanted, room) : wanted) / PERIOD_SECONDS);
}

function cores(quantity: string): number {
  return Number.parseFloat(quantity) / (quantity.endsWith("m") ? 1000 : 1);
}

/** A snapshot leaves a probe's command and headers out, so such a probe is copied where it stands, by a JSON patch. */
function workloadPatch(root: Ref, { container, index, probe }: LivenessKill, budgetSeconds: number): object {
  const timing = { periodSeconds: PERIOD_SECONDS, failureThreshold: budgetSeconds / PERIOD_SECONDS };
  const { httpGet, tcpSocket, grpc, timeoutSeconds = 1 } = probe;
  if (httpGet ?? tcpSocket ?? grpc) {
    const containers = [{ name: container, startupProbe: { httpGet, tcpSocket, grpc, timeoutSeconds, ...timing } }];
    return podPatch(root, { containers });
  }
  const path = `/spec/template/spec/containers/${index}`;
  const settings = Object.entries({ initialDelaySeconds: 0, ...timing });
  return [
    { op: "copy", from: `${path}/livenessProbe`, path: `${path}/startupProbe` },
    ...settings.map(([field, value]) => ({ op: "add", path: `${path}/startupProbe/${field}`, value })),
  ];
}

/** The kinds whose pods come from a template that a patch can change. */
export const PROBED_KINDS = ["Deployment", "StatefulSet", "DaemonSet"];

/** The cure for a container whose liveness probe leaves it too little time to start. */
export function startupProbeCure(root: Ref, reporter: Subject, kill: LivenessKill): Cure {
  const { initialDelaySeconds = 0, periodSeconds = 10, failureThreshold = 3 } = kill.probe;
  const timeoutSeconds = (reporter.gate?.timeoutMs ?? Number.POSITIVE_INFINITY) / SECOND_MS;
  const budget = startupBudget(kill.budgetSeconds, timeoutSeconds);
  const timeout = budget > timeoutSeconds * 0.7 ? `${Math.ceil(budget / 30)}m` : undefined;
  const change = workloadPatch(root, kill, budget);
  const list = isRelease(reporter.ref) ? "postRenderers" : Array.isArray(change) && "patches";
  return {
    summary: `give ${root.name} a startup probe; its liveness probe allows only ${kill.budgetSeconds} s to start.`,
    detail: prose(
      `The liveness probe allows container ${kill.container} ${kill.budgetSeconds} s to start (${initialDelaySeconds} s initial delay + ${periodSeconds} s × ${failureThreshold} failures), then kills it, and each restart begins again.`,
      `This startup probe allows ${budget} s.`,
      timeout &&
        `That does not fit ${reporter.ref.name}'s timeout of ${span(timeoutSeconds * SECOND_MS)}, so raise it to ${timeout}.`,
      "Liveness takes over once the container has started, so a later hang is still caught as quickly; loosening liveness would slow that for good.",
      kill.cpuLimit !== undefined &&
        cores(kill.cpuLimit) <= LOW_CPU_CORES &&
        `The CPU limit of ${kill.cpuLimit} is low, and may be why it starts slowly.`,
      "The change replaces the pods.",
      list && `Keep any ${list} that ${reporter.ref.name} already has.`,
    ),
    ...placed(reporter, root, change, timeout),
  };
}

export function addStartupProbe({ root, reporter, pods }: Facts): Cure | undefined {
  const kill = pods?.livenessKill;
  return kill && reporter && PROBED_KINDS.includes(root.kind) ? startupProbeCure(root, reporter, kill) : undefined;
}
