import type { Content } from "../wording/content.ts";
import { Agenda } from "./agenda.ts";
import type { Tables } from "./tables.ts";
import { isOpen, routedChannel, type Thread, type Tracked } from "./thread.ts";

/** One destination's threads, and the incidents in each. */
export class Threads {
  readonly tables: Tables;
  readonly agenda: Agenda;
  readonly #defaultChannel: string | undefined;

  constructor(tables: Tables, defaultChannel: string | undefined) {
    this.tables = tables;
    this.agenda = new Agenda(tables);
    this.#defaultChannel = defaultChannel;
  }

  /** A thread in the default channel has no `channel`, also where a route sent it there before that became the default. */
  get(id: string | undefined): Thread | undefined {
    const thread = id === undefined ? undefined : this.tables.threads.get(id);
    return thread?.channel && thread.channel === this.#defaultChannel ? { ...thread, channel: undefined } : thread;
  }

  /** The threads that were offered to other clusters under a key, and still exist. */
  offered(shareKey: string): Thread[] {
    return (this.tables.shares.get(shareKey)?.split(" ") ?? []).flatMap((id) => this.get(id) ?? []);
  }

  membersOf(thread: Thread): Tracked[] {
    return thread.incidents.flatMap((key) => this.tables.tracked.get(key) ?? []);
  }

  /** The threads that an incident is in, by its key in each. Its main one comes first. */
  of(id: string): Map<string, Thread> {
    const { tracked, additional } = this.tables;
    return new Map(
      [id, ...(additional.get(id) ?? [])].flatMap((key): [string, Thread][] => {
        const thread = this.get(tracked.get(key)?.threadId);
        return thread ? [[key, thread]] : [];
      }),
    );
  }

  /** Whether each open incident of a routed channel's thread also has one in the default channel. */
  isInDefaultChannel(thread: Thread): boolean {
    const open = this.membersOf(thread).filter(({ incident }) => isOpen(incident));
    const members = open.length > 0 ? open : this.membersOf(thread);
    const inDefault = ({ incident }: Tracked): boolean => [...this.of(incident.id).values()].some((each) => !routedChannel(each));
    return members.length > 0 && members.every(inDefault);
  }

  track(key: string, member: Tracked): void {
    const { tracked, additional } = this.tables;
    const { id } = member.incident;
    tracked.put(key, member);
    if (key !== id) additional.put(id, [...new Set(additional.get(id)).add(key)]);
  }

  untrack(key: string): void {
    const { tracked, additional } = this.tables;
    const id = tracked.get(key)?.incident.id ?? key;
    tracked.delete(key);
    if (key === id) return;
    const others = (additional.get(id) ?? []).filter((other) => other !== key);
    if (others.length > 0) additional.put(id, others);
    else additional.delete(id);
  }

  /** Stores a thread, which is then looked at again. */
  save(thread: Thread, now: number): void {
    this.tables.threads.put(thread.id, thread);
    this.agenda.touch(thread.id, now);
  }

  /** Stores a message that is about no incident, to be posted once. */
  saveText(thread: Pick<Thread, "id" | "kind" | "channel">, digest: Content, now: number): void {
    this.save({ ...thread, createdAt: now, incidents: [], sent: 0, digest }, now);
  }

  drop(id: string): void {
    for (const key of this.get(id)?.incidents ?? []) this.untrack(key);
    this.tables.threads.delete(id);
    this.agenda.set(id, undefined, 0);
  }

  /** Forgets what was kept for threads that are gone. */
  tidy(): void {
    const { shares, sender } = this.tables;
    for (const key of shares.keys()) if (this.offered(key).length === 0) shares.delete(key);
    for (const id of sender.keys()) if (!this.get(id)) sender.delete(id);
  }
}
