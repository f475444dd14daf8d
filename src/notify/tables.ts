import { type Rows, Table } from "../rows/rows.ts";
import type { Routing } from "./routing.ts";
import type { Thread, Tracked } from "./thread.ts";

/** The calls to a destination that have failed in a row. It is left alone until a time. */
export interface Pause {
  until: number;
  failures: number;
  error: string;
  /** It has said that its address no longer exists, and must not be called again. */
  dead?: boolean;
}

/** The marks of one destination. */
export interface Tables {
  threads: Table<Thread>;
  /** By an incident's id for its main message, and by its id and a channel for each additional one. */
  tracked: Table<Tracked>;
  /** The keys in `tracked` of an incident's additional messages. */
  additional: Table<string[]>;
  /** By channel and fault: the ids of the threads that other clusters may join, with spaces between. */
  shares: Table<string>;
  /** When to look at each thread next: those that are due soon, the others, and the first time among the others. */
  due: Table<number>;
  dueLater: Table<number>;
  firstLater: Table<number>;
  /** By incident: when a route's `after` changes its audiences, and to what. */
  rerouteAt: Table<number>;
  routings: Table<Routing>;
  /** By a rate's name: when the next call may be made, and when the last ones were. */
  freeAt: Table<number>;
  calls: Table<number[]>;
  /** By channel: when its last posts were made, and its last reminder. */
  posts: Table<number[]>;
  remindedAt: Table<number>;
  pause: Table<Pause>;
  /** By thread: whatever the destination's sender must remember. */
  sender: Table<unknown>;
}

export function tablesOf(rows: Rows, prefix: string): Tables {
  const table = <T>(name: string): Table<T> => new Table(rows, prefix + name);
  return {
    threads: table("threads"),
    tracked: table("tracked"),
    additional: table("additional"),
    shares: table("shares"),
    due: table("due"),
    dueLater: table("due-later"),
    firstLater: table("first-later"),
    rerouteAt: table("reroute-at"),
    routings: table("routings"),
    freeAt: table("pace"),
    calls: table("recent-calls"),
    posts: table("recent-posts"),
    remindedAt: table("reminded"),
    pause: table("pause"),
    sender: table("sender"),
  };
}
