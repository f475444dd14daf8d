// Keeps the marks of what was sent when the policy renames or removes a destination, so that its open alerts still end.

import { createHash } from "node:crypto";
import { warning } from "../incident/check.ts";
import { counted } from "../incident/words.ts";
import { listLines } from "../notify/content.ts";
import type { Destination, Profile } from "../notify/destination.ts";
import { type Tables, tablesOf } from "../notify/tables.ts";
import { isFiring, type Tracked } from "../notify/thread.ts";
import { Threads } from "../notify/threads.ts";
import { type Rows, Table } from "../rows/rows.ts";
import { type Named, prefixOf, type Secrets, secretsOf, variableOf } from "./settings.ts";

/** A destination that has marks. Those stored before there were addresses are the number 1, which has neither field. */
interface Known {
  /** A hash of its address and key. */
  address?: string;
  /** It can no longer be told, and a notice has said so. */
  noticed?: boolean;
}

/** A destination that has left the policy, and still has threads. It is `reachable` while its variables are set. */
export interface Removed extends Named {
  reachable: boolean;
}

function knownOf(rows: Rows): Table<Known> {
  return new Table(rows, "outboxes");
}

function addressOf(name: string, secrets: Secrets): string | undefined {
  const { url, key } = secretsOf(name, secrets);
  return url || key ? createHash("sha256").update(`${url} ${key}`).digest("hex").slice(0, 16) : undefined;
}

/** Moves a destination's marks to another, or deletes them. */
function moveMarks(rows: Rows, from: string, to?: string): void {
  const target = to === undefined ? undefined : tablesOf(rows, to);
  for (const [name, table] of Object.entries(tablesOf(rows, from)) as [keyof Tables, Table<never>][]) {
    for (const [key, value] of table.entries()) target?.[name].put(key, value);
    table.clear();
  }
  knownOf(rows).delete(from);
}

/** A new name of the same type, address and key takes over the old name's marks. Gives the destinations that were removed. */
export function followPolicy(rows: Rows, present: Named[], secrets: Secrets): Removed[] {
  const known = knownOf(rows);
  const absent = (): (Named & Known)[] =>
    known.entries().flatMap(([prefix, { address }]) => {
      if (present.some((each) => prefixOf(each) === prefix)) return [];
      const [type, name] = prefix.split(":") as [Named["type"], string];
      const isNameReused = present.some((each) => each.name === name);
      return { type, name, address: address ?? (isNameReused ? undefined : addressOf(name, secrets)) };
    });
  for (const destination of present) {
    const [prefix, address] = [prefixOf(destination), addressOf(destination.name, secrets)];
    const before = known.get(prefix);
    const renamed = !before && absent().find((each) => each.type === destination.type && each.address === address);
    if (renamed) moveMarks(rows, prefixOf(renamed), prefix);
    // What the old address or key answered says nothing of the new one.
    if (before?.address && before.address !== address) tablesOf(rows, prefix).pause.clear();
    known.put(prefix, { address });
  }
  return absent().flatMap(({ address, ...destination }) => {
    const { threads, sender } = tablesOf(rows, prefixOf(destination));
    if (threads.keys(1).length + sender.keys(1).length > 0)
      return { ...destination, reachable: address !== undefined && address === addressOf(destination.name, secrets) };
    moveMarks(rows, prefixOf(destination));
    return [];
  });
}

interface Stranding {
  rows: Rows;
  messenger: Profile;
  now: number;
}

/** Stands in for a removed destination whose variables are gone. It sends nothing, and the `messenger` is told once what is left on. */
export function stranded(profile: Profile, name: string, { rows, messenger, now }: Stranding): Destination {
  const { title, prefix } = profile;
  const threads = new Threads(tablesOf(rows, prefix), undefined);
  const firing = (): Tracked[][] =>
    threads.tables.threads.values().flatMap((thread) => (isFiring(thread.told) ? [threads.membersOf(thread)] : []));
  const textOf = (count: number): string =>
    `${title} was removed with ${counted(count, "alert")} still on, which Holdup cannot end.`;
  const cure = `End them by hand, or set ${variableOf(name, "URL")} and …_KEY as they were until then.`;
  const known = knownOf(rows).get(prefix);
  const left = known?.noticed ? [] : firing();
  if (left.length > 0) {
    const lines = [...listLines(left.flat().map(({ incident }) => incident)), [cure]];
    const thread = { id: `notice-${prefix}${now}`, kind: "notice" as const };
    new Threads(tablesOf(rows, messenger.prefix), undefined).saveText(
      thread,
      { headline: `⚠️ ${textOf(left.length)}`, lines },
      now,
    );
    knownOf(rows).put(prefix, { address: known?.address, noticed: true });
  }
  return {
    ...profile,
    isIdle: true,
    describe: () => ({ type: "sent", text: `Not sent to ${title}, which was removed` }),
    send: async ({ threadId }) => void threads.tables.sender.delete(threadId),
    check: async () => (firing().length > 0 ? [warning(textOf(firing().length), cure)] : []),
    cureFor: () => cure,
  };
}
