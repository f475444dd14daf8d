import { type Ref, refKey } from "../incident/ref.ts";
import { durationMs } from "../incident/time.ts";
import type { Fault, Said } from "./fault.ts";
import { type Recognized, recognize } from "./faults/table.ts";
import { logStart, splitHelmLog, statedNamespace } from "./helm.ts";
import { isSource, refFromPath } from "./kinds.ts";
import { reasonLine, wholeError } from "./reason-line.ts";
import { redact } from "./redact.ts";
import { actionOf, failedUndoOf, readRetrying } from "./retrying.ts";
import { missingReference, refusedIn } from "./shared-reason.ts";

/** Flux's API documents 39,000 characters. Only a list of blockers is ever longer, and 1,000 entries fit in this. */
const MAX_READ_LENGTH = 256 * 1024;

const DENIED_USER = / is forbidden: [Uu]ser "([\w:@.-]{1,400})"(?:[^\n]{1,400}? in the namespace "([a-z0-9-]{1,63})")?/;

/** A release that cannot get its chart quotes the chart's own error. */
function readQuotedSource(said: Said): Recognized | undefined {
  const [lead, kind, path] = /^(HelmChart|OCIRepository) '([^']{1,507})' is not ready: /.exec(said.text) ?? [];
  if (!lead || !kind || !path || isSource(said.object)) return undefined;
  const source = refFromPath(kind, path, said.object.namespace);
  const { cause, particulars } = recognize(
    { ...said, object: source, reason: "", text: said.text.slice(lead.length) },
    undefined,
  );
  return { cause: cause === "other" ? "artifact-unavailable" : cause, blockers: [source], particulars };
}

/** Says what an error means. One that fits no row of the table has the cause `other`. */
export function readError(object: Ref, reason: string, message: string, freeOfSecrets = false): Fault {
  const clean = redact(message, freeOfSecrets);
  const parts = splitHelmLog(clean);
  const said = { object, reason, text: parts.text.slice(0, MAX_READ_LENGTH), log: parts.log.slice(-MAX_READ_LENGTH) };
  const refused = refusedIn(said.text);
  const [, user, deniedIn] = DENIED_USER.exec(said.text) ?? [];
  const appliedIn = deniedIn ?? refused?.namespace ?? statedNamespace(said);
  const found = readQuotedSource(said) ?? recognize(said, appliedIn ?? object.namespace);
  const duration =
    /^[Hh]ealth check failed after ([\d.a-zµ]{2,30})/.exec(said.text)?.[1] ??
    /(?:failed after|timeout of) (\d[\d.hms]{1,20})/.exec(said.log)?.[1];
  const blockers = found.blockers ?? [];
  const missing = blockers.length === 0 ? missingReference(said) : undefined;
  const line = reasonLine(found.line ?? parts.text) || reason;
  const whole = wholeError(clean);
  const how = failedUndoOf(said);
  return {
    ...readRetrying(said, blockers.length),
    shared: missing && { root: missing, key: refKey(missing) },
    aftermath: how && true,
    ...found,
    blockers,
    particulars: {
      ...found.particulars,
      ...(missing && { nuance: "missing-reference", about: missing }),
      refused,
      appliedIn,
      user,
      action: actionOf(said),
      whole: whole === line ? undefined : whole,
    },
    line,
    failedUndo: how && { how, error: line },
    complete: found.complete && parts.text.length <= MAX_READ_LENGTH,
    durationMs: found.inCheck ? durationMs(duration) : undefined,
    startedAt: logStart(said.log),
  };
}
