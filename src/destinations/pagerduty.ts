import { warning } from "../incident/check.ts";
import { episodeStart } from "../incident/incident.ts";
import { refKey, sameRef } from "../incident/ref.ts";
import type { Message, Sender } from "../notify/destination.ts";
import { NEWS } from "../notify/reasons.ts";
import type { Table } from "../rows/rows.ts";
import { deliver, reachCheck } from "./http.ts";
import { clippedBytes, oneLine, plainText } from "./text.ts";
import type { Connection, DestinationType } from "./type.ts";

// PagerDuty's Events API v2. Events with the same `dedup_key` are one alert, so a repeat does no harm.

const ENDPOINT = "https://events.pagerduty.com/v2/enqueue";
const KEY_LENGTH = 32;
const MAX_SUMMARY_BYTES = 1024;
const MAX_FIELD_BYTES = 255;
/** An integration key takes about 120 events a minute. */
const GAP_MS = 550;

function trigger({ content, incidents, severity = "error" }: Message): object {
  const [lead] = incidents;
  const clusters = [...new Set(incidents.map(({ cluster }) => cluster))];
  // A page by phone or SMS holds only the summary.
  const why = lead?.why && incidents.every(({ root }) => sameRef(root, lead.root)) ? `. Why: ${oneLine(lead.why)}` : "";
  const facts = lead && {
    timestamp: episodeStart(lead),
    component: clippedBytes(refKey(lead.root), MAX_FIELD_BYTES),
    group: lead.root.namespace,
    class: lead.cause,
  };
  return {
    event_action: "trigger",
    payload: {
      summary: clippedBytes(oneLine(content.headline) + why, MAX_SUMMARY_BYTES),
      source: clippedBytes(clusters.join(", ") || "holdup", MAX_FIELD_BYTES),
      severity: lead ? severity : "info",
      ...facts,
      custom_details: { details: plainText(content), incidents: incidents.map(({ id }) => id) },
    },
    client: "Holdup",
    client_url: content.link?.url,
    links: content.link && [{ href: content.link.url, text: content.link.label }],
  };
}

function connect({ title, url, key, variable, table }: Connection): Sender {
  /** By thread: the keys of the alerts that may be on, the latest last. It has a row only once an alert has been replaced. */
  const stored = table as Table<string[]>;
  const address = url || ENDPOINT;
  const odd = warning(
    `The key of ${title} is not ${KEY_LENGTH} characters long, as an integration key is.`,
    `Set ${variable("KEY")} to the key of an Events API v2 integration.`,
  );
  const post = (dedup_key: string, event: object): Promise<void> =>
    deliver(address, { body: JSON.stringify({ routing_key: key, dedup_key, ...event }) });

  const send: Sender["send"] = async (message) => {
    const { threadId, reason, firing, worse } = message;
    // An open alert neither pages again nor changes its severity, so a new one takes its place.
    const first = `holdup-${threadId}`;
    const keys = [...new Set([...(stored.get(threadId) ?? [first]), ...(worse ? [`${first}-${message.key}`] : [])])];
    if (worse) stored.put(threadId, keys);
    const kept = firing && reason !== "test" ? keys.slice(-1) : [];
    const event = reason === "acknowledged" ? { event_action: "acknowledge" } : trigger(message);
    if (firing) await post(keys.at(-1) ?? first, event);
    for (const old of keys.filter((each) => !kept.includes(each))) await post(old, { event_action: "resolve" });
    if (kept.length === 0) stored.delete(threadId);
    else if (keys.length > 1) stored.put(threadId, kept);
    return undefined;
  };
  return {
    send,
    requests: 2,
    check: async () => [await reachCheck(title, address, variable("URL")), ...(key.length === KEY_LENGTH ? [] : [odd])],
  };
}

export const pagerduty: DestinationType = {
  title: "PagerDuty",
  needs: ["KEY"],
  abilities: {
    // A further trigger would page again for an alert that somebody has resolved in PagerDuty, so only news earns one.
    hears: [...NEWS, "escalated", "acknowledged"],
    editsInPlace: false,
    gathers: true,
    finds: false,
    knowsKeys: true,
    showsText: false,
    rate: () => ({ name: "all", gapMs: GAP_MS }),
  },
  connect,
};
