import type { Digest } from "../digest/digest.ts";
import type { Incident } from "../incident/incident.ts";
import type { Entry } from "../incident/timeline.ts";
import { type Client, incidentPath, queryString } from "./client.ts";
import { digestText, incidentTable, incidentText } from "./print.ts";
import { say, sayJson } from "./terminal.ts";

type Json = { json?: boolean };

export async function listIncidents(client: Client, options: Json & Record<string, string | undefined>): Promise<void> {
  const { cluster, status, cause, root, since, until, limit, cursor } = options;
  const query = queryString({ cluster, status, cause, root, since, until, limit, cursor });
  const page = await client.send<{ incidents: Incident[]; nextCursor: string | null }>("GET", `/v1/incidents${query}`);
  if (options.json) sayJson(page);
  else if (page.incidents.length === 0) say("No incidents. `holdup doctor` says whether Flux's events arrive.");
  else
    say(
      incidentTable(page.incidents, Date.now()),
      ...(page.nextCursor ? [`There are more: add --cursor ${page.nextCursor}`] : []),
    );
}

export function timelineOf(client: Client, id: string): Promise<Entry[]> {
  return Array.fromAsync(client.all<Entry>(`${incidentPath(id)}/timeline`, "entries", { limit: "1000" }));
}

export async function showIncident(client: Client, id: string, { json }: Json): Promise<void> {
  const incident = await client.send<Incident>("GET", incidentPath(id));
  if (incident.mergedInto && !json) {
    say(`${id} was merged into ${incident.mergedInto}.`, "");
    await showIncident(client, incident.mergedInto, {});
    return;
  }
  const timeline = await timelineOf(client, id);
  if (json) sayJson({ ...incident, timeline });
  else say(incidentText(incident, timeline));
}

export async function showDigest(client: Client, { week, json }: Json & { week?: string }): Promise<void> {
  const digest = await client.send<Digest>("GET", `/v1/digest${queryString({ week })}`);
  if (json) sayJson(digest);
  else say(digestText(digest));
}
