import { channelsOf } from "../destinations/destinations.ts";
import { digestsOf } from "../destinations/settings.ts";
import { MAX_CHECKED_CHANNELS } from "../destinations/slack/checks.ts";
import { type Check, error, ok, warning } from "../incident/check.ts";
import { counted } from "../incident/words.ts";
import type { Destination, Message } from "../notify/destination.ts";
import type { Outbox } from "../notify/outbox.ts";
import { asRefusal } from "./destination-job.ts";
import type { HubParts } from "./parts.ts";

/** What the destination's real calls have shown. */
function outboxChecks({ profile: { title }, pace: { pause }, threads }: Outbox): Check[] {
  const errors = threads.tables.threads.values().flatMap(({ retry }) => retry?.error ?? []);
  const cure = "Holdup tries again by itself.";
  if (pause) return [warning(`The last call to ${title} failed (${pause.error}).`, cure)];
  return errors.length > 0
    ? [warning(`${title} refuses ${counted(errors.length, "message")} (${[...new Set(errors)].join(", ")}).`, cure)]
    : [];
}

/** Tries each destination as far as that can be done without sending. */
export async function destinationChecks({ notifier, config: { policy } }: HubParts): Promise<Check[]> {
  const checks = notifier.outboxes.map(async (outbox) => [...(await outbox.profile.check()), ...outboxChecks(outbox)]);
  const unused = Object.keys(policy.destinations)
    .filter((name) => ![...digestsOf(policy), ...policy.routes].some(({ to }) => to?.includes(name)))
    .map((name) =>
      warning(`No route sends anything to the destination ${name}.`, `Add a route, such as { to: [${name}], continue: true }`),
    );
  return [...(await Promise.all(checks)).flat(), ...unused];
}

async function sendTest(
  { title, send, cureFor }: Destination,
  channel: string | undefined,
  publicUrl: string | undefined,
): Promise<Check> {
  const key = `test-${crypto.randomUUID()}`;
  const content = {
    headline: "🧪 This is a test from Holdup. Nothing is wrong.",
    lines: [["It was sent by ", { code: "holdup doctor --send-test" }, "."]],
    link: publicUrl ? { label: "Open incidents", url: publicUrl } : undefined,
  };
  const rest = { mentions: [], incidents: [], firing: true, broadcast: false, plain: false };
  const message: Message = { threadId: key, key, method: "post", reason: "test", channel, content, ...rest };
  const where = channel ? `${title} channel ${channel}` : title;
  try {
    await send(message);
    return ok(`${where} took a test message.`);
  } catch (thrown) {
    const code = asRefusal(thrown).message;
    return error(`${where} did not take a test message (${code}).`, cureFor(code));
  }
}

/** Sends a marked test through each destination, and to each channel that the policy names. It leaves no incident. */
export function sendTests({ notifier, config: { policy, publicUrl } }: HubParts): Promise<Check[]> {
  const tests = notifier.outboxes.flatMap(({ profile }) => {
    const channels = profile.defaultChannel
      ? channelsOf(policy, profile.defaultChannel).slice(0, MAX_CHECKED_CHANNELS)
      : [undefined];
    return channels.map((channel) => sendTest(profile, channel, publicUrl));
  });
  return Promise.all(tests);
}
