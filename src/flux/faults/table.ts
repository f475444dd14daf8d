import { CAUSES, type Cause, type Nature } from "../../incident/cause.ts";
import type { Particulars } from "../../incident/evidence.ts";
import type { Fault, Said } from "../fault.ts";
import { isSource, refFromPath } from "../kinds.ts";
import { APPLYING, OTHER_APPLY_ERRORS } from "./applying.ts";
import { BUILDING } from "./building.ts";
import { API_ERRORS, CALLING } from "./calling.ts";
import { CHECKING } from "./checking.ts";
import { ABSENT, FETCHING } from "./fetching.ts";
import type { FaultKind } from "./kind.ts";
import { PERMITTING } from "./permitting.ts";
import { REACHING } from "./reaching.ts";
import { RELEASING, RENDERING } from "./releasing.ts";

// An error often quotes another, so the order of the rows matters.
const OF_APPLIERS = [
  RENDERING,
  CHECKING,
  CALLING,
  BUILDING,
  APPLYING,
  PERMITTING,
  API_ERRORS,
  RELEASING,
  OTHER_APPLY_ERRORS,
].flat();
const OF_SOURCES = [ABSENT, REACHING, FETCHING].flat();

/** Every kind of fault that an error can show. */
export const FAULT_KINDS: readonly FaultKind[] = [...OF_APPLIERS, ...OF_SOURCES];

export type Recognized = Pick<Fault, "cause"> & Partial<Fault>;

function fits({ text, reason, unless, of }: FaultKind, said: Said): boolean {
  const forIt = of === undefined || of === said.object.kind;
  return forIt && Boolean(reason?.test(said.reason) || text?.test(said.text)) && !unless?.test(said.text);
}

function causeOf(said: Said): Recognized & { kind?: FaultKind } {
  // A FluxInstance fetches Flux's own manifests, with no source.
  for (const kind of isSource(said.object) || said.text.startsWith("fetch failed: ") ? OF_SOURCES : OF_APPLIERS) {
    if (!(kind.cause && fits(kind, said))) continue;
    const details = kind.read ? kind.read(said) : {};
    if (details) return { cause: kind.cause, ...details, kind };
  }
  return { cause: "other" };
}

/** An error's cause and nuance, and what their rows read from it. `namespace` is where Flux was applying. */
export function recognize(said: Said, namespace: string | undefined): Recognized {
  const { kind: first, ...found } = causeOf(said);
  const kind = first?.nuance
    ? first
    : FAULT_KINDS.find((each) => !each.cause && each.causes.includes(found.cause) && fits(each, said));
  const name = kind?.about && kind.text?.exec(said.text)?.[1];
  const about =
    kind?.about && name ? refFromPath(kind.about, name, kind.about === "ResourceQuota" ? namespace : undefined) : undefined;
  return { ...found, particulars: { nuance: kind?.nuance, about, ...found.particulars } };
}

/** The row that a stored fault names. With no nuance, it is the row that has the words of the cause. */
export function faultKindOf(cause: Cause, nuance?: string): FaultKind | undefined {
  if (!nuance) return FAULT_KINDS.find((kind) => kind.causes.includes(cause) && !kind.nuance && kind.brief);
  const named = FAULT_KINDS.filter((kind) => kind.nuance === nuance);
  return named.find((kind) => kind.causes.includes(cause)) ?? named[0];
}

/** What is at fault. A kind of fault can differ in this from the rest of its cause. */
export function natureOf({ cause, particulars }: { cause: Cause; particulars?: Particulars }): Nature {
  return (particulars?.nuance && faultKindOf(cause, particulars.nuance)?.nature) || CAUSES[cause].nature;
}
