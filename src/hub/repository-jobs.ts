import { log } from "../durable/log.ts";
import { REQUESTS_PER_STEP } from "../git-hosts/host.ts";
import { backoffMs } from "../incident/time.ts";
import { Refusal } from "../notify/destination.ts";
import { type Rows, Table } from "../rows/rows.ts";
import type { HubParts } from "./parts.ts";
import { type Connected, OUTBOXES } from "./repositories.ts";
import type { Job } from "./runner.ts";

/** The calls of one outbox that have failed in a row. Each outbox has its own, since a token may allow only one of them. */
interface Pause {
  failures: number;
  error: string;
  until: number;
}

export function pausesOf(rows: Rows, { prefix }: Connected): Table<Pause> {
  return new Table(rows, `${prefix}pauses`);
}

function outboxJob({ rows, metrics, atomically, now }: HubParts, repository: Connected, method: (typeof OUTBOXES)[number]): Job {
  const [outbox, pauses] = [repository[method], pausesOf(rows, repository)];

  const failed = ({ message: error, remedy, retryAfterMs }: Refusal): void => {
    const failures = (pauses.get(method)?.failures ?? 0) + 1;
    // One commit that the host lacks must not slow the others.
    const until = remedy === "message" ? now() : now() + (retryAfterMs ?? backoffMs(failures));
    pauses.put(method, { failures, error, until });
    if (remedy === "limited") repository.budget.limit(until);
  };

  const run = async (): Promise<void> => {
    const outcome = await outbox.step().catch((thrown) => (thrown instanceof Refusal ? thrown : Promise.reject(thrown)));
    if (!outcome) return;
    const labels = { repository: repository.name, method, result: outcome instanceof Refusal ? outcome.message : "ok" };
    atomically(() => {
      metrics.count("holdup_repository_calls_total", labels);
      if (outcome instanceof Refusal) failed(outcome);
      else if (pauses.get(method)) pauses.delete(method);
    });
    log("repository", { ...labels, ...(outcome instanceof Refusal ? {} : outcome) });
  };

  const dueAt = (): number | undefined => {
    const at = outbox.dueAt();
    return at && Math.max(at, pauses.get(method)?.until ?? 0);
  };
  return { name: `repository-${repository.name}-${method}`, requests: REQUESTS_PER_STEP, dueAt, run };
}

/** Comments come first, so that one does not wait for a failure's status in each of many clusters. */
export function repositoryJobs(parts: HubParts): Job[] {
  return OUTBOXES.flatMap((method) => parts.repositories.all.map((repository) => outboxJob(parts, repository, method)));
}
