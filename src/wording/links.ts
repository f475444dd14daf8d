import * as z from "zod";
import { episodeStart, type Incident } from "../incident/incident.ts";
import { HOUR_MS, iso, MINUTE_MS } from "../incident/time.ts";

const MAX_LINKS = 5;
const MARGIN_MS = 10 * MINUTE_MS;

/** Other braces stay, as those of the JSON in one of Grafana's addresses. */
const PLACEHOLDER = /\{([A-Za-z]+)\}/g;

/** An address can hold a query in another language, in which no encoding makes a quote safe. */
const PLAIN_VALUE = /^\w[\w.:-]*$/;

const fromOf = (incident: Incident): number => Date.parse(episodeStart(incident)) - MARGIN_MS;

/** It does not follow the present time, or the message would be edited without end. */
const toOf = ({ resolvedAt, openedAt }: Incident): number =>
  resolvedAt ? Date.parse(resolvedAt) + MARGIN_MS : Date.parse(openedAt) + HOUR_MS;

const VALUES = new Map<string, (incident: Incident) => string | undefined>([
  ["cluster", ({ cluster }) => cluster],
  ["kind", ({ root }) => root.kind],
  ["namespace", ({ root }) => root.namespace],
  ["name", ({ root }) => root.name],
  ["pod", ({ evidence }) => evidence.pod?.name],
  ["from", (incident) => String(fromOf(incident))],
  ["to", (incident) => String(toOf(incident))],
  ["fromIso", (incident) => iso(fromOf(incident))],
  ["toIso", (incident) => iso(toOf(incident))],
]);

const templateSchema = z
  .string()
  .max(800)
  .refine(
    (template) => /^https?:\/\/(?:[\w.:[\]-]|\{cluster\})+(?:[/?#]|$)/.test(template),
    "must be an http or https address with no password, and no placeholder in its host but {cluster}",
  )
  .refine(
    (template) => [...template.matchAll(PLACEHOLDER)].every(([, name = ""]) => VALUES.has(name)),
    `has an unknown placeholder. Use ${[...VALUES.keys()].map((name) => `{${name}}`).join(", ")}`,
  );

export const linksSchema = z
  .record(z.string().min(1).max(30), templateSchema)
  .refine((links) => Object.keys(links).length <= MAX_LINKS, `can have at most ${MAX_LINKS} links`)
  .describe("Links for each incident, by their labels: addresses with placeholders such as {namespace}, {name} and {from}");

function filled(template: string, incident: Incident): string | undefined {
  const textOf = (name = ""): string => VALUES.get(name)?.(incident) ?? "";
  if (![...template.matchAll(PLACEHOLDER)].every(([, name]) => PLAIN_VALUE.test(textOf(name)))) return undefined;
  return template
    .replace(PLACEHOLDER, (_, name) => encodeURIComponent(textOf(name)))
    .replace(/[^\w!#-/:;=?@[\]~]/gu, (character) => encodeURIComponent(character.toWellFormed()));
}

/** The policy's links. One that needs what the incident lacks, such as a host's namespace, is left out. */
export function policyLinks(incident: Incident, templates: Record<string, string> = {}): { text: string; url: string }[] {
  return Object.entries(templates).flatMap(([text, template]) => {
    const url = URL.parse(filled(template, incident) ?? "")?.href;
    return url ? [{ text, url }] : [];
  });
}
