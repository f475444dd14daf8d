import { type Policy, policyFor } from "../config.ts";
import { buildDigest, type Digest } from "../digest/digest.ts";
import { digestTimes, periodOf, weekAt } from "../digest/week.ts";
import { type ClusterChoice, isChosen } from "../history/history.ts";
import { MAX_READ_REQUESTS } from "../history/slices.ts";
import { MINUTE_MS } from "../incident/time.ts";
import { type Rows, Table } from "../rows/rows.ts";
import { digestContent } from "../wording/digest.ts";
import { Roster } from "./clusters.ts";
import { DigestRecords } from "./digest-records.ts";
import type { HubParts } from "./parts.ts";
import type { Job } from "./runner.ts";

/** `last`: when the latest digest was posted, and for which week. `first`: when the Hub began to keep records. */
function marksOf(rows: Rows): Table<{ at: number; week?: string }> {
  return new Table(rows, "digest");
}

/** The week whose digest was last due. */
function dueWeek(now: number, policy: Policy): string {
  return weekAt(digestTimes(now, policy).last, policy.timeZone, -1);
}

export async function digestOf(parts: HubParts, week: string, choice: ClusterChoice): Promise<Digest> {
  const { history, config, rows, now } = parts;
  const { policy } = config;
  const { timeZone } = policy;
  const period = periodOf(week, timeZone);
  const previous = periodOf(weekAt(period.from, timeZone, -1), timeZone);
  const summaries = (await history.activeSince(previous.from, now())).filter(({ cluster }) => isChosen(choice, cluster));
  const records = new DigestRecords(rows);
  // Hazards are known only as they are today, which says nothing of an earlier week.
  const isRecent = [0, -1].some((weeks) => weekAt(now(), timeZone, weeks) === week) || week === dueWeek(now(), policy);
  const chosen = new Roster(parts).names().filter((name) => isChosen(choice, name));
  const joinedAt = choice.cluster ? records.firstJoined(chosen) : 0;
  return buildDigest(summaries, {
    week,
    period,
    previous,
    now: now(),
    clusters: choice.cluster ?? choice.within?.join(","),
    recordedSince: Math.max(marksOf(rows).get("first")?.at ?? 0, joinedAt, now() - policy.retention),
    commits: records.commits({ from: previous.from, to: period.to }, choice),
    hazard: records.hazardOf(week, choice) ?? (isRecent ? records.unnamedHazard(choice) : undefined),
    postedWithinMs: (cluster) => policyFor(policy, cluster).settle + policyFor(policy, cluster).blip + MINUTE_MS,
  });
}

/** The digest is handed to the outbox in the same transaction that notes its week, and the outbox posts it once. */
export function digestJob(parts: HubParts): Job {
  const { config, notifier, records, rows, atomically, now } = parts;
  const { policy } = config;
  const marks = marksOf(rows);
  const last = marks.get("last") ?? { at: now() };
  marks.put("last", last);
  // The first release kept no such mark, and was running in the week of its latest digest.
  if (!marks.get("first")) marks.put("first", { at: last.week ? periodOf(last.week, policy.timeZone).from : last.at });
  let dueAt = digestTimes(last.at, policy).next;
  const run = async (): Promise<void> => {
    const week = dueWeek(now(), policy);
    const cluster = policy.digest.clusters?.join(",");
    const digest = await digestOf(parts, week, { cluster });
    const content = digestContent(digest);
    const url = `${config.publicUrl}/digest?${new URLSearchParams({ week, ...(cluster && { cluster }) })}`;
    const link = config.publicUrl && content.lines.length > 0 ? { label: "Full digest", url } : undefined;
    atomically(() => {
      if (marks.get("last")?.week !== week && digest.coverage !== "none") {
        notifier.postDigest(week, { ...content, link }, policy.digest, now());
        if (digest.hazard) new DigestRecords(rows).markNamed(week, digest.hazard, now());
      }
      marks.put("last", { at: now(), week });
    });
    dueAt = digestTimes(now(), policy).next;
  };
  // After an outage, history has to catch up first.
  const isReady = (): boolean => policy.digest.enabled && records.unsaved(1).length === 0;
  return { name: "digest", requests: MAX_READ_REQUESTS, dueAt: () => (isReady() ? dueAt : undefined), run };
}
