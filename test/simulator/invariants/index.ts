import { COMMIT_INVARIANTS } from "./commits.ts";
import { INCIDENT_INVARIANTS } from "./incidents.ts";
import { NEWS_INVARIANTS } from "./news.ts";

/**
 * What must hold. Each `check` yields its complaints about one minute, or with `atEnd` about the whole run. A complaint is a
 * breach once it has stood for `graceMinutes`. Some apply only to some deliveries.
 */
export const INVARIANTS = { ...NEWS_INVARIANTS, ...COMMIT_INVARIANTS, ...INCIDENT_INVARIANTS };
