import { earliest } from "../incident/time.ts";
import type { Entry } from "../incident/timeline.ts";
import type { Rows } from "../rows/rows.ts";
import { type Call, lookUpOf, messageOf, pendingOf } from "./calls.ts";
import { type Choosing, readyThreads } from "./choose.ts";
import type { Profile, Receipt, Refusal } from "./destination.ts";
import { editsEntry, sentEntry } from "./entries.ts";
import { arrived, edited, refused, remindedByAnother } from "./outcomes.ts";
import { Pace } from "./pace.ts";
import { jointReminder, planFor } from "./plan.ts";
import { rerouteDue } from "./routing.ts";
import { tablesOf } from "./tables.ts";
import type { Pending, Thread } from "./thread.ts";
import { Threads } from "./threads.ts";

const MAX_INCIDENTS_TOLD_OF_EDITS = 20;

/** What was sent, for the timelines of these incidents. */
export interface Delivery {
  incidents: string[];
  entry: Entry;
}

export interface OutboxOptions extends Pick<Choosing, "settingsFor" | "linkTo" | "onQuiet"> {
  rows: Rows;
  silences: (now: number) => Choosing["silences"];
}

/**
 * What one destination is still owed. It keeps marks of what was sent, never a queue of messages, so an outage ends in
 * the present truth. It does no I/O: its caller makes each call and reports what came of it.
 */
export class Outbox<Described extends Profile = Profile> {
  readonly profile: Described;
  readonly threads: Threads;
  readonly pace: Pace;
  readonly #options: OutboxOptions;

  constructor(profile: Described, options: OutboxOptions) {
    const tables = tablesOf(options.rows, profile.prefix);
    this.profile = profile;
    this.threads = new Threads(tables, profile.defaultChannel);
    this.pace = new Pace(tables, profile);
    this.#options = options;
  }

  wakeAt(): number | undefined {
    const { agenda, tables } = this.threads;
    const dueAt = earliest(agenda.nextAt(), ...tables.rerouteAt.values());
    return dueAt === undefined ? undefined : Math.max(dueAt, this.pace.pause?.until ?? 0);
  }

  /** The most urgent call that can be made now. Its key is stored before it is handed out. */
  next(now: number): Call | undefined {
    const { threads, profile, pace } = this;
    if (now < (pace.pause?.until ?? 0)) return undefined;
    const choosing = { ...this.#options, threads, profile, pace, silences: this.#options.silences(now), now };
    rerouteDue(choosing);
    const [best, ...others] = readyThreads(choosing);
    if (!best) return undefined;
    // Gathering may have added to the chosen thread since it was planned.
    const thread = threads.get(best.thread.id) ?? best.thread;
    const { reason } = best;
    if (reason === "find") return lookUpOf(thread, now);
    const joined = others.filter(
      (other) => reason === "reminder" && other.reason === reason && other.thread.channel === thread.channel,
    );
    const own = (planFor(thread, choosing) ?? best.plan).draft(reason);
    const draft =
      joined.length > 0
        ? jointReminder(
            own,
            joined.map(({ plan }) => plan.draft(reason)),
            now,
          )
        : own;
    const message = messageOf(thread, reason, draft);
    const pending = pendingOf(thread, message, draft);
    if (pending) threads.save({ ...thread, pending: { ...pending, alsoFor: joined.map((other) => other.thread.id) } }, now);
    return message;
  }

  /** The destination took the call. A look-up that found nothing has no receipt. */
  succeeded(call: Call, receipt: Receipt | undefined, now: number): Delivery | undefined {
    const { threads, profile, pace } = this;
    const thread = threads.get(call.threadId);
    pace.called(call.method, thread?.channel, now);
    if (!thread) return undefined;
    // A look-up can work while posts do not, so only a delivery ends the back-off.
    if (call.method === "find" && !receipt) return void threads.save({ ...thread, pending: undefined }, now);
    pace.succeeded();
    if (call.method !== "update") return thread.pending && this.#arrived(thread, thread.pending, receipt, now);
    const after = edited(thread, call.shown, now);
    threads.save(after, now);
    if (call.incidents.length > MAX_INCIDENTS_TOLD_OF_EDITS) return undefined;
    return { incidents: call.incidents.map(({ id }) => id), entry: editsEntry(profile, after, now) };
  }

  #arrived(thread: Thread, pending: Pending, receipt: Receipt | undefined, now: number): Delivery {
    const { threads, profile, pace } = this;
    threads.save(arrived(thread, pending, receipt), now);
    if (pending.reason === "new-incident") pace.posted(thread.channel, now);
    if (pending.reason === "reminder") threads.tables.remindedAt.put(thread.channel ?? "", pending.at);
    for (const other of (pending.alsoFor ?? []).flatMap((id) => threads.get(id) ?? []))
      threads.save(remindedByAnother(other, pending.at), now);
    return { incidents: pending.incidents, entry: sentEntry(profile, thread, pending, now) };
  }

  failed(call: Call, refusal: Refusal, now: number): void {
    const { threads, profile, pace } = this;
    const thread = threads.get(call.threadId);
    pace.called(call.method, thread?.channel, now);
    pace.failed(call.method, refusal, now);
    if (!thread) return;
    const movable = refusal.remedy === "channel" && !threads.isInDefaultChannel(thread);
    threads.save(refused(thread, { call, refusal, profile, movable, now }), now);
  }
}
