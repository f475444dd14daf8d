import type { Cause } from "../incident/cause.ts";
import type { Evidence, Particulars } from "../incident/evidence.ts";
import type { Ref } from "../incident/ref.ts";

/** Something that Flux names as being in the way. */
export interface Blocker extends Ref {
  /** Its status in a health check. A blocker that no health check named has none. */
  status?: string;
  /** Set where the entry's own error says more than its status. */
  cause?: Cause;
  /** The API group of a missing CRD. */
  group?: string;
}

/** What one error means. */
export interface Fault {
  cause: Cause;
  blockers: Blocker[];
  /** Objects that were being changed or read when time ran out. They are no proof. */
  suspects?: Ref[];
  /** The line that matters, free of credentials. */
  line: string;
  /** The line says no more than the cause and the blockers do. */
  bare?: boolean;
  /** How long the run had gone on. */
  durationMs?: number;
  /** When the run began, by Helm's log. */
  startedAt?: number;
  /** A health check or Helm's wait reported it, so all before that step had worked. */
  inCheck?: boolean;
  /** Helm's tests reported it. */
  inTest?: boolean;
  timedOut?: boolean;
  /** The blockers are all that is not ready. A check that fails early lists only what has failed. */
  complete?: boolean;
  /** Flux will not try again by itself. */
  stalled?: boolean;
  /** A Helm install, upgrade or test itself failed, which Flux tries again only if remediation allows it. */
  inAction?: boolean;
  /** The error is that of the rollback or the uninstall that followed a failed action. */
  failedUndo?: Evidence["failedUndo"];
  /** The next try is likely to end it, as after a cancelled run or a lost push race. */
  blip?: boolean;
  /** Objects that fail with one `key` fail for the very same reason. From the second on, they share this root. */
  shared?: { key: string; root: Ref };
  particulars?: Particulars;
  /** It only follows from another error, as "retries exhausted" does, or an ImagePolicy's lack of tags. */
  aftermath?: boolean;
  /** The host that DNS did not resolve, and whether DNS answered that there is none. */
  lookup?: { host: string; denied: boolean };
  /** The host that refused a credential. */
  refusedBy?: string;
  cel?: { expression?: string; error: string };
}

/** An error, as the table of faults sees it. */
export interface Said {
  object: Ref;
  reason: string;
  /** The message, without Helm's log. */
  text: string;
  log: string;
}
