import { clusterOf } from "../cluster/cluster.ts";
import { log } from "../durable/log.ts";
import type { Incident } from "../incident/incident.ts";
import { Problem } from "../incident/problem.ts";
import { iso } from "../incident/time.ts";
import { closedText } from "../incident/timeline.ts";
import { Table } from "../rows/rows.ts";
import { closeOrphan, reopenOrphan } from "./orphans.ts";
import { fromHistory, type HubParts } from "./parts.ts";
import { entryAt } from "./records.ts";

// What people do to incidents. Each act leaves an entry in the timelines that it touches.

export async function findIncident({ records, history, now }: HubParts, id: string): Promise<Incident> {
  const incident = records.get(id) ?? (await fromHistory(history.get(id, now())));
  if (!incident) throw new Problem(`There is no incident ${id}`, 404);
  return incident;
}

/** An incident that was imported, or whose cluster's storage is gone, is only in history. */
async function openIncident(parts: HubParts, id: string): Promise<Incident> {
  const incident = await findIncident(parts, id);
  if (incident.status === "merged") throw new Problem(`Incident ${id} was merged into ${incident.mergedInto}`, 409);
  if (incident.status === "resolved") throw new Problem(`Incident ${id} is already resolved`, 409);
  if (!parts.records.get(id)) parts.records.adopt({ incident, entries: [] });
  return incident;
}

/** A button acts on all the open incidents of its message. */
export function sharingMessage({ notifier, records }: HubParts, id: string, channel: string | undefined): Incident[] {
  const ids = notifier.sharingMessage(id, channel);
  return ids.flatMap((each) => records.get(each) ?? []).filter(({ status }) => status === "open");
}

export function acknowledgeAll({ records, notifier, now }: HubParts, incidents: Incident[], by: string): void {
  for (const { id } of incidents.filter(({ acknowledged }) => !acknowledged)) {
    const incident = records.annotate(id, entryAt(now(), "acknowledged", `${by} acknowledged it.`), {
      acknowledged: { by, at: iso(now()) },
    });
    if (incident && notifier.knows(id)) notifier.observe(incident, now());
    log("acknowledged", { incident: id });
  }
}

export async function acknowledge(parts: HubParts, id: string, by: string): Promise<void> {
  const incident = await openIncident(parts, id);
  parts.atomically(() => acknowledgeAll(parts, [incident], by));
}

/** The orphans that somebody resolved. Undoing any other Resolve is for its cluster to allow. */
function resolvedOrphans({ rows }: HubParts): Table<1> {
  return new Table(rows, "resolved-orphans");
}

export async function resolve(parts: HubParts, id: string, by: string, reason: string | undefined): Promise<void> {
  const incident = await openIncident(parts, id);
  if (await clusterOf(parts.env, incident.cluster).close(id, by, reason)) return;
  if (parts.records.get(id)?.status !== "open") return;
  parts.atomically(() => {
    closeOrphan(parts, incident, by, closedText(by, reason));
    resolvedOrphans(parts).put(id, 1);
  });
}

/** Undoes a Resolve. */
export async function reopen(parts: HubParts, id: string, by: string): Promise<void> {
  const incident = await findIncident(parts, id);
  if (incident.status === "open") throw new Problem(`Incident ${id} is already open`, 409);
  if (!incident.evidence.closedBy) throw new Problem(`Incident ${id} was not resolved by hand, so there is nothing to undo`, 409);
  if (resolvedOrphans(parts).get(id))
    return parts.atomically(() => {
      reopenOrphan(parts, incident, `${by} reopened this incident.`);
      resolvedOrphans(parts).delete(id);
    });
  const reopened = await clusterOf(parts.env, incident.cluster).reopen(id, by);
  if (!reopened && parts.records.get(id)?.status !== "open")
    throw new Problem(`Incident ${id} cannot be reopened: it has recovered since, or Holdup no longer follows it`, 409);
}
