import { MINUTE_MS } from "../incident/time.ts";
import { sortFacts } from "./news.ts";
import type { Context } from "./situation.ts";
import { addMentions, isHeardOf, MAX_THREAD_INCIDENTS, mentionsOf, type Thread } from "./thread.ts";

/** A gathering message takes more for a minute after its post, but only where an edit can show them. */
function hasRoom(gathering: Thread, { profile, now }: Context): boolean {
  const isFresh = profile.editsInPlace ? now - (gathering.posted?.at ?? now) < MINUTE_MS : !isHeardOf(gathering);
  return isFresh && gathering.incidents.length < MAX_THREAD_INCIDENTS;
}

/** Moves an unposted thread's incidents into the message that gathers the channel's overflow. */
export function gather(thread: Thread, context: Context): void {
  const { threads, now } = context;
  const { shares, tracked } = threads.tables;
  const shareKey = `gathered ${thread.channel}`;
  const last = threads.get(shares.get(shareKey));
  const into: Thread =
    last && hasRoom(last, context)
      ? last
      : { ...thread, id: `${thread.id}-all`, kind: "gathered", createdAt: now, incidents: [] };
  const members = thread.incidents.map((key) => [key, tracked.get(key)] as const);
  threads.drop(thread.id);
  into.incidents.push(...thread.incidents);
  for (const [key, member] of members)
    if (member)
      threads.track(key, { ...member, threadId: into.id, ...sortFacts({ ...context, thread: into, incident: member.incident }) });
  addMentions(into, mentionsOf(thread));
  shares.put(shareKey, into.id);
  threads.save(into, now);
}
