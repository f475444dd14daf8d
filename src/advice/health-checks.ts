import { type Check, itemRef, ownersOf } from "../flux/items.ts";
import { isRelease, isSource, WORKLOAD_KINDS } from "../flux/kinds.ts";
import { isWorkloadFault } from "../incident/cause.ts";
import { isKustomization, type Ref, refKey, refLabel, sameRef } from "../incident/ref.ts";
import { counted } from "../incident/words.ts";
import { type Cure, type Facts, PRUNE_WARNING, patchFor, prose, type Subject } from "./facts.ts";
import { type Findings, MAX_NAMES, namesOf, subjectOf, unrendered } from "./findings.ts";
import type { Specs } from "./specs.ts";

const MAX_LISTED_CHECKS = 200;
const WIDE_GATE_WORKLOADS = 5;

/** What dependents are likely to use, the likeliest first: the CNI, certificates, secrets, storage and database operators. */
const FOUNDATIONS = [
  /cni|cilium|calico|flannel|antrea|multus|kube-ovn|coredns/,
  /cert|trust-manager|issuer/,
  /secret|vault|bao|onepassword|sops/,
  /storage|csi|ceph|rook|longhorn|openebs|nfs|local-path|topolvm/,
  /postgres|-pg\b|cnpg|mysql|mariadb|mongo|redis|valkey|database|percona/,
];

function rank({ namespace, name }: Ref): number {
  const index = FOUNDATIONS.findIndex((pattern) => pattern.test(`${namespace}/${name}`));
  return index < 0 ? FOUNDATIONS.length : index;
}

const isFoundation = (ref: Ref): boolean => rank(ref) < FOUNDATIONS.length;
const isJob = ({ kind }: Ref): boolean => kind === "Job";
const runsPods = (ref: Ref): boolean => WORKLOAD_KINDS.has(ref.kind) || isRelease(ref);

/** `checks` is the narrower list, where one can be given, and `about` says how it was chosen. */
function narrowCure(holder: Subject, lead: string | undefined, checks: Check[] | undefined, about: string): Cure {
  const { name } = holder.ref;
  const summary = `let ${name} check only what its dependents need.`;
  const care = "Dependents no longer wait for what is left out, so keep all that they use, and every Job that must run first.";
  if (!checks || checks.length > MAX_LISTED_CHECKS) {
    const how = "Set wait: false and list in healthChecks only what they need, or move the rest to a Kustomization of its own.";
    return { summary, detail: prose(lead, how, care, PRUNE_WARNING) };
  }
  const wait = holder.gate?.wait;
  const gate = wait
    ? "wait: true checks everything that it applies, and ignores healthChecks."
    : "Its healthChecks list includes the blocker.";
  return {
    summary: wait ? `${name} has wait: true, which checks everything; let it check only what its dependents need.` : summary,
    detail: prose(lead, gate, about, care),
    ...patchFor(holder, { wait: false, healthChecks: checks.toSorted((a, b) => rank(a) - rank(b)) }),
  };
}

export function narrowHealthChecks({ cause, root, blockers, chain, holder, waiting, muted }: Facts): Cure | undefined {
  if (!isWorkloadFault(cause) || !holder || !isKustomization(holder.ref) || waiting === 0 || isKustomization(root))
    return undefined;
  const { name } = holder.ref;
  const inTheWay = [...blockers, ...chain.filter((ref) => !sameRef(ref, holder.ref))];
  // A Job, such as a migration, is checked so that dependents run after it.
  if (inTheWay.some(isJob)) return undefined;
  const blocking = new Set(inTheWay.map(refKey));
  const rest = holder.gate?.checks?.filter((check) => !blocking.has(refKey(check)));
  // A Kustomization that exists for this one workload is depended on for that workload's sake.
  const dedicated = rest?.length === 0 || inTheWay.some((ref) => !isKustomization(ref) && `${ref.name}-`.startsWith(`${name}-`));
  if (dedicated && !muted) return undefined;

  const needed = !muted && inTheWay.some(isFoundation);
  const harm = prose(
    `${name} is not ready until all that it checks is, so ${refLabel(root)} holds up ${counted(waiting, "other Kustomization")}.`,
    needed && "Going by its name, some of them need it, and those must still wait for it.",
  );
  const about =
    "This list leaves the blocker out, and puts first what dependents are likely to use. Trim it to what they do use.";
  return narrowCure(holder, harm, needed ? undefined : rest, about);
}

export function* wideGates(specs: Specs): Findings {
  const gates = specs.kustomizations.filter((item) => item.spec?.wait && specs.hasDependents(item));
  const bringCrds = new Set(specs.snapshot.crds.flatMap(ownersOf).map(refKey));
  for (const item of gates) {
    const checks = specs.checkedBy(item) ?? [];
    const workloads = checks.filter(runsPods).length;
    if (workloads < WIDE_GATE_WORKLOADS) continue;
    const dependents = specs.dependentCount(item);
    const nearest = specs.dependencies.behind(itemRef(item)).filter(isKustomization).take(MAX_NAMES).toArray();
    const isKept = (check: Check): boolean =>
      runsPods(check) ? isFoundation(check) || isJob(check) || bringCrds.has(refKey(check)) : !isSource(check);
    const dropped = checks.filter((check) => runsPods(check) && !isKept(check));
    const leftOut = new Set(checks.filter((check) => !isKept(check)).map(refKey));
    const about =
      dropped.length > 0
        ? `This list keeps what dependents are likely to use, going by names, and leaves out ${namesOf(dropped)}.`
        : "Going by names, dependents may use any of these. Trim the list to what they do use.";
    yield {
      item,
      summary: `${refLabel(itemRef(item))} waits for ${workloads} workloads or releases. If any one of them fails, it holds up ${counted(dependents, "other Kustomization")} (${namesOf(nearest, dependents)}).`,
      dependents,
      weight: workloads * dependents,
      cure: (item) =>
        narrowCure(
          subjectOf(item),
          undefined,
          specs.checkedBy(item)?.filter((check) => !leftOut.has(refKey(check))),
          about,
        ),
    };
  }
  yield* unrendered(gates.filter((item) => !specs.appliedBy(item)));
}
