import type { Evidence } from "../../incident/evidence.ts";
import { undecidedOf } from "../incidents/members.ts";
import type { IncidentState, Member } from "../store/incident.ts";
import type { Store } from "../store/store.ts";

const MAX_NAMED = 5;
const MAX_WAITERS = 100;

/** The waiters that an incident may or may not hold, or may have held when it ended, and the incidents that may hold its own. */
export function doubtsOf(store: Store, { id, status }: IncidentState, members: Member[]): Evidence {
  const named = (ids: string[]): Evidence["undecidedWith"] => {
    const open = [...new Set(ids)].sort().flatMap((other) => (other !== id && store.ifOpen(other)) || []);
    return status === "open" && open.length > 0
      ? open.slice(-MAX_NAMED).map(({ id, finding }) => ({ id, root: finding.root }))
      : undefined;
  };
  const undecided = undecidedOf(store, id).values();
  const names = undecided.map(({ name }) => name).sort();
  return {
    undecided: undecided.length || undefined,
    undecidedNames: names.length > 0 ? names.slice(0, MAX_WAITERS) : undefined,
    undecidedWith: named(undecided.flatMap(({ among }) => among)),
    possibleHolders: named(members.flatMap(({ live, doubtful }) => (live && doubtful) || [])),
  };
}
