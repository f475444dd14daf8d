import { forgottenText } from "../incident/timeline.ts";
import type { Ledger } from "./ledger.ts";
import { resolveIncident } from "./lifecycle.ts";
import { membersOf } from "./members.ts";
import { clearFailure } from "./recover.ts";
import type { IncidentState } from "./state.ts";
import { tell } from "./timeline.ts";
import { abandon } from "./waits.ts";

/** A person ends an incident. If its objects still fail, their next error reopens it. */
export function closeIncident(ledger: Ledger, incident: IncidentState, by: string, text: string): void {
  const { id, finding } = incident;
  const { now } = ledger;
  incident.episode.closedBy = by;
  tell(ledger, incident, { at: now, type: "closed", text });
  resolveIncident(ledger, incident, now);
  incident.episode.releasedAt ??= now;
  for (const object of ledger.objects.all(membersOf(ledger, id, "failing").keys())) {
    const elsewhere = object.failsIn?.filter((link) => link.id !== id) ?? [];
    if (elsewhere.length > 0) object.failsIn = elsewhere;
    else if (object.failsIn) {
      clearFailure(ledger, object, now);
      abandon(ledger, object, now);
    }
  }
  // Its waiters would otherwise be found stuck at once. Those that do still wait say so again.
  for (const object of ledger.objects.all(membersOf(ledger, id, "waiting").keys())) {
    if (object.heldBy?.includes(id) && !object.heldBy.some((other) => ledger.openIncident(other))) abandon(ledger, object, now);
  }
  if (finding.kind === "silence") ledger.state.silenceId = undefined;
}

/** Closes all that is open in a cluster that was taken down, and expects nothing more of it. */
export function forgetCluster(ledger: Ledger, by: string): number {
  const open = ledger.openIncidents();
  for (const incident of open) closeIncident(ledger, incident, by, forgottenText(by));
  for (const key of ledger.objects.keys()) {
    const object = ledger.objects.get(key);
    if (object) clearFailure(ledger, object, ledger.now);
    if (object) abandon(ledger, object, ledger.now);
    ledger.objects.set(key, undefined);
  }
  for (const table of [ledger.workloads, ledger.commits]) table.clear();
  const { incidentCount, auditAt } = ledger.state;
  for (const field of Object.keys(ledger.state)) Reflect.deleteProperty(ledger.state, field);
  Object.assign(ledger.state, { incidentCount, objectCount: 0, auditAt });
  return open.length;
}
