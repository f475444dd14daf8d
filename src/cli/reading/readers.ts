import type { Digest } from "../../digest/digest.ts";
import type { Incident } from "../../incident/incident.ts";
import type { Entry } from "../../incident/timeline.ts";
import { postmortemOf } from "../../wording/postmortem.ts";
import { type Client, incidentPath, queryString } from "../client.ts";
import { digestText, incidentTable, incidentText } from "../print.ts";
import { say, sayJson, warn } from "../terminal.ts";

type Json = { json?: boolean };

interface IncidentPage {
  incidents: Incident[];
  nextCursor: string | null;
}

const USUAL_LIMIT = "50";
const MAX_LIMIT = 100;

/** A search reads only so much for one page, so a page can be short, or empty, and still have a next one. */
async function fullPage(client: Client, query: Record<string, string | undefined>, limit: string): Promise<IncidentPage> {
  const page = await client.send<IncidentPage>("GET", `/v1/incidents${queryString({ ...query, limit })}`);
  const missing = Math.min(Number(limit), MAX_LIMIT) - page.incidents.length;
  if (!page.nextCursor || !(missing > 0)) return page;
  const rest = await fullPage(client, { ...query, cursor: page.nextCursor }, String(missing));
  return { ...rest, incidents: [...page.incidents, ...rest.incidents] };
}

export async function listIncidents(client: Client, options: Json & Record<string, string | undefined>): Promise<void> {
  const { cluster, status, cause, root, search: q, since, until, limit = USUAL_LIMIT, cursor } = options;
  const filter = { cluster, status, cause, root, q, since, until };
  const page = await fullPage(client, { ...filter, cursor }, limit);
  if (options.json) sayJson(page);
  else if (page.incidents.length > 0)
    say(
      incidentTable(page.incidents, Date.now()),
      ...(page.nextCursor ? [`There are more: add --cursor ${page.nextCursor}`] : []),
    );
  else if (Object.values(filter).some(Boolean)) say("No incidents fit.");
  else say("No incidents. `holdup doctor` says whether Flux's events arrive.");
}

export function timelineOf(client: Client, id: string): Promise<Entry[]> {
  return Array.fromAsync(client.all<Entry>(`${incidentPath(id)}/timeline`, "entries", { limit: "1000" }));
}

export async function showIncident(client: Client, id: string, { json, markdown }: Json & { markdown?: boolean }): Promise<void> {
  const incident = await client.send<Incident>("GET", incidentPath(id));
  if (incident.mergedInto && !json) {
    (markdown ? warn : say)(`${id} was merged into ${incident.mergedInto}.\n`);
    await showIncident(client, incident.mergedInto, { markdown });
    return;
  }
  const timeline = await timelineOf(client, id);
  if (json) sayJson({ ...incident, timeline });
  else say(markdown ? postmortemOf(incident, timeline, Date.now()) : incidentText(incident, timeline));
}

export async function showDigest(
  client: Client,
  { week, cluster, team, json }: Json & { week?: string; cluster?: string; team?: string },
): Promise<void> {
  const digest = await client.send<Digest>("GET", `/v1/digest${queryString({ week, cluster, team })}`);
  if (json) sayJson(digest);
  else say(digestText(digest));
}
