import { setTimeout as sleep } from "node:timers/promises";
import type { Incident } from "../../incident/incident.ts";
import { SECOND_MS } from "../../incident/time.ts";
import { lineText } from "../../wording/content.ts";
import { headlineOf } from "../../wording/headline.ts";
import { linesOf } from "../../wording/incident.ts";
import { escaped } from "../../wording/markdown.ts";
import { type Client, incidentPath } from "../client.ts";
import { say } from "../terminal.ts";

/** How long a new incident may take to reach the Hub, from which it is read. */
const REACHES_HUB_MS = 5 * SECOND_MS;

/** A headline, its details, and where to read more. */
interface Report {
  lines: string[];
  link?: string;
}

export function print({ lines: [headline = "", ...details], link }: Report): void {
  const lines = [headline, ...[...details, ...(link ? [link] : [])].map((line) => `  │ ${line}`)];
  say(...lines.map((line) => line.replaceAll("\n", " ")));
}

/** An incident's message. The commit is held whether or not that can be read. */
export async function reportOf(client: Client, id: string, endsAt: number = Date.now() + REACHES_HUB_MS): Promise<Report> {
  try {
    const incident = await client.send<Incident>("GET", incidentPath(id));
    // Anybody may read a job's log, so this is the plain address, which asks for a sign-in.
    const link = `${client.url}/incidents/${id}`;
    return { lines: [headlineOf(incident), ...linesOf(incident, { timeZone: "UTC" }).map(lineText)], link };
  } catch (error) {
    if (Date.now() >= endsAt) return { lines: [`Incident ${id} holds it, and cannot be read: ${(error as Error).message}`] };
    await sleep(SECOND_MS);
    return reportOf(client, id, endsAt);
  }
}

/** The job's summary for GitHub Actions, in Markdown. */
export function summaryOf(title: string, reports: Report[]): string {
  const blocks = reports.map(({ lines: [headline = "", ...details], link }) => {
    const items = [...details.map(escaped), ...(link ? [`[The incident's page](<${link}>)`] : [])];
    return [`**${escaped(headline)}**`, "", ...items.map((item) => `- ${item}`)].join("\n");
  });
  return `${[`### ${escaped(title)}`, ...blocks].join("\n\n")}\n`;
}
