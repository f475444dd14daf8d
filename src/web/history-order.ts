// History keeps incidents in the order of their first start, and its page files each under its latest.

import type { Remote } from "../durable/remote.ts";
import type { Page, Paging } from "../history/history.ts";
import type { Hub } from "../hub/hub.ts";
import { episodeStart, type Incident } from "../incident/incident.ts";

const MAX_OLDER_BUT_ACTIVE = 1000;

const filedAt = (incident: Incident): number => Date.parse(episodeStart(incident));

/**
 * A page of history, with the older incidents that reopened within its span of time, and without those that an earlier
 * page took in that way. `before` is where the earlier page's span ended, and is given back for the next.
 */
export async function listByLatestStart(
  hub: Remote<Hub>,
  filter: Parameters<Hub["list"]>[0],
  paging: Paging,
  before: number = Number.MAX_SAFE_INTEGER,
): Promise<Page<Incident> & { before: number }> {
  const { items, after } = await hub.list(filter, paging);
  const last = after ? items.at(-1) : undefined;
  const from = Math.min(before, last ? Date.parse(last.startedAt) : before);
  const since = typeof filter.since === "object" ? Date.now() - filter.since.agoMs : (filter.since ?? from);
  const older = last && (await hub.list({ ...filter, since: Math.max(since, from) }, { limit: MAX_OLDER_BUT_ACTIVE, after }));
  const reopened = (older?.items ?? []).filter((incident) => incident.episodeCount > 1 && filedAt(incident) >= from);
  return {
    items: [...items, ...reopened]
      .filter((incident) => incident.episodeCount === 1 || filedAt(incident) < before)
      .sort((a, b) => filedAt(b) - filedAt(a)),
    after,
    // Where the older ones could not all be read, the next page shows some again, so that it hides none.
    before: older?.after ? before : from,
  };
}
