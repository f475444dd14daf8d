import { ruleFor } from "../../correlate/incidents/ignore.ts";
import { readable } from "../../destinations/slack/message.ts";
import { explainEvent } from "../../flux/read-event.ts";
import { type Input, inputTime, parseEvent, parseInput } from "../../flux/recording.ts";
import { matchLabel } from "../../incident/match.ts";
import { Problem } from "../../incident/problem.ts";
import { refKey, refLabel } from "../../incident/ref.ts";
import { DAY_MS, EARLIEST_TIME } from "../../incident/time.ts";
import { counted } from "../../incident/words.ts";
import { readLines } from "../lines.ts";
import { digestText, incidentTable } from "../print.ts";
import { policyOf } from "../settings.ts";
import { indented, say, sayJson, when } from "../terminal.ts";
import { Replayer } from "./replayer.ts";

// The commands that need no running service.

const MAX_DAYS = 1000;

export async function replay(file: string, options: { json?: boolean; config?: string; cluster?: string }): Promise<void> {
  const policy = policyOf(options.config);
  const replayer = new Replayer(policy, { cluster: options.cluster });
  let first: string | undefined;
  let startAt: number | undefined;
  let count = 0;
  const parse = (line: string): ReturnType<typeof parseInput> => {
    const input = parseInput(line);
    first ??= input.cluster;
    if (inputTime(input) >= EARLIEST_TIME) startAt ??= inputTime(input);
    // The clock would otherwise walk through every reminder up to a mistyped year.
    if (startAt && inputTime(input) - startAt > MAX_DAYS * DAY_MS)
      throw new Problem(`Its time is more than ${MAX_DAYS} days after that of the first line`);
    if (!options.cluster && (input.cluster ?? first) !== first)
      throw new Problem(`The recording has the clusters ${first} and ${input.cluster}. Choose one with --cluster.`);
    return input;
  };
  // Lines from a clock that was never set cannot start the replay's clock. They arrive with the first line that can.
  const waiting: Input[] = [];
  for await (const input of readLines(file, parse)) {
    if (options.cluster && (input.cluster ?? options.cluster) !== options.cluster) continue;
    waiting.push(input);
    if (startAt) for (const each of waiting.splice(0)) replayer.take(each, Math.max(startAt, inputTime(each)));
    count++;
  }
  for (const each of waiting) replayer.take(each, EARLIEST_TIME);
  const result = replayer.finish();
  const { incidents, slack, elsewhere, digest } = result;
  const used = new Set(
    incidents.flatMap(({ cluster, blockers }) => blockers.map((blocker) => ruleFor(policy.ignore, cluster, blocker))),
  );
  const unusedRules = policy.ignore.rules.filter((rule) => !used.has(rule));
  if (options.json) {
    sayJson({ ...result, unusedRules });
    return;
  }
  const sent = [
    ...slack.map((each) => ({
      ...each,
      to: each.channel ? `slack, channel ${each.channel}` : "slack",
      text: readable(each.text),
    })),
    ...elsewhere,
  ].sort((a, b) => Date.parse(a.at) - Date.parse(b.at));
  for (const { at, method, reason, to, text } of sent) say(`${when(at)}  ${method} (${reason}) to ${to}`, indented(text), "");
  if (incidents.length > 0) say(incidentTable(incidents, Date.parse(digest.to)), "", digestText(digest), "");
  for (const rule of unusedRules) say(`Unused ignore rule: ${matchLabel(rule)}`);
  const posts = sent.filter(({ method }) => method === "post").length;
  say(`${counted(count, "input")}, ${counted(incidents.length, "incident")}, ${counted(posts, "channel message")}.`);
}

export async function explain(file: string, { json }: { json?: boolean }): Promise<void> {
  for await (const event of readLines(file, parseEvent)) {
    const { cause, blockers, line } = explainEvent(event);
    if (json) sayJson({ cause, blockers });
    else
      say(
        `${refLabel(event.involvedObject)}: ${cause ?? "nothing is wrong"}${blockers.length > 0 ? `, blocked by ${blockers.map(refKey).join(", ")}` : ""}`,
        ...(line ? [indented(line)] : []),
      );
  }
}
