import { type Check, ok } from "../incident/check.ts";
import { DAY_MS, iso, MINUTE_MS } from "../incident/time.ts";
import type { Refusal, Sender } from "../notify/destination.ts";
import type { Table } from "../rows/rows.ts";
import { type Alert, alertOf, ended, isSame } from "./alertmanager-alerts.ts";
import { deliver, failedCheck, replicasOf } from "./http.ts";
import { plainText } from "./text.ts";
import type { Connection, DestinationType } from "./type.ts";

// Alertmanager's API v2. It knows an alert by its labels, so a repeat does no harm.

/** Alertmanager keeps alerts only in memory, and asks its clients to send them again at least every three minutes. */
const RESEND_MS = MINUTE_MS;
/** An alert that ran out would be announced as resolved, so it outlasts an outage of Holdup. */
const LASTS_MS = DAY_MS;
/** Alertmanager ignores an earlier end that its own clock has not reached, and the alert would then last its whole day. */
const CLOCK_SKEW_MS = MINUTE_MS;
/** Alertmanager asks its clients to repeat an end for this long, in case it has restarted before passing it on. */
const END_REPEATS_MS = 5 * MINUTE_MS;
/** Longer than the default `group_wait`, before which an alert that ends is never passed on. */
const TEST_LASTS_MS = 2 * MINUTE_MS;

function endpointOf(replica: string, name: string): URL {
  const address = new URL(replica);
  address.pathname = address.pathname.replace(/(\/api\/v2(\/alerts)?)?\/?$/, `/api/v2/${name}`);
  return address;
}

function connect({ title, url, key, variable, table, now }: Connection): Sender {
  /** By thread: the alert that may be firing, and those whose end is still repeated. */
  const stored = table as Table<Alert[]>;
  const headers = key ? { authorization: `Bearer ${key}` } : undefined;
  const replicas = replicasOf(url);
  let resentAt = 0;

  /** Replicas do not pass alerts on to each other, so each is sent all. */
  const post = (alerts: Alert[]): Promise<void>[] => {
    const body = JSON.stringify(alerts.map((alert) => ({ endsAt: iso(now() + LASTS_MS), ...alert })));
    return replicas.map((replica) => deliver(endpointOf(replica, "alerts"), { headers, body }));
  };
  /** One replica is enough to notify. The others catch up when the alerts are sent again. */
  const anyOf = (posts: Promise<void>[]): Promise<undefined> =>
    Promise.any(posts).then(
      () => undefined,
      ({ errors }: { errors: Refusal[] }) => Promise.reject(errors[0]),
    );

  const send: Sender["send"] = async (message) => {
    const { threadId, incidents, content } = message;
    const [incident] = incidents;
    // Only a test has no incident.
    if (!incident) {
      const annotations = { summary: content.headline, description: plainText(content) };
      return anyOf(
        post([{ labels: { alertname: "HoldupTest" }, annotations, startsAt: iso(now()), endsAt: iso(now() + TEST_LASTS_MS) }]),
      );
    }
    const before = stored.get(threadId) ?? [];
    const firing = message.firing
      ? [
          alertOf(
            incident,
            message,
            before.findLast(({ endsAt }) => !endsAt),
            now(),
          ),
        ]
      : [];
    const gone = before.filter((old) => !firing.some((alert) => isSame(alert, old)));
    const alerts = [...gone.map((old) => (old.endsAt ? old : ended(old, message, now() - CLOCK_SKEW_MS))), ...firing];
    if (alerts.length === 0) return undefined;
    // What may be firing is stored before it is sent, so that it is ended even if the answer is lost.
    stored.put(threadId, alerts);
    resentAt ||= now();
    return anyOf(post(alerts));
  };

  const resend = async (): Promise<void> => {
    resentAt = now();
    const posts = post(stored.values().flat());
    // A replica that is away would keep an alert for its whole day, so its end is repeated for as long.
    const allTookIt = (await Promise.allSettled(posts)).every(({ status }) => status === "fulfilled");
    const endedBefore = resentAt - CLOCK_SKEW_MS - (allTookIt ? END_REPEATS_MS : LASTS_MS);
    for (const [threadId, alerts] of stored.entries()) {
      const kept = alerts.filter(({ endsAt }) => !endsAt || Date.parse(endsAt) > endedBefore);
      if (kept.length > 0) stored.put(threadId, kept);
      else stored.delete(threadId);
    }
    await anyOf(posts);
  };

  const checkOf = (replica: string, index: number): Promise<Check> => {
    const name = replicas.length > 1 ? `Replica ${index + 1} of ${title}` : title;
    return deliver(endpointOf(replica, "status"), { method: "GET", headers }).then(
      () => ok(`${name} answers.`),
      (refusal) => failedCheck(name, refusal, variable("URL")),
    );
  };
  return {
    send,
    requests: replicas.length,
    upkeep: { dueAt: () => (stored.keys(1).length > 0 ? resentAt + RESEND_MS : undefined), run: resend },
    check: () => Promise.all(replicas.map(checkOf)),
  };
}

export const alertmanager: DestinationType = {
  title: "Alertmanager",
  needs: ["URL"],
  hasReplicas: true,
  abilities: {
    hears: ["silenced", "silence-ended", "escalated", "new-fault", "facts-changed"],
    editsInPlace: false,
    // People route its alerts by cluster.
    groupsItself: true,
    gathers: false,
    finds: false,
    knowsKeys: true,
    showsText: false,
    rate: () => ({ name: "all", gapMs: 0 }),
  },
  connect,
};
