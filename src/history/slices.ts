// Cloudflare's free plan allows an invocation 50 subrequests, so a long timeline is written to DynamoDB in slices.

import type { Change } from "../incident/timeline.ts";

/** DynamoDB's limits on a batch. */
export const READ_BATCH = 100;
export const WRITE_BATCH = 25;

/** What one run of a job may use. The destinations need some too. */
export const MAX_WRITE_REQUESTS = 20;
export const MAX_READ_REQUESTS = 20;

/** A slice takes seven requests at most, and fits into one of the Hub's rows. */
export const SLICE_ENTRIES = 100;

/** The requests that DynamoDB needs to store a change, and to read its incident back. */
function requestsFor({ entries }: Change): number {
  return 2 + Math.ceil(entries.length / READ_BATCH) + Math.ceil(entries.length / WRITE_BATCH);
}

/** Changes that together store what this one does. */
export function slicesOf({ incident, entries }: Change, size: number = SLICE_ENTRIES): Change[] {
  return Array.from({ length: Math.ceil(entries.length / size) || 1 }, (_, index) => ({
    incident,
    entries: entries.slice(index * size, (index + 1) * size),
  }));
}

/** How many of the changes, from the first, one invocation can store. */
export function countThatFits(changes: Change[]): number {
  let requests = 0;
  const over = changes.findIndex((change) => {
    requests += requestsFor(change);
    return requests > MAX_WRITE_REQUESTS;
  });
  return over < 0 ? changes.length : over;
}
