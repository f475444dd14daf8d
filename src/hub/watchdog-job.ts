import { deliver } from "../destinations/http.ts";
import { iso, MINUTE_MS } from "../incident/time.ts";
import { Table } from "../rows/rows.ts";
import type { HubParts } from "./parts.ts";
import type { Job } from "./runner.ts";

const EVERY_MS = MINUTE_MS;

/** Alertmanager ends the alert when this many calls in a row have not come. */
const MISSED_CALLS = 3;

/** Alertmanager takes only alerts, so it gets one that fires while Holdup is well. Any other address gets a GET. */
function callWatchdog(url: string, now: number): Promise<void> {
  if (!new URL(url).pathname.endsWith("/api/v2/alerts")) return deliver(url, { method: "GET" });
  const alert = {
    labels: { alertname: "HoldupWatchdog", severity: "none" },
    annotations: { summary: "Holdup is well. This alert ends when it is not." },
    startsAt: iso(now),
    endsAt: iso(now + MISSED_CALLS * EVERY_MS + EVERY_MS / 2),
  };
  return deliver(url, { body: JSON.stringify([alert]) });
}

/** The dead man's switch: calls HOLDUP_WATCHDOG_URL each minute, while `isWell`. */
export function watchdogJob({ config: { watchdogUrl }, rows, now }: HubParts, isWell: () => Promise<boolean>): Job {
  const marks = new Table<number>(rows, "watchdog");
  let dueAt = watchdogUrl ? now() : undefined;
  const run = async (): Promise<void> => {
    // No request leaves an object before its writes are stored, so a store that cannot be written stops the call.
    marks.put("last", now());
    if (watchdogUrl && (await isWell())) await callWatchdog(watchdogUrl, now());
    dueAt = now() + EVERY_MS;
  };
  return { name: "watchdog", dueAt: () => dueAt, run };
}
