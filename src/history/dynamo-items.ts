// How incidents and timeline entries are written as DynamoDB's items, and read back.

import type { AttributeValue } from "@aws-sdk/client-dynamodb";
import { checkFormat, FORMAT, type Incident, summarize } from "../incident/incident.ts";
import type { Entry } from "../incident/timeline.ts";
import { upgraded } from "../incident/upgrade.ts";
import { activeUntil, expiryOf, FOREVER } from "./history.ts";
import { TTL_ATTRIBUTE } from "./table.ts";

export type Item = Record<string, AttributeValue>;

/** The partition of all incidents. */
export const INCIDENTS: AttributeValue = { S: "incidents" };

/** An item holds 400 KB. */
const MAX_ITEM_BYTES = 380_000;

export const number = (value: number): AttributeValue => ({ N: String(value) });

const ttl = (ms: number): Item => (ms === FOREVER ? {} : { [TTL_ATTRIBUTE]: number(Math.ceil(ms / 1000)) });

export function timelinePartition(id: string): AttributeValue {
  return { S: `timeline#${id}` };
}

/** The incident as JSON, with as many of its affected objects as fit into an item. */
function fitted(incident: Incident, mostBytes: number): string {
  const json = JSON.stringify(incident);
  const { affected } = incident;
  return Buffer.byteLength(json) <= mostBytes || affected.length === 0
    ? json
    : fitted({ ...incident, affected: affected.slice(0, affected.length >> 1) }, mostBytes);
}

export function incidentItem(incident: Incident, retentionMs: number): Item {
  const summary = JSON.stringify(summarize(incident));
  return {
    pk: INCIDENTS,
    sk: { S: incident.id },
    format: number(FORMAT),
    version: number(incident.version),
    activeUntil: number(activeUntil(incident)),
    summary: { S: summary },
    incident: { S: fitted(incident, MAX_ITEM_BYTES - Buffer.byteLength(summary)) },
    ...ttl(expiryOf(incident, retentionMs)),
  };
}

/** An entry is written once, while its incident may stay open for long, so it gets twice the retention. */
export function entryItem({ id, updatedAt }: Incident, entry: Entry, retentionMs: number): Item {
  return {
    pk: timelinePartition(id),
    sk: { S: entry.key },
    format: number(FORMAT),
    entry: { S: JSON.stringify(entry) },
    ...ttl(Date.parse(updatedAt) + 2 * retentionMs),
  };
}

/** DynamoDB deletes an expired item up to two days late, so each read leaves such items out itself. */
export function parsed<T>(item: Item | undefined, attribute: string, now: number): T[] {
  checkFormat("An item of the table", Number(item?.format?.N ?? FORMAT));
  const json = item?.[attribute]?.S;
  return json && Number(item[TTL_ATTRIBUTE]?.N ?? FOREVER) * 1000 > now ? [JSON.parse(json)] : [];
}

export function incidentsIn(item: Item | undefined, now: number): Incident[] {
  return parsed<Incident>(item, "incident", now).map(upgraded);
}
