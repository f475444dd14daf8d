import { itemRef } from "../flux/items.ts";
import { isRelease } from "../flux/kinds.ts";
import type { FluxItem } from "../flux/snapshot.ts";
import { timeoutMsOf } from "../flux/timeouts.ts";
import { refLabel, sameRef } from "../incident/ref.ts";
import { durationMs, MINUTE_MS } from "../incident/time.ts";
import { counted, span } from "../incident/words.ts";
import { type Cure, type Facts, patchFor, prose, type Subject } from "./facts.ts";
import { type Findings, namesOf, subjectOf, unrendered } from "./findings.ts";
import type { Specs } from "./specs.ts";

function timeoutCure(subject: Subject, timeoutMs: number, why: string): Cure {
  const timeout = `${Math.ceil(timeoutMs / MINUTE_MS)}m`;
  return {
    summary: `raise ${subject.ref.name}'s timeout to ${timeout}.`,
    detail: `${why} The cost is that Flux reports a real failure later, and takes up its fix later.`,
    ...patchFor(subject, { timeout }),
  };
}

export function raiseTimeout({ root, reporter, holder, pods, latePass }: Facts): Cure | undefined {
  // Without snapshots, a pod that crashed until it did not looks the same as a slow one.
  if (!latePass || !reporter || !pods || pods.sick || pods.restarted) return undefined;
  const timeoutMs = 2 * Math.max(latePass.tookMs, latePass.timeoutMs);
  const outwaited = holder && !sameRef(holder.ref, reporter.ref) && (holder.gate?.timeoutMs ?? timeoutMs) < timeoutMs;
  const why = prose(
    `${refLabel(root)} was changed, had no sick pod, and passed on the same revision after ${span(latePass.tookMs)}. The timeout is ${span(latePass.timeoutMs)}.`,
    outwaited && `${refLabel(holder.ref)} would then give up first, so raise its timeout too.`,
  );
  return timeoutCure(reporter, timeoutMs, why);
}

export function* shortTimeouts(specs: Specs): Findings {
  const unknown: FluxItem[] = [];
  const unread: FluxItem[] = [];
  for (const item of specs.kustomizations) {
    if (!specs.hasDependents(item)) continue;
    if (!specs.checkedBy(item)) unknown.push(item);
    const ownMs = timeoutMsOf(item);
    const releases = specs.awaitedBy(item).filter(isRelease);
    const [slowest] = releases.map((release) => ({ release, ms: timeoutMsOf(release) ?? 0 })).sort((a, b) => b.ms - a.ms);
    if (!ownMs || !slowest || slowest.ms <= ownMs) {
      // A file can name a release that it does not hold. One that a cluster lacks does not exist.
      if (specs.rendering && (specs.checkedBy(item)?.filter(isRelease).length ?? 0) > releases.length) unread.push(item);
      continue;
    }
    const dependents = specs.dependentCount(item);
    const retryMs = durationMs(item.spec?.retryInterval ?? item.spec?.interval);
    const why = prose(
      `After a timeout, ${item.metadata.name} stays failed until its next try, even if the release has become ready.`,
      retryMs !== undefined && `That can take ${span(retryMs)}.`,
    );
    yield {
      item,
      summary: `${refLabel(itemRef(item))} gives up after ${span(ownMs)}, and ${refLabel(itemRef(slowest.release))} may take ${span(slowest.ms)}. A slow rollout would fail it, and hold up ${counted(dependents, "other Kustomization")}.`,
      dependents,
      // The release starts only once the Kustomization has applied it, and its chart has been fetched.
      cure: (item) => timeoutCure(subjectOf(item), slowest.ms + MINUTE_MS, why),
    };
  }
  yield* unrendered(unknown);
  if (unread.length > 0) yield { reason: `The input lacks a release that is waited for by ${namesOf(unread.map(itemRef))}.` };
}
