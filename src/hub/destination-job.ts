import { errorText, log } from "../durable/log.ts";
import { earliest } from "../incident/time.ts";
import type { Call } from "../notify/calls.ts";
import { type Destination, type Receipt, Refusal } from "../notify/destination.ts";
import type { Outbox } from "../notify/outbox.ts";
import { SLACK } from "../notify/settings.ts";
import type { HubParts } from "./parts.ts";
import type { Job } from "./runner.ts";

/** A fault of Holdup's own in one message must not stop the others. */
export function asRefusal(thrown: unknown): Refusal {
  if (thrown instanceof Refusal) return thrown;
  log("message-failed", { error: errorText(thrown) });
  return new Refusal("holdup_error", "message");
}

/** Makes the calls that one destination's outbox asks for. */
export function destinationJob({ records, metrics, atomically, now }: HubParts, outbox: Outbox<Destination>): Job {
  const { name, send, find, upkeep, requests } = outbox.profile;
  const isSlack = name === SLACK;

  const make = async (call: Call): Promise<Receipt | undefined> => {
    // What it is owed waits, as in an outage, for a new address.
    const { pause } = outbox.pace;
    if (pause?.dead) throw new Refusal(pause.error, "dead");
    if (call.method === "find") return find?.(call);
    // The outbox keeps only as much of an incident as a message shows, and a program wants all of it.
    return send({ ...call, incidents: call.incidents.map((each, index) => (index === 0 && records.get(each.id)) || each) });
  };

  const keepUp = async (): Promise<void> => {
    if (!upkeep || (upkeep.dueAt() ?? Number.POSITIVE_INFINITY) > now()) return;
    const refusal = await upkeep.run().catch(asRefusal);
    atomically(() => (refusal ? outbox.pace.failed("post", refusal, now()) : outbox.pace.succeeded()));
    if (refusal) log("destination", { destination: name, method: "upkeep", result: refusal.message });
  };

  const run = async (): Promise<void> => {
    const call = atomically(() => outbox.next(now()));
    if (!call) return keepUp();
    const { method } = call;
    const outcome = await make(call).catch(asRefusal);
    const result = outcome instanceof Refusal ? outcome.message : "ok";
    atomically(() => {
      if (isSlack) metrics.count("holdup_slack_calls_total", { method, result });
      else metrics.count("holdup_destination_calls_total", { destination: name, method, result });
      if (outcome instanceof Refusal) return outbox.failed(call, outcome, now());
      const delivery = outbox.succeeded(call, outcome, now());
      for (const id of delivery?.incidents ?? []) if (delivery) records.annotate(id, delivery.entry, { posted: true });
    });
    const about =
      method === "find" ? { key: call.key } : { reason: call.reason, incidents: call.incidents.slice(0, 20).map(({ id }) => id) };
    if (isSlack) log("slack", { method, result, ...about });
    else log("destination", { destination: name, method, result, ...about });
  };

  const dueAt = (): number | undefined => {
    const upkeepAt = upkeep?.dueAt();
    return earliest(outbox.wakeAt(), upkeepAt && Math.max(upkeepAt, outbox.pace.pause?.until ?? 0));
  };
  return { name: `destination-${name}`, requests, dueAt, run };
}
