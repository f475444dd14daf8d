import type { Controller } from "../flux/controllers.ts";
import { itemRef } from "../flux/items.ts";
import { isRelease } from "../flux/kinds.ts";
import type { FluxItem } from "../flux/snapshot.ts";
import { timeoutMsOf } from "../flux/timeouts.ts";
import { controllersIn } from "../flux/workloads.ts";
import { refKey, refLabel, sameRef } from "../incident/ref.ts";
import { MINUTE_MS } from "../incident/time.ts";
import { counted, span } from "../incident/words.ts";
import { type Cure, patchFor, prose } from "./facts.ts";
import { type Findings, namesOf, subjectOf } from "./findings.ts";
import type { Specs } from "./specs.ts";

const LONG_WAIT_MINUTES = 10;
const LONG_WAIT_MS = LONG_WAIT_MINUTES * MINUTE_MS;

/** The Kustomizations whose health checks can keep a worker for long, the longest first. */
function longWaitsIn({ kustomizations }: Specs): { item: FluxItem; ms: number }[] {
  return kustomizations
    .filter(({ spec }) => !spec?.suspend && (spec?.wait || spec?.healthChecks?.length))
    .map((item) => ({ item, ms: timeoutMsOf(item) ?? 0, key: refKey(itemRef(item)) }))
    .filter(({ ms }) => ms > LONG_WAIT_MS)
    .sort((a, b) => b.ms - a.ms || (a.key < b.key ? -1 : 1));
}

/** Why the controller's number of workers is not known, where it is not. */
function gapOf({ rendering }: Specs, controllers: Controller[]): string {
  if (controllers.length === 0) return "The input does not show kustomize-controller.";
  if (controllers.length > 1)
    return "kustomize-controller has shards, and Holdup does not read which one has each Kustomization.";
  if (rendering?.unpatchedBy) return "The input has patches, which may change kustomize-controller's --concurrent.";
  return "The input does not show kustomize-controller's --concurrent.";
}

function workersCure(specs: Specs, item: FluxItem, long: FluxItem[], workers: number): Cure {
  const { name } = item.metadata;
  const others = long.slice(1, long.length - workers + 1).map(itemRef);
  const slow = specs.awaitedBy(item).find((each) => isRelease(each) && (timeoutMsOf(each) ?? 0) > LONG_WAIT_MS);
  const timeout = `${LONG_WAIT_MINUTES}m`;
  return {
    summary: `give ${namesOf([itemRef(item), ...others])} a timeout of ${timeout} or less, or give kustomize-controller more than ${counted(long.length, "worker")}.`,
    detail: prose(
      "A health check keeps its worker until it passes or times out, and Flux says nothing about those that wait for a worker, whatever they depend on.",
      !item.spec?.timeout && `${name} has no timeout, so it waits for its interval less 30 s.`,
      `With the shorter timeout, a rollout that takes over ${timeout} fails its Kustomization until the next try.`,
      slow && `There is no patch, since ${name} waits for ${refLabel(itemRef(slow))}, which may take longer than that.`,
      !slow && others.length > 0 && `The patch is for ${name} alone: do the same for ${namesOf(others)}.`,
      `For more workers, which take more memory, add --concurrent=${long.length + 1} to the end of the controller's arguments, by a patch where Flux is installed.`,
    ),
    ...(!slow && patchFor(subjectOf(item), { timeout })),
  };
}

export function* fewWorkers(specs: Specs): Findings {
  const waits = longWaitsIn(specs);
  const [longest] = waits;
  if (!longest) return;
  const controllers = controllersIn(specs.snapshot).filter(({ name }) => name === "kustomize-controller");
  const [controller, shard] = controllers;
  if (!controller?.workers || shard || specs.rendering?.unpatchedBy) {
    yield { reason: gapOf(specs, controllers) };
    return;
  }
  const { workers, ref } = controller;
  if (waits.length < workers) return;
  const long = waits.map(({ item }) => item);
  const others = specs.kustomizations.filter(({ spec }) => !spec?.suspend).length - workers;
  const rest = others > 0 ? `${counted(others, "other Kustomization")} cannot run` : "no commit is applied";
  // The first worker to come free is that of the shortest among the longest waits.
  const standstillMs = waits[workers - 1]?.ms ?? longest.ms;
  yield {
    item: longest.item,
    also: specs.snapshot.workloads.find((each) => sameRef(itemRef(each), ref)),
    summary: `kustomize-controller has ${counted(workers, "worker")}, and ${counted(long.length, "Kustomization")} (${namesOf(long.map(itemRef))}) may each keep one for over ${LONG_WAIT_MINUTES} min. ${refLabel(itemRef(longest.item))} may wait longest, for ${span(longest.ms)}. If failing health checks take every worker, ${rest} for up to ${span(standstillMs)}.`,
    dependents: others,
    cure: (item) => workersCure(specs, item, long, workers),
  };
}
