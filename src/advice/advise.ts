import type { HazardId } from "../incident/hazard.ts";
import type { Advice } from "../incident/incident.ts";
import { fixCelEvaluation, misspeltNames } from "./cel-names.ts";
import { fixCelSyntax, syntaxErrors } from "./cel-syntax.ts";
import { applyCrdFirst, crdsWithTheirResources, installCrd } from "./crds.ts";
import { dependencyCycles } from "./cycles.ts";
import { missingDependencies } from "./dependencies.ts";
import type { Cure, Facts } from "./facts.ts";
import type { Findings } from "./findings.ts";
import { narrowHealthChecks, wideGates } from "./health-checks.ts";
import { tightLiveness } from "./liveness.ts";
import { raiseMemoryLimit } from "./memory-limit.ts";
import type { Specs } from "./specs.ts";
import { addStartupProbe } from "./startup-probe.ts";
import { forgottenSuspensions } from "./suspensions.ts";
import { raiseTimeout, shortTimeouts } from "./timeouts.ts";
import { unusedExpressions } from "./unused-expressions.ts";
import { fewWorkers } from "./workers.ts";

const MAX_PATCH_LENGTH = 30_000;

/** The two ways to detect a hazard: in an incident, once it has bitten, and in the specs, before it does. */
interface Row {
  advice?: { id: string; inIncident: (facts: Facts) => Cure | undefined };
  hazard?: { id: HazardId; inSpecs: (specs: Specs) => Findings };
}

/** One row for each hazard. A message shows only the first advice that applies, so the cure of the cause itself comes first. */
export const ROWS: Row[] = [
  { advice: { id: "add-startup-probe", inIncident: addStartupProbe }, hazard: { id: "tight-liveness", inSpecs: tightLiveness } },
  { advice: { id: "raise-memory-limit", inIncident: raiseMemoryLimit } },
  { advice: { id: "fix-cel-syntax", inIncident: fixCelSyntax }, hazard: { id: "bad-health-expression", inSpecs: syntaxErrors } },
  {
    advice: { id: "fix-cel-evaluation", inIncident: fixCelEvaluation },
    hazard: { id: "bad-health-expression", inSpecs: misspeltNames },
  },
  { advice: { id: "install-crd", inIncident: installCrd } },
  {
    advice: { id: "apply-crd-first", inIncident: applyCrdFirst },
    hazard: { id: "crd-with-its-resource", inSpecs: crdsWithTheirResources },
  },
  { advice: { id: "raise-timeout", inIncident: raiseTimeout }, hazard: { id: "short-timeout", inSpecs: shortTimeouts } },
  { advice: { id: "narrow-health-checks", inIncident: narrowHealthChecks }, hazard: { id: "wide-gate", inSpecs: wideGates } },
  { hazard: { id: "unused-health-expression", inSpecs: unusedExpressions } },
  { hazard: { id: "missing-dependency", inSpecs: missingDependencies } },
  { hazard: { id: "dependency-cycle", inSpecs: dependencyCycles } },
  { hazard: { id: "forgotten-suspension", inSpecs: forgottenSuspensions } },
  { hazard: { id: "few-workers", inSpecs: fewWorkers } },
];

/** A patch that is too long to store is left out. */
export function bounded(cure: Cure): Cure {
  return (cure.patch?.length ?? 0) > MAX_PATCH_LENGTH ? { summary: cure.summary, detail: cure.detail } : cure;
}

/** The advice that the facts bear out. Wrong advice is worse than none, so a row that lacks its evidence gives nothing. */
export function advise(facts: Facts): Advice[] {
  return ROWS.flatMap(({ advice }) => {
    const cure = advice?.inIncident(facts);
    return advice && cure ? [{ id: advice.id, ...bounded(cure) }] : [];
  });
}
