import * as z from "zod";

export const causeSchema = z.enum([
  "workload-not-ready",
  "workload-failed",
  "dependency-not-ready",
  "missing-crd",
  "invalid-cel",
  "cel-evaluation",
  "webhook-unavailable",
  "webhook-denied",
  "api-unavailable",
  "source-unavailable",
  "source-auth",
  "artifact-unavailable",
  "chart-not-found",
  "helm-failed",
  "build-failed",
  "decryption-failed",
  "invalid-manifest",
  "forbidden",
  "timeout-unattributed",
  "cluster-silent",
  "other",
]);

export type Cause = z.infer<typeof causeSchema>;

/** Something that many objects rely on is away. Such a fault is often a blip. */
export const OUTAGE_CAUSES: ReadonlySet<Cause> = new Set([
  "webhook-unavailable",
  "api-unavailable",
  "source-unavailable",
  "artifact-unavailable",
]);

/** The manifests are at fault, so a commit that ends the failure has fixed it. */
export const MANIFEST_CAUSES: ReadonlySet<Cause> = new Set([
  "missing-crd",
  "invalid-cel",
  "cel-evaluation",
  "webhook-denied",
  "chart-not-found",
  "helm-failed",
  "build-failed",
  "decryption-failed",
  "invalid-manifest",
  "forbidden",
]);

export const WORKLOAD_CAUSES: ReadonlySet<Cause> = new Set(["workload-not-ready", "workload-failed"]);
