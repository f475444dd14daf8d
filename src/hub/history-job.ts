import { errorText, log } from "../durable/log.ts";
import { countThatFits, MAX_WRITE_REQUESTS, SLICE_ENTRIES } from "../history/slices.ts";
import type { Change } from "../incident/timeline.ts";
import type { HubParts } from "./parts.ts";
import type { Job } from "./runner.ts";

const SAVES_AT_ONCE = 8;

/** Writes the incidents whose latest version history lacks. */
export function historyJob({ config, history, records, metrics, atomically, now }: HubParts): Job {
  const save = async (change: Change): Promise<void> => {
    const left = await history.put(change, now());
    atomically(() => records.markSaved({ ...change, entries: change.entries.filter((entry) => !left.includes(entry)) }));
  };
  const run = async (): Promise<void> => {
    const changes = records.unsaved(SAVES_AT_ONCE).map((id) => records.changeOf(id, SLICE_ENTRIES));
    const results = await Promise.allSettled(changes.slice(0, countThatFits(changes)).map(save));
    const failure = results.find((result) => result.status === "rejected");
    if (failure) metrics.count("holdup_history_failures_total");
    if (failure && results.every(({ status }) => status === "rejected")) throw failure.reason;
    if (failure) log("history-failed", { error: errorText(failure.reason) });
  };
  const dueAt = (): number | undefined => (records.unsaved(1).length > 0 ? now() : undefined);
  return { name: "history", requests: config.dynamo ? MAX_WRITE_REQUESTS : 0, dueAt, run };
}
