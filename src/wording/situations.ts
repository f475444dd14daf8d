import { isRelease } from "../flux/kinds.ts";
import { DNS } from "../flux/network.ts";
import { isOutage, isWorkloadFault } from "../incident/cause.ts";
import { isKustomization, refLabel, sameRef } from "../incident/ref.ts";
import { counted, listed } from "../incident/words.ts";
import { type Case, isShared, nameOf, sayIn, type Words } from "./case.ts";
import { describe, kubectl, listUnready, reconcile, retry, show, warnings } from "./commands.ts";
import { CONTROLLER_DOWN, NOTHING_RUNS, WORKERS_TAKEN } from "./controllers.ts";
import { wordsOfFault } from "./fault-words.ts";
import { fetchFails, inspectReporter } from "./phrases.ts";
import { blockersOf } from "./workloads.ts";

interface Situation extends Partial<Words> {
  when: (incident: Case) => unknown;
}

function cycleOf({ evidence: { cycle = [] }, say }: Case): string {
  const [first, second, third] = cycle;
  if (!first || !second) return say`${first ? nameOf(first) : "An object"} [depends|depended] on itself`;
  const names = listed(
    cycle.map(({ name }) => name),
    3,
  );
  return say`${first.kind}s ${names} [depend|depended] on ${third ? "one another in a cycle" : "each other"}`;
}

function stalledOf({ evidence: { stalled = [] }, reporter }: Case): string {
  return stalled.length > 1 ? counted(stalled.length, "HelmRelease") : nameOf(stalled[0] ?? reporter);
}

function onlyStalledFail({ affected, reporter, evidence: { stalled = [] } }: Case): boolean {
  const releases = affected.filter((member) => member.role === "failing" && isRelease(member));
  return isRelease(reporter) && stalled.length > 0 && releases.length === stalled.length;
}

