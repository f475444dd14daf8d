import * as z from "zod";

/** What Holdup knows of a cause. Its words are in `flux/faults/`. */
interface CauseFacts {
  /**
   * What is at fault. An `outage` is of something that many objects rely on. A fault of the `manifest` counts as fixed
   * by any commit that ends it.
   */
  nature: "workload" | "manifest" | "outage" | "credential" | "unknown";
  /** The step of a run at which Flux meets it, unless a health check reported it. */
  step: "fetch" | "build" | "apply";
  /**
   * Whether it passes by itself within a moment, and so must last before it is posted. A host sometimes refuses a good
   * credential once, and an index sometimes lags behind a new chart.
   */
  blip: "often" | "sometimes" | "never";
}

export const CAUSES = {
  "workload-not-ready": { nature: "workload", step: "apply", blip: "never" },
  "workload-failed": { nature: "workload", step: "apply", blip: "never" },
  "dependency-not-ready": { nature: "unknown", step: "apply", blip: "never" },
  "missing-crd": { nature: "manifest", step: "apply", blip: "never" },
  "invalid-cel": { nature: "manifest", step: "fetch", blip: "never" },
  "cel-evaluation": { nature: "manifest", step: "apply", blip: "never" },
  "webhook-unavailable": { nature: "outage", step: "apply", blip: "often" },
  "webhook-denied": { nature: "manifest", step: "apply", blip: "never" },
  "api-unavailable": { nature: "outage", step: "fetch", blip: "often" },
  "source-unavailable": { nature: "outage", step: "fetch", blip: "often" },
  "source-auth": { nature: "credential", step: "fetch", blip: "sometimes" },
  "artifact-unavailable": { nature: "outage", step: "fetch", blip: "often" },
  "chart-not-found": { nature: "manifest", step: "fetch", blip: "sometimes" },
  "helm-failed": { nature: "manifest", step: "apply", blip: "never" },
  "build-failed": { nature: "manifest", step: "build", blip: "never" },
  "decryption-failed": { nature: "manifest", step: "build", blip: "never" },
  "invalid-manifest": { nature: "manifest", step: "apply", blip: "never" },
  forbidden: { nature: "manifest", step: "apply", blip: "never" },
  "timeout-unattributed": { nature: "unknown", step: "apply", blip: "never" },
  "cluster-silent": { nature: "unknown", step: "apply", blip: "never" },
  other: { nature: "unknown", step: "apply", blip: "never" },
} as const satisfies Record<string, CauseFacts>;

export type Cause = keyof typeof CAUSES;
export type Nature = CauseFacts["nature"];

export const causeSchema = z.enum(Object.keys(CAUSES) as [Cause, ...Cause[]]);

export function isOutage(cause: Cause): boolean {
  return CAUSES[cause].nature === "outage";
}

export function isWorkloadFault(cause: Cause): boolean {
  return CAUSES[cause].nature === "workload";
}
