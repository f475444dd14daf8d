import type { Advice } from "../incident/incident.ts";
import { fixCelEvaluation, fixCelSyntax } from "./cel.ts";
import { applyCrdFirst, installCrd } from "./crds.ts";
import type { Cure, Facts } from "./facts.ts";
import { narrowHealthChecks, raiseTimeout } from "./health-checks.ts";
import { addStartupProbe } from "./startup-probe.ts";

const MAX_PATCH_LENGTH = 30_000;

/** One row for each hazard. Slack shows only the first that applies, so the cure of the cause itself comes first. */
const HAZARDS: [id: string, cure: (facts: Facts) => Cure | undefined][] = [
  ["add-startup-probe", addStartupProbe],
  ["fix-cel-syntax", fixCelSyntax],
  ["fix-cel-evaluation", fixCelEvaluation],
  ["install-crd", installCrd],
  ["apply-crd-first", applyCrdFirst],
  ["raise-timeout", raiseTimeout],
  ["narrow-health-checks", narrowHealthChecks],
];

/** The advice that the facts bear out. Wrong advice is worse than none, so a row that lacks its evidence gives nothing. */
export function advise(facts: Facts): Advice[] {
  return HAZARDS.flatMap(([id, cureFor]) => {
    const cure = cureFor(facts);
    if (!cure) return [];
    return [(cure.patch?.length ?? 0) > MAX_PATCH_LENGTH ? { id, summary: cure.summary, detail: cure.detail } : { id, ...cure }];
  });
}