/** What the engine has learnt beyond the error, and which makes its cause's words untrue. The first row that fits is taken. */
const SITUATIONS: Situation[] = [
  { when: ({ evidence }) => evidence.standstill?.holderCount, ...WORKERS_TAKEN },
  { when: ({ evidence }) => evidence.standstill, ...NOTHING_RUNS },
  { when: ({ evidence }) => evidence.controller, ...CONTROLLER_DOWN },
  {
    when: ({ evidence }) => evidence.operatorOf,
    brief: ({ name, evidence }) => `${name}, the operator for ${evidence.operatorOf}, is not ready`,
    full: ({ label, evidence: { operatorOf = "" }, say }) =>
      say`${label} [is|was] not ready, and came with the CRD for ${operatorOf}. So an object of that kind [does|did] not become ready`,
  },
  {
    when: ({ evidence }) => evidence.early === "pod" && !evidence.reporter,
    full: (it) =>
      it.say`${blockersOf(it)} ${it.blockers.length > 1 ? it.say`[are|were]` : it.say`[is|was]`} not ready, though Flux [reports|reported] a success`,
  },
  {
    when: ({ evidence }) => evidence.cycle?.length,
    brief: cycleOf,
    full: ({ root, evidence: { cycle = [] }, say }) =>
      say`dependsOn [forms|formed] a cycle in which nothing can become ready: ${[...cycle.slice(0, 12), cycle[12] ?? cycle[0] ?? root].map(({ name }) => name).join(" → ")}`,
    next: ({ root }) => show(root, "dependsOn"),
    ended: ({ name }) => `the cycle through ${name}`,
  },
  {
    when: ({ evidence }) => evidence.readyExpr,
    brief: ({ root, evidence }) => `a readyExpr keeps ${nameOf(evidence.readyExpr ?? root)} waiting`,
    full: ({ root, label, evidence: { readyExpr = root }, say }) =>
      say`The readyExpr that ${refLabel(readyExpr)} has on ${sameRef(root, readyExpr) ? "a dependency" : label} [is|was] not true`,
    next: ({ root, evidence }) => show(evidence.readyExpr ?? root, "dependsOn"),
    ended: ({ root, evidence }) => `the readyExpr of ${nameOf(evidence.readyExpr ?? root)}`,
  },
  {
    // Incidents that were stored without `missing` say it by their confidence alone.
    when: ({ cause, confidence, evidence }) =>
      evidence.missing ??
      (cause === "dependency-not-ready" && confidence === "certain" && !evidence.suspended && !evidence.quote),
    brief: ({ root }) => `the dependency ${root.name} does not exist`,
    full: ({ label, say }) => say`${label} [is|was] named in a dependsOn, and [does|did] not exist`,
    next: ({ root }) => listUnready(root),
    ended: ({ root }) => `the missing dependency ${root.name}`,
  },
  {
    when: ({ evidence }) => evidence.notFound,
    brief: ({ name, reporter }) => `${isRelease(reporter) ? "Helm" : "a health check"} waits for ${name}, which does not exist`,
    full: (it) =>
      it.say`${it.blockers.length > 1 ? it.say`${blockersOf(it)} [are|were] not ready. ` : ""}${it.label} [does|did] not exist`,
    hint: ({ reporter }) =>
      isKustomization(reporter)
        ? "Either the health check has the wrong kind, namespace or name, or the object was never created or has been deleted."
        : undefined,
    next: ({ reporter }) => (isKustomization(reporter) ? show(reporter, "healthChecks") : describe(reporter)),
    ended: ({ name }) => `the health check of ${name}`,
  },
  {
    when: ({ evidence }) => evidence.outageOver,
    brief: (it) => `an outage of ${it.root.name} has left ${stalledOf(it)} failed`,
    full: (it) => it.say`${it.label} failed during a Helm action, and [serves|then served] again`,
    hint: () => undefined,
    next: ({ evidence, reporter }) => retry(evidence.stalled?.[0] ?? reporter),
    ended: stalledOf,
  },
  {
    // Nothing tries the call again, so nothing says whether the outage goes on.
    when: (it) => isOutage(it.cause) && isShared(it) && onlyStalledFail(it),
    brief: (it) => `${stalledOf(it)} failed on an outage of ${it.root.name}`,
    full: (it) => wordsOfFault(it).full({ ...it, say: sayIn("past") }),
    hint: () => "The outage may be over.",
  },
  {
    when: ({ cause, evidence }) => evidence.rolledBack && isWorkloadFault(cause),
    brief: ({ root, name, reporter, confidence, evidence }) => {
      const undone = evidence.rolledBack === "uninstall" ? "uninstalled" : "rolled back";
      if (sameRef(root, reporter)) return `${name} failed and was ${undone}`;
      return `${name} ${confidence === "certain" ? "" : "probably "}failed and its release was ${undone}`;
    },
    full: (it) => {
      const failed = it.cause === "workload-failed" ? "failed" : "did not become ready";
      return `${blockersOf(it)} ${it.confidence === "certain" ? "" : "probably "}${failed}`;
    },
    // The pods that failed are gone, but a hook's Job stays.
    next: (it) => (it.root.kind === "Job" ? wordsOfFault(it).next(it) : warnings(it.root)),
  },
  {
    when: ({ evidence, reporter }) => evidence.rootReady && isRelease(reporter),
    brief: ({ root, reporter }) => `${nameOf(reporter)} is still failed, though ${root.kind} ${root.name} is ready`,
    full: ({ label, reporter }) => `${label} became ready only after Helm had given ${refLabel(reporter)} up as failed`,
    next: ({ reporter }) => retry(reporter),
  },
  {
    when: ({ evidence }) => evidence.rootReady,
    brief: ({ name, reporter }) => `${name} has succeeded, and ${nameOf(reporter)} has not run since`,
    full: (it) => `${refLabel(it.reporter)} stays failed until its next run, since ${blockersOf(it)} succeeded too late`,
    next: ({ reporter }) => reconcile(reporter),
  },
  {
    when: ({ evidence }) => evidence.reporterFault,
    full: ({ label, say }) => say`${label} [is|was] not ready, and its own controller [reports|reported] an error`,
    next: inspectReporter,
  },
  {
    when: ({ root }) => sameRef(root, DNS),
    brief: () => "DNS fails for several hosts",
    full: (it) => fetchFails(it, it.say`, since their hosts' names [do|did] not resolve`),
    next: () => kubectl({ namespace: "kube-system" }, "get", "pods", "-l", "k8s-app=kube-dns"),
    ended: () => "DNS",
  },
];

export function situationOf(incident: Case): Partial<Words> | undefined {
  return SITUATIONS.find(({ when }) => when(incident));
}

/** The words of the fault, as far as its situation leaves them true. */
export function wordsOf(incident: Case): Words {
  return { ...wordsOfFault(incident), ...situationOf(incident) };
}
