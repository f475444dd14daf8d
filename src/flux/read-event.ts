import type { Cause } from "../incident/cause.ts";
import { redact } from "../incident/redact.ts";
import { type Ref, toRef } from "../incident/ref.ts";
import { durationMs } from "../incident/time.ts";
import { clipped } from "../incident/words.ts";
import type { FluxEvent } from "./event.ts";
import type { Fault } from "./fault.ts";
import { isApplier, isRelease, isSource, kindOf, refFromPath } from "./kinds.ts";
import { readError } from "./read-error.ts";

const MAX_CHANGES = 25_000;

export interface Applied {
  ref: Ref;
  action: "created" | "configured" | "deleted";
}

/** What an event says of its object. */
export type Reading =
  | { type: "failed"; fault: Fault; changes?: Applied[] }
  | { type: "waiting"; on?: Ref }
  | { type: "applied"; changes: Applied[] }
  | { type: "deleted"; changes: Applied[] }
  | { type: "reconciled"; runMs?: number; intervalMs?: number }
  | { type: "passed"; runMs?: number }
  | { type: "succeeded"; tested?: boolean }
  | { type: "fetched"; subject?: string; originRevision?: string }
  | { type: "rolled-back"; how: "rollback" | "uninstall" }
  /** A newer revision cut a health check or Helm's wait short. A release's error just before this was no failure. */
  | { type: "cancelled" }
  | { type: "nothing" };

/** Warnings that arrive as errors, and block nothing. */
const HARMLESS = /^(DriftDetected|DriftCorrectionFailed|NamespaceCheckSkipped|InventoryBuildFailed)$/;
const CHANGE = /^([A-Za-z][\w.-]{0,253})\/(\S{1,507}) (created|configured|deleted|marked for deletion)\r?$/gm;

function changesIn(message: string): Applied[] {
  const changes: Applied[] = [];
  for (const [, kind = "", path = "", verb] of message.matchAll(CHANGE)) {
    const action = verb === "created" || verb === "configured" ? verb : "deleted";
    if (changes.push({ ref: refFromPath(kindOf(kind), path), action }) >= MAX_CHANGES) break;
  }
  return changes;
}

/** Reads what a dependent waits for. A Kustomization names it only in its condition, never in its event. */
export function readWait(object: Ref, reason: string, message: string): Reading | undefined {
  const text = message.slice(0, 1000);
  if (isSource(object)) return undefined;
  const chart = /^HelmChart '([^']+)' is not ready$/.exec(text)?.[1];
  if (chart) return { type: "waiting", on: refFromPath("HelmChart", chart) };
  if (
    reason !== "DependencyNotReady" &&
    !/^(dependencies do not meet ready condition|dependency '|unable to get '\S+' dependency)/i.test(text)
  )
    return undefined;
  // A ResourceSet can depend on any kind, and writes `apiVersion/Kind/namespace/name`.
  const [, kind, rest] = /dependency (?:[\w.-]{1,253}\/){1,2}?([A-Z]\w{0,62})\/(\S{1,507}) not /.exec(text) ?? [];
  if (kind && rest) return { type: "waiting", on: refFromPath(kind, rest) };
  const [, after, before] = /dependency '([^']+)'|'([^']+)' dependency/.exec(text) ?? [];
  const path = after ?? before;
  return { type: "waiting", on: path ? refFromPath(object.kind, path, object.namespace) : undefined };
}

function readApplier({ reason, message }: FluxEvent): Reading {
  const [, run, interval] = /^Reconciliation finished in ([^\s,]{1,30})(?:, next run in (\S{1,30}))?/.exec(message) ?? [];
  if (run || /^(Update completed$|Flux \S{1,60} (installed|updated)\n)/.test(message))
    return { type: "reconciled", runMs: durationMs(run), intervalMs: durationMs(interval) };
  if (message.startsWith("Health check passed"))
    return { type: "passed", runMs: durationMs(/ in (\S{1,30})/.exec(message)?.[1]) };
  if (reason === "HealthCheckCanceled" && /^Health checks cancel/.test(message)) return { type: "cancelled" };
  const changes = changesIn(message);
  if (changes.length === 0) return reason === "ReconciliationSucceeded" ? { type: "reconciled" } : { type: "nothing" };
  // A run prunes under the reason Progressing. The finalizer prunes under whatever reason the object last had.
  const final = !/^(Progressing|ApplySucceeded|info|)$/.test(reason) && changes.every(({ action }) => action === "deleted");
  return { type: final ? "deleted" : "applied", changes };
}

function readRelease({ reason, message }: FluxEvent): Reading {
  if (/^(Install|Upgrade|Test)Succeeded$/.test(reason) || /^Helm (install|upgrade|test) succeeded/.test(message))
    return { type: "succeeded", tested: message.startsWith("Helm test") };
  if (reason === "HealthCheckCanceled") return { type: "cancelled" };
  const undone = /^Helm (rollback|uninstall)/.exec(message)?.[1];
  return undone ? { type: "rolled-back", how: undone === "rollback" ? "rollback" : "uninstall" } : { type: "nothing" };
}

function readSource({ involvedObject, reason, message }: FluxEvent): Reading {
  if (reason === "NewArtifact" || (reason === "info" && /^(Fetched revision|stored )/.test(message))) {
    const subject = /^stored artifact for commit '(.*)'$/.exec(message.slice(0, 2000))?.[1];
    const originRevision = /, origin revision '([^']{1,300})'$/.exec(message.slice(0, 2000))?.[1];
    return { type: "fetched", subject: subject && clipped(redact(subject), 120), originRevision };
  }
  // Image automation's early versions give no reason but the severity.
  return /^(Succeeded|ArtifactUpToDate|Ready|(Chart|GitOperation|BucketOperation|Reconciliation)\w*Succeeded)$/.test(reason) ||
    (reason === "info" && involvedObject.kind.startsWith("Image"))
    ? { type: "succeeded" }
    : { type: "nothing" };
}

/** Reads one event by itself, in time linear in its length. `freeOfSecrets`: no Secret feeds its object. */
export function readEvent(event: FluxEvent, freeOfSecrets = false): Reading {
  const { involvedObject: object, severity, reason, message } = event;
  if (severity === "trace" || HARMLESS.test(reason)) return { type: "nothing" };
  // One that is deleted while it waits lists what it has pruned under the reason of its wait.
  const wait = readWait(object, reason, message);
  if (wait && (severity === "error" || changesIn(message).length === 0)) return wait;
  if (severity === "error" || reason === "NoSourceArtifact" || /^Source (is not ready|artifact not found)/.test(message)) {
    // A failed apply lists the objects that did apply, and no later event lists them again.
    const changes = isApplier(object) ? changesIn(message) : undefined;
    return { type: "failed", fault: readError(toRef(object), reason, message, freeOfSecrets), changes };
  }
  if (isApplier(object)) return readApplier(event);
  if (isRelease(object)) return readRelease(event);
  if (isSource(object)) return readSource(event);
  return /Succeeded$|^(NewArtifact|info)$/.test(reason) ? { type: "succeeded" } : { type: "nothing" };
}

/** The cause and the blockers that an event gives, taken alone. */
export function explainEvent(event: FluxEvent): { cause: Cause | null; blockers: Ref[]; line?: string } {
  const reading = readEvent(event);
  if (reading.type === "failed")
    return { cause: reading.fault.cause, blockers: reading.fault.blockers.map(toRef), line: reading.fault.line };
  if (reading.type === "waiting") return { cause: "dependency-not-ready", blockers: reading.on ? [reading.on] : [] };
  return { cause: null, blockers: [] };
}
