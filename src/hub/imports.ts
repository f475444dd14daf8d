import { expiryOf } from "../history/history.ts";
import { countThatFits, MAX_WRITE_REQUESTS, slicesOf } from "../history/slices.ts";
import type { Change } from "../incident/timeline.ts";
import { Table } from "../rows/rows.ts";
import { fromHistory, type HubParts } from "./parts.ts";
import type { Job } from "./runner.ts";

/** Slices of imports that history has yet to take. */
function queueOf({ rows }: HubParts): Table<Change> {
  return new Table(rows, "imports");
}

/** Writes a slice, and queues what history has not taken of it. An open incident also joins the Hub's own, which /metrics and Now read. */
async function store(parts: HubParts, slice: Change): Promise<void> {
  const { history, records, atomically, now } = parts;
  const { id, status } = slice.incident;
  const left = await history.put(slice, now());
  if (left.length > 0) queueOf(parts).put(crypto.randomUUID(), { ...slice, entries: left });
  if (status !== "open" && !records.isAdopted(id)) return;
  // History may have had a later version than the imported one.
  const incident = await history.get(id, now());
  const own = records.get(id);
  const isNews = incident && (own ? records.isAdopted(id) && own.version < incident.version : incident.status === "open");
  if (isNews) atomically(() => records.adopt({ incident, entries: [] }));
}

/**
 * Stores exported incidents, and gives the ids of those that are past their retention. What DynamoDB cannot take within one
 * invocation's subrequests is kept in the Hub, and written next.
 */
export async function importChanges(parts: HubParts, changes: Change[]): Promise<string[]> {
  const { config, atomically, now } = parts;
  const isExpired = ({ incident }: Change): boolean => expiryOf(incident, config.policy.retention) <= now();
  // An expired incident is still written, to replace an earlier version. Nobody could read its timeline.
  const slices = changes.flatMap((change) => (isExpired(change) ? { ...change, entries: [] } : slicesOf(change)));
  const later = slices.splice(config.dynamo ? countThatFits(slices) : slices.length);
  for (const slice of slices) await fromHistory(store(parts, slice));
  atomically(() => {
    for (const slice of later) queueOf(parts).put(crypto.randomUUID(), slice);
  });
  return changes.filter(isExpired).map(({ incident }) => incident.id);
}

export function importJob(parts: HubParts): Job {
  const queue = queueOf(parts);
  const run = async (): Promise<void> => {
    const waiting = queue.entries(MAX_WRITE_REQUESTS);
    for (const [key, slice] of waiting.slice(0, countThatFits(waiting.map(([, each]) => each)))) {
      await store(parts, slice);
      queue.delete(key);
    }
  };
  const dueAt = (): number | undefined => (queue.keys(1).length > 0 ? parts.now() : undefined);
  return { name: "import", requests: MAX_WRITE_REQUESTS, dueAt, run };
}
