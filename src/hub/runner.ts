import { errorText, log } from "../durable/log.ts";
import type { Host } from "../durable/timed-object.ts";
import { backoffMs, SECOND_MS } from "../incident/time.ts";
import { Unfinished } from "../incident/unfinished.ts";

/** Should the object die in the middle of a call, this alarm brings it back. */
const REVIVE_MS = 5 * SECOND_MS;

/** Cloudflare's free plan allows 50 requests for each alarm or call. The rest are left for that call itself. */
const REQUESTS_PER_START = 36;

/** Work that the Hub does by itself. Each job backs off alone, so Slack goes on while DynamoDB is away. */
export interface Job {
  name: string;
  /** The most requests that one run makes, where that is more than one. */
  requests?: number;
  dueAt: () => number | undefined;
  run: () => Promise<void>;
}

/** How many of a job's runs have failed in a row, and the error of the last. */
export interface JobStatus {
  name: string;
  failures: number;
  error?: string;
}

interface JobState {
  job: Job;
  running?: Promise<void>;
  failures: number;
  retryAt: number;
  error?: string;
}

/** Runs jobs side by side from one alarm. The alarm does not wait for them, since a slow one would hold up the others. */
export class Runner {
  readonly #host: Pick<Host, "now" | "wake">;
  readonly #states: JobState[];
  #requestsLeft = 0;

  constructor(host: Pick<Host, "now" | "wake">, jobs: Job[]) {
    this.#host = host;
    this.#states = jobs.map((job) => ({ job, failures: 0, retryAt: 0 }));
  }

  #failed(state: JobState, error: unknown): void {
    Object.assign(state, { retryAt: this.#host.now() + backoffMs(++state.failures), error: errorText(error) });
    log(`${state.job.name}-failed`, { error: state.error });
  }

  #dueAt(state: JobState): number | undefined {
    try {
      const at = state.job.dueAt();
      return at === undefined ? undefined : Math.max(at, state.retryAt);
    } catch (error) {
      if (state.retryAt <= this.#host.now()) this.#failed(state, error);
      return state.retryAt;
    }
  }

  #mayRun(state: JobState): boolean {
    return (
      this.#requestsLeft >= (state.job.requests ?? 1) && (this.#dueAt(state) ?? Number.POSITIVE_INFINITY) <= this.#host.now()
    );
  }

  async #drain(state: JobState): Promise<void> {
    try {
      do {
        this.#requestsLeft -= state.job.requests ?? 1;
        await state.job.run();
      } while (this.#mayRun(state));
      Object.assign(state, { failures: 0, error: undefined });
    } catch (error) {
      if (error instanceof Unfinished) this.#requestsLeft = 0;
      else this.#failed(state, error);
    }
  }

  /** Sets the alarm for the job that is due first. */
  arm(): void {
    for (const state of this.#states) this.#host.wake(state.running ? this.#host.now() + REVIVE_MS : this.#dueAt(state));
  }

  /** Starts what is due, once for each alarm or call. What does not fit into its requests gets an alarm of its own. */
  start(): void {
    this.#requestsLeft = REQUESTS_PER_START;
    this.#startDue();
  }

  #startDue(): void {
    for (const state of this.#states) {
      if (state.running || !this.#mayRun(state)) continue;
      state.running = this.#drain(state).then(() => {
        state.running = undefined;
        // One job's work is often another's cue.
        this.#startDue();
      });
    }
    this.arm();
  }

  /** Ends when no job, or the named one, is running. */
  async idle(name?: string): Promise<void> {
    const running = (): Promise<void>[] =>
      this.#states.flatMap((state) => ((name ?? state.job.name) === state.job.name && state.running) || []);
    while (running().length > 0) await Promise.all(running());
  }

  states(): JobStatus[] {
    return this.#states.map(({ job: { name }, failures, error }) => ({ name, failures, error }));
  }
}
