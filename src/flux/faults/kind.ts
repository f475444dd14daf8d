import type { Cause, Nature } from "../../incident/cause.ts";
import type { Fault, Said } from "../fault.ts";

/**
 * Words or a command. `[is|was]` gives the present and the past, and `{root}` is one of the placeholders of
 * `wording/placeholders.ts`. Of several templates, the first whose placeholders all have a value is taken.
 */
export type Template = string | readonly string[];

/** How to speak of a kind of fault. What a row leaves out comes from the first row of its cause that has no nuance. */
export interface Templates {
  /** What is wrong, short enough for the first line. It holds the root's name. */
  brief?: Template;
  /** The same as a sentence, without its full stop, where that differs from `brief`. */
  full?: Template;
  /** In place of `full`: why a fetch or a call fails, as a clause. */
  because?: Template;
  /** What to do, where the error does not make it plain. */
  hint?: Template;
  /** The command to run. Where none fits, it is the one that shows the failing object. */
  next?: Template;
  /** What was fixed or has recovered, where that is not the root. */
  ended?: Template;
  /** What is so now, for a fault that does not heal by itself. */
  mended?: Template;
}

/** One row of the table of faults. */
export interface FaultKind extends Templates {
  /** The cause that the row gives an error. A row without one refines an error that has one of `causes`. */
  cause?: Cause;
  causes: readonly Cause[];
  /** The name under which an incident stores the kind. It never changes. */
  nuance?: string;
  /** An error fits if it has this text, or this reason, and not the text of `unless`. Bound each repetition in a pattern. */
  text?: RegExp;
  reason?: RegExp;
  unless?: RegExp;
  /** The kind of Flux object that the row is for. */
  of?: string;
  /** The kind of the object that the first group of `text` names. */
  about?: string;
  /** What is at fault, where that is not what the cause says. */
  nature?: Nature;
  read?: (said: Said) => Partial<Fault> | undefined;
}

type Details = Omit<FaultKind, "cause" | "causes" | "text">;

/** The first such row that fits gives an error its cause, unless its `read` gives nothing. */
export function cause(cause: Cause, text: RegExp | undefined, details: Details = {}): FaultKind {
  return { cause, causes: [cause], text, ...details };
}

/** The first such row that fits refines an error that has one of these causes, and no nuance yet. */
export function nuance(
  nuance: string,
  causes: readonly Cause[],
  text: RegExp | undefined,
  details: Omit<Details, "read">,
): FaultKind {
  return { nuance, causes, text, ...details };
}
