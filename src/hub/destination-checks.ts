import { channelsOf } from "../destinations/destinations.ts";
import { defaultNameOf, policyChecks } from "../destinations/policy-checks.ts";
import { MAX_CHECKED_CHANNELS } from "../destinations/slack/checks.ts";
import { type Check, error, ok, warning } from "../incident/check.ts";
import { counted } from "../incident/words.ts";
import type { Destination, Message } from "../notify/destination.ts";
import type { Outbox } from "../notify/outbox.ts";
import { asRefusal } from "./destination-job.ts";
import type { HubParts } from "./parts.ts";

/** Fewer failures in a row than this can be a passing fault. */
const FAILURES_OF_AN_OUTAGE = 3;

/** What the destination's real calls have shown. */
function outboxChecks({ profile: { title, cureFor }, pace: { pause }, threads }: Outbox<Destination>): Check[] {
  const retrying = "Holdup tries again by itself.";
  if (pause) {
    const { failures, dead, error: code } = pause;
    const cure = `${cureFor(code)} Then run: holdup doctor --send-test`;
    if (dead) return [error(`${title} says that its address is gone (${code}), so Holdup sends it nothing.`, cure)];
    if (failures >= FAILURES_OF_AN_OUTAGE) return [error(`The last ${failures} calls to ${title} failed (${code}).`, cure)];
    return [warning(`The last call to ${title} failed (${code}).`, retrying)];
  }
  const errors = threads.tables.threads.values().flatMap(({ retry, editRetry }) => retry?.error ?? editRetry?.error ?? []);
  return errors.length > 0
    ? [warning(`${title} refuses ${counted(errors.length, "message")} (${[...new Set(errors)].join(", ")}).`, retrying)]
    : [];
}

/** Tries each destination as far as that can be done without sending. One whose address is gone must not be called. */
export async function destinationChecks({ notifier, config: { policy, slack } }: HubParts): Promise<Check[]> {
  const checks = notifier.outboxes.map(async (outbox) => [
    ...(outbox.pace.pause?.dead ? [] : await outbox.profile.check()),
    ...outboxChecks(outbox),
  ]);
  return [...(await Promise.all(checks)).flat(), ...policyChecks(policy, defaultNameOf(policy, Boolean(slack)))];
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
export async function sendTests({ notifier, atomically, config: { policy, publicUrl } }: HubParts): Promise<Check[]> {
  const tests = notifier.outboxes
    .filter(({ profile }) => !profile.isIdle)
    .map(async ({ profile, pace }) => {
      const { defaultChannel } = profile;
      const channels = defaultChannel ? channelsOf(policy, defaultChannel).slice(0, MAX_CHECKED_CHANNELS) : [undefined];
      const checks = await Promise.all(channels.map((channel) => sendTest(profile, channel, publicUrl)));
      if (checks.every(({ level }) => level === "ok")) atomically(() => pace.succeeded());
      return checks;
    });
  return (await Promise.all(tests)).flat();
}
