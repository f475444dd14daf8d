import type { Blocker, Fault } from "../../flux/fault.ts";
import { natureOf } from "../../flux/faults/table.ts";
import { isApplier, isFluxObject, isRelease } from "../../flux/kinds.ts";
import { causeOf } from "../../flux/wait-list.ts";
import { CAUSES } from "../../incident/cause.ts";
import { type Ref, refKey, sameRef } from "../../incident/ref.ts";
import { mayHaveDropped } from "../incidents/verdict.ts";
import type { FluxObject } from "../store/object.ts";
import type { Standing } from "../store/trouble.ts";

// What one error says of the faults that an object has reported before. It repeats a fault, or shows that the fault is
// over, or says nothing of it. Only the second is a recovery.

/** Past this many, the further blockers of a health check join the latest of its faults. */
const MAX_STANDING = 20;
const MAX_BLOCKERS = 1000;

/** One fault that an error tells of, and the standing fault that it continues, unless it is new. */
export interface Statement {
  fault: Fault;
  before?: Standing;
}

export interface Sorted {
  said: Statement[];
  unsaid: Standing[];
  over: Standing[];
}

/** 0: says nothing of the cause. 1: a timeout. 2: a timeout with suspects. 3: names the cause. */
export function detailOf({ cause, aftermath, suspects, blockers }: Fault): number {
  if (aftermath || cause === "other") return 0;
  if (blockers.length > 0) return 3;
  if (suspects?.length) return 2;
  return cause === "timeout-unattributed" || cause === "dependency-not-ready" ? 1 : 3;
}

const STEPS = ["connect", "sign-in", "fetch", "build", "apply", "check"] as const;

function isOutage(fault: Fault): boolean {
  return natureOf(fault) === "outage";
}

function isHelmAction(ref: Ref, { inAction, inCheck }: Fault): boolean {
  return isRelease(ref) && Boolean(inAction || inCheck);
}

/** How far a run had come when it met the fault. */
function stepOf(ref: Ref, fault: Fault): number {
  const { step } = CAUSES[fault.cause];
  if (fault.inCheck) return STEPS.indexOf("check");
  if (isRelease(ref) && step === "apply" && !fault.inAction) return STEPS.indexOf("build");
  if (natureOf(fault) === "credential") return STEPS.indexOf("sign-in");
  return STEPS.indexOf(step === "fetch" && isOutage(fault) ? "connect" : step);
}

/** Whether the run that met `fault` had come past the place of an earlier one. */
function cameFurther(ref: Ref, old: Standing, { fault, before }: Statement): boolean {
  // Flux may meet an error of no known shape at any step, and reads its expressions before all else.
  if (!fault.inCheck && (detailOf(fault) < 3 || fault.cause === "invalid-cel")) return false;
  if (stepOf(ref, fault) > stepOf(ref, old.fault)) return true;
  // The fault that an outage stood in front of is reached again.
  if (isOutage(old.fault)) return before !== undefined && before.id < old.id && !isOutage(fault);
  const sameObject = sameRef(old.fault.particulars?.refused, fault.particulars?.refused);
  return old.fault.cause === "missing-crd" && sameObject && !isOutage(fault);
}

function continues(ref: Ref, old: Fault, fault: Fault): boolean {
  if (old.inCheck && fault.inCheck) return true;
  if (old.cause === fault.cause && !old.inCheck && !fault.inCheck)
    return (
      isOutage(old) === isOutage(fault) && stepOf(ref, old) === stepOf(ref, fault) && old.lookup?.denied === fault.lookup?.denied
    );
  if (old.cause === "other" && !old.aftermath) return !isOutage(fault);
  // What stops a release before its action says nothing of how the last action failed, however vaguely that was told.
  if (isHelmAction(ref, old) && !isHelmAction(ref, fault) && detailOf(fault) === 3) return false;
  // One release is one incident, in whichever way its Helm action fails.
  return detailOf(old) < 3 || (isHelmAction(ref, fault) && !isOutage(old) && !isOutage(fault));
}

/** A vaguer error never replaces a named one. */
function repeating(before: Standing, { line, bare, timedOut, durationMs }: Fault): Statement {
  const told = before.early ? { line, bare } : {};
  return {
    before,
    fault: { ...before.fault, ...told, timedOut, durationMs: durationMs ?? before.fault.durationMs, complete: false },
  };
}

/** The part of a health check's error that is about some of its blockers. */
function partOf(fault: Fault, blockers: Blocker[]): Fault {
  const [first] = blockers;
  const hasCause = !first || blockers.some((blocker) => causeOf(blocker) === fault.cause);
  const own = hasCause ? {} : { cause: causeOf(first), bare: true, cel: undefined, particulars: undefined };
  return { ...fault, ...own, blockers: blockers.slice(0, MAX_BLOCKERS) };
}

