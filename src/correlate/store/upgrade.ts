import { isRelease, isSource } from "../../flux/kinds.ts";
import type { Cause } from "../../incident/cause.ts";
import { CAUSES } from "../../incident/cause.ts";
import type { Ref } from "../../incident/ref.ts";
import type { ClusterState } from "./cluster.ts";
import type { EndFact, IncidentState } from "./incident.ts";
import type { FluxObject } from "./object.ts";
import type { Failure, Link } from "./trouble.ts";

// Rows of format 1 are brought up to date as they are read. A row of today passes through unchanged.

/** Sets whose buckets keep the names under which they were first stored. */
export const STORED_SET_NAMES: ReadonlyMap<string, string> = new Map([["fails-on-waiters", "adrift"]]);

function take(row: object, name: string): unknown {
  const value = Reflect.get(row, name);
  if (value !== undefined) Reflect.deleteProperty(row, name);
  return value;
}

function rename(row: object, from: string, to: string): void {
  const value = take(row, from);
  if (value !== undefined) Reflect.set(row, to, value);
}

/** Format 1 kept one fault. Of an earlier one that a run had failed too soon to reach, it kept only the link, with a later stage. */
function addStanding(failure: Failure, failsIn: Link[]): void {
  failure.id = 0;
  const stages = failsIn.map((link) => Number(take(link, "stage")));
  const stage = failure.fault.inCheck ? 3 : ["fetch", "build", "apply"].indexOf(CAUSES[failure.fault.cause].step);
  failsIn.forEach((link, index) => {
    const cause = take(link, "cause") as Cause;
    link.of = (stages[index] ?? 0) > stage ? -1 - index : 0;
    if (link.of === 0) return;
    const { since, lastAt, revision } = failure;
    const fault = { cause, blockers: [], line: "", bare: true, inCheck: stages[index] === 3 };
    failure.others = [...(failure.others ?? []), { id: link.of, fault, since, lastAt, revision, timeouts: 0, masked: true }];
  });
}

export function upgradeFailure(ref: Ref, failure: Failure, failsIn: Link[] = []): Failure {
  if (failure.id !== undefined) return failure;
  addStanding(failure, failsIn);
  rename(failure, "excused", "bypassed");
  // Its first rows have no particulars, nor whether Flux retries an error. Until the next error tells, assume that it does not.
  const { fault } = failure;
  if (fault.particulars || fault.inCheck) return failure;
  if (isSource(ref)) fault.stalled = true;
  if (isRelease(ref) && fault.cause !== "artifact-unavailable") fault.inAction = true;
  return failure;
}

export function upgradeObject({ ref, failure, failsIn }: FluxObject): void {
  if (failure) upgradeFailure(ref, failure, failsIn);
}

export function upgradeIncident({ episode, finding }: IncidentState): void {
  if (String(finding.kind) === "silence") finding.kind = "silent";
  for (const name of ["undecided", "undecidedNames", "undecidedWith", "possibleHolders"]) take(episode, name);
  const removed = take(episode, "removed");
  const facts: (EndFact | false)[] = [
    take(episode, "recovered") === true && "recovered",
    take(episode, "fixed") === true && "changed",
    removed === "root" && "root-deleted",
    removed === "member" && "member-deleted",
  ];
  if (facts.some(Boolean)) episode.facts = facts.filter((fact) => fact !== false);
}

const CLUSTER_FIELDS = Object.entries({
  sweepAt: "placeAt",
  sweepAll: "placeAll",
  auditAt: "expireAt",
  silenceAt: "silentAt",
  silenceId: "silentIncident",
});

export function upgradeCluster(state: ClusterState): void {
  for (const [from, to] of CLUSTER_FIELDS) rename(state, from, to);
  for (const name of ["stirredAt", "progressAt", "movedAt", "releaseAt", "undecidedIn"]) take(state, name);
}
