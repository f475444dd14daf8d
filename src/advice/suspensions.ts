import { itemRef, sourceOf } from "../flux/items.ts";
import { fluxKindOf, isRelease, isSource } from "../flux/kinds.ts";
import { conditionOf, type FluxItem } from "../flux/snapshot.ts";
import { isKustomization, type Ref, refKey, refLabel } from "../incident/ref.ts";
import { DAY_MS } from "../incident/time.ts";
import { counted, listed, shortRevision } from "../incident/words.ts";
import { type Cure, holding, patchFor, prose } from "./facts.ts";
import { type Findings, namesOf, subjectOf } from "./findings.ts";
import type { Specs } from "./specs.ts";

/** What a suspension keeps back, and from how many other Kustomizations. */
interface KeptBack {
  text: string;
  dependents: number;
}

function bySource({ status }: FluxItem, users: Ref[]): KeptBack {
  const dependents = users.filter(isKustomization).length;
  const revision = status?.artifact?.revision;
  if (users.length === 0)
    return { text: "It fetches and updates nothing, and no Kustomization has it as its source.", dependents };
  const stay = revision ? `Nothing newer than ${shortRevision(revision)}` : "Nothing new";
  const kinds = [...Map.groupBy(users, ({ kind }) => kind)].map(([kind, { length }]) => counted(length, kind));
  return { text: `${stay} reaches ${listed(kinds, kinds.length)} (${namesOf(users)}).`, dependents };
}

/** A dependent waits for a suspended Kustomization that is not ready, or that is behind on the source that they share. */
function byApplier(specs: Specs, item: FluxItem): KeptBack {
  const applied = item.status?.lastAppliedRevision;
  const latest = isRelease(item) ? undefined : specs.find(sourceOf(item))?.status?.artifact?.revision;
  const behind = applied !== undefined && latest !== undefined && applied !== latest;
  const kept = behind
    ? `It stays at ${shortRevision(applied)} while its source is at ${shortRevision(latest)}`
    : "No change to it is applied";
  const held = specs.heldCount(item);
  if (conditionOf(item, "Ready")?.status === "False" || held === 0)
    return { text: `${kept}, and it ${holding(held)}.`, dependents: held };
  const sharing = specs.sameSourceCount(item);
  return {
    text: `${kept}, and ${behind || sharing === 0 ? "it" : "from the next commit it"} ${holding(sharing)}.`,
    dependents: sharing,
  };
}

function resumeCure(item: FluxItem): Cure {
  const { name, namespace } = item.metadata;
  const command = fluxKindOf(item)?.command;
  return {
    summary: `resume ${name}, if what it was suspended for is over.`,
    detail: prose(
      "Flux says nothing about a suspended object. Resuming applies all that was kept back at once, and undoes changes that were made by hand, so first ask whoever suspended it.",
      command && `If the suspension is not in Git, run: flux resume ${command} ${name}${namespace ? ` -n ${namespace}` : ""}`,
    ),
    ...patchFor(subjectOf(item), { suspend: false }),
  };
}

export function* forgottenSuspensions(specs: Specs): Findings {
  const { flux, observedAt } = specs.snapshot;
  const suspended = flux.filter(({ spec }) => spec?.suspend);
  const users = Map.groupBy(suspended.length > 0 ? flux : [], (item) => {
    const source = sourceOf(item);
    return source && refKey(source);
  });
  for (const item of suspended) {
    const ref = itemRef(item);
    const ageMs = Date.parse(observedAt) - Date.parse(item.suspendedAt ?? observedAt);
    if (ageMs <= DAY_MS) continue;
    const { text, dependents } = isSource(ref)
      ? bySource(item, users.get(refKey(ref))?.map(itemRef) ?? [])
      : byApplier(specs, item);
    yield {
      item,
      summary: `${refLabel(ref)} has been suspended for at least ${counted(Math.floor(ageMs / DAY_MS), "day")}. ${text}`,
      dependents,
      cure: (item) => resumeCure(item),
    };
  }
  const undated = suspended.filter(({ suspendedAt }) => !suspendedAt).map(itemRef);
  if (undated.length > 0) yield { reason: `The input does not show when the suspension of ${namesOf(undated)} began.` };
  else if (specs.rendering && !flux.some(({ status }) => status?.conditions))
    yield { reason: "It needs a cluster, since most suspensions are made by hand." };
}