function keysOf(refs: Ref[] = []): Set<string> {
  return new Set(refs.map(refKey));
}

/**
 * Blockers that a health check first lists together are one fault. One that it lists only later is a fault of its own,
 * if a later run changed it or an earlier check found it ready.
 */
function sortList(object: FluxObject, checks: Standing[], fault: Fault): Sorted {
  const [listed, changed] = [keysOf(fault.blockers), keysOf(object.run?.changed)];
  // An entry that the API server did not answer for has lost its name.
  const whole = fault.complete && !fault.blockers.some(({ cause }) => cause === "api-unavailable");
  const groups = checks.map((before) => {
    const isWell = (key: string): boolean => Boolean(whole) && (changed.has(key) || !mayHaveDropped(object, before));
    const unlisted = before.fault.blockers.filter((blocker) => !listed.has(refKey(blocker)) && !isWell(refKey(blocker)));
    const own = keysOf(before.fault.blockers);
    // A guess gives way to any list, and Flux objects lead to roots of their own.
    const goesOn =
      before.early || unlisted.length > 0 || !own.isDisjointFrom(listed) || before.fault.blockers.every(isFluxObject);
    return { before, unlisted, own, goesOn, known: keysOf(before.changed).union(new Set(before.former)) };
  });
  const homeOf = (blocker: Blocker): (typeof groups)[number] | undefined => {
    const key = refKey(blocker);
    const takes = ({ before, own, goesOn, known }: (typeof groups)[number]): boolean => {
      if (own.size === 0) return true;
      if (!goesOn || (changed.has(key) && object.run?.revision !== before.revision)) return false;
      return known.has(key) || !before.fault.complete || isApplier(blocker);
    };
    return groups.find(({ own }) => own.has(key)) ?? groups.find(takes) ?? (groups.length < MAX_STANDING ? undefined : groups[0]);
  };
  const homes = Map.groupBy(fault.blockers, homeOf);
  const said = [undefined, ...groups].flatMap((group) => {
    const blockers = homes.get(group);
    return blockers ? { before: group?.before, fault: partOf(fault, [...blockers, ...(group?.unlisted ?? [])]) } : [];
  });
  const rest = groups.filter((group) => !homes.has(group));
  return {
    said,
    unsaid: rest.flatMap(({ before, unlisted: blockers }) =>
      blockers.length > 0 ? { ...before, fault: { ...before.fault, blockers } } : [],
    ),
    over: rest.flatMap(({ before, unlisted }) => (unlisted.length > 0 ? [] : before)),
  };
}

function statementsOf(ref: Ref, standing: Standing[], fault: Fault, revision: string | undefined): Statement[] {
  const isVaguer = (old: Standing): boolean => detailOf(fault) < detailOf(old.fault);
  const checks = standing.filter((old) => old.fault.inCheck);
  if (fault.inCheck && checks.some(isVaguer)) return checks.map((old) => repeating(old, fault));
  const [latest] = standing;
  const isNews = fault.cause === "other" && !fault.aftermath && isApplier(ref) && revision !== latest?.lastRevision;
  const knownAsIs = standing.some((old) => old.masked && old.fault.cause === fault.cause);
  if (latest && isVaguer(latest) && (latest.fault.inCheck || detailOf(fault) === 0) && !isNews && !knownAsIs)
    return standing.filter(({ masked }) => !masked).map((old) => repeating(old, fault));
  const continued = standing.filter((old) => continues(ref, old.fault, fault));
  return [{ fault, before: continued.find((old) => old.fault.cause === fault.cause) ?? continued[0] }];
}

/** Sorts an object's standing faults by what its latest error says of them. */
export function sortStanding(object: FluxObject, standing: Standing[], fault: Fault, revision: string | undefined): Sorted {
  const { ref } = object;
  if (isApplier(ref) && fault.inCheck && fault.blockers.length > 0) {
    const { check = [], sooner = [] } = Object.groupBy(standing, (old) => (old.fault.inCheck ? "check" : "sooner"));
    const sorted = sortList(object, check, fault);
    return { ...sorted, over: [...sorted.over, ...sooner] };
  }
  const said = statementsOf(ref, standing, fault, revision);
  const rest = standing.filter((old) => !said.some(({ before }) => before === old));
  const isOver = (old: Standing): boolean => said.some(({ before }) => cameFurther(ref, old, { fault, before }));
  return { said, unsaid: rest.filter((old) => !isOver(old)), over: rest.filter(isOver) };
}
