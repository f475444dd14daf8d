import { releaseNamespace } from "../helm.ts";
import { readWaitList } from "../wait-list.ts";
import { cause, type FaultKind, nuance } from "./kind.ts";
import { readCelSyntax, readTermination } from "./readers.ts";

/** Health checks, and Helm's wait. The words for a workload follow from its pods, and are in `wording/workloads.ts`. */
export const CHECKING: FaultKind[] = [
  cause("invalid-cel", /failed to parse the CEL expression|failed to create custom status evaluator/, {
    reason: /^InvalidCELExpression$/,
    read: readCelSyntax,
    brief: "{root} [has|had] an invalid CEL expression",
    hint: "Flux will not retry until the expression is corrected.",
    next: "kubectl get {reporter} -o yaml",
  }),
  cause(
    "workload-not-ready",
    /timeout waiting for:? \[|stalled resources: \[|Health check (timed out|failed) for \[| not ready[.,] (status|name): /,
    { read: (said) => readWaitList(said, releaseNamespace(said)) },
  ),
  cause("workload-not-ready", / termination timeout/, { read: readTermination }),
  nuance("terminating", ["workload-not-ready"], /status: 'Terminating'| termination timeout/, {
    unless: /status: '(?!Terminating)/,
    brief: "{root} is still being deleted",
    full: "The deletion of {blockers} [has|had] not finished",
    hint: "Its finalizers say what it waits for.",
    next: "kubectl get {root} -o yaml",
  }),
  nuance("status-unknown", ["workload-not-ready"], /status: 'Unknown'/, {
    unless: /status: '(?!Unknown)/,
    brief: "Flux cannot read the status of {root}",
    full: "Flux [cannot|could not] read the status of {blockers}",
    next: [],
  }),
  cause("cel-evaluation", /failed to evaluate (the CEL expression|dependency)/, {
    brief: "the health expression for {root} cannot be evaluated",
    full: "The CEL expression that judges {root} [fails|failed]",
    next: "kubectl get {root} -o yaml",
  }),
];
