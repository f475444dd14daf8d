import type { Incident } from "../../incident/incident.ts";
import { type Match, matchLabel } from "../../incident/match.ts";
import { covers, type Silence } from "../../incident/silence.ts";
import { counted } from "../../incident/words.ts";
import { headlineOf } from "../../wording/headline.ts";
import { type Client, incidentPath, queryString } from "../client.ts";
import { say, sayJson, table, when } from "../terminal.ts";

export async function act(
  client: Client,
  verb: "resolve" | "acknowledge" | "reopen",
  id: string,
  { by, reason }: { by: string; reason?: string },
): Promise<void> {
  const incident = await client.send<Incident>("POST", `${incidentPath(id)}/${verb}`, { by, reason });
  say(verb === "acknowledge" ? `Acknowledged: ${headlineOf(incident)}` : headlineOf(incident));
}

export async function forget(client: Client, cluster: string, { by }: { by: string }): Promise<void> {
  const { closed } = await client.send<{ closed: number }>(
    "DELETE",
    `/v1/clusters/${encodeURIComponent(cluster)}${queryString({ by })}`,
  );
  say(`Forgot ${cluster}, and closed ${counted(closed, "open incident")}. Its history stays.`);
}

export async function resetHub(client: Client): Promise<void> {
  const { keptOld } = await client.send<{ keptOld: boolean }>("POST", "/v1/reset-hub");
  say(
    `The Hub has an empty store.${keptOld ? " The damaged one is in the data folder, under a name that starts with damaged-." : ""}`,
    "Each cluster now sends what is open again, and that is posted anew. A quiet one can take half an hour.",
    "To bring back silences, and history unless it is in DynamoDB, run: holdup import FILE",
  );
}

/** What a silence covers now, so that a misspelt one is noticed. Says nothing while history is away: the silence holds all the same. */
async function coverageOf(client: Client, silence: Silence): Promise<string[]> {
  const open = await Array.fromAsync(client.all<Incident>("/v1/incidents", "incidents", { status: "open", limit: "100" })).catch(
    () => undefined,
  );
  if (!open) return [];
  const covered = open.filter((incident) => covers(silence, incident));
  if (covered.length === 0) return ["It covers no incident that is open now."];
  const lineOf = (incident: Incident): string =>
    `  ${incident.id}  ${headlineOf(incident)}${incident.silenced ? "" : " (only some of its blockers, so it is still told)"}`;
  return [`It covers ${counted(covered.length, "open incident")}:`, ...covered.map(lineOf)];
}

export async function addSilence(
  client: Client,
  options: Match & { for: string; reason: string; by: string; json?: boolean },
): Promise<void> {
  const { cluster, kind, namespace, name, reason, by: author } = options;
  const silence = await client.send<Silence>("POST", "/v1/silences", {
    cluster,
    kind,
    namespace,
    name,
    reason,
    author,
    duration: options.for,
  });
  if (options.json) return sayJson(silence);
  say(
    `Silenced ${matchLabel(silence)} until ${when(silence.endsAt)}. To end it sooner: holdup silence end ${silence.id}`,
    ...(await coverageOf(client, silence)),
  );
}

export async function listSilences(client: Client, { json }: { json?: boolean }): Promise<void> {
  const { silences } = await client.send<{ silences: Silence[] }>("GET", "/v1/silences");
  const rows = silences.map((silence) => [silence.id, matchLabel(silence), when(silence.endsAt), silence.author, silence.reason]);
  if (json) sayJson({ silences });
  else say(rows.length > 0 ? table([["ID", "MATCHES", "UNTIL", "AUTHOR", "REASON"], ...rows]) : "Nothing is silenced.");
}

export async function endSilence(client: Client, id: string, { by }: { by: string }): Promise<void> {
  const ended = await client.send<Silence>("DELETE", `/v1/silences/${encodeURIComponent(id)}${queryString({ by })}`);
  say(`Ended the silence of ${matchLabel(ended)}.`);
}
