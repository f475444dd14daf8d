import { type Policy, policyFor } from "../config.ts";
import { buildDigest, type Digest, type DigestOptions } from "../digest/digest.ts";
import { WEEKS } from "../digest/schema.ts";
import { digestTimes, type Period, periodOf, weekAt } from "../digest/week.ts";
import { type ClusterChoice, isChosen } from "../history/history.ts";
import { MAX_READ_REQUESTS } from "../history/slices.ts";
import { fitsHolds } from "../incident/holds.ts";
import { Problem } from "../incident/problem.ts";
import { MINUTE_MS } from "../incident/time.ts";
import type { Recipients } from "../notify/settings.ts";
import { type Rows, Table } from "../rows/rows.ts";
import { digestContent, digestPath } from "../wording/digest.ts";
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

export type DigestChoice = ClusterChoice & { team?: string };

function teamOf({ digest: { teams = {} } }: Policy, name: string | undefined): DigestOptions["team"] {
  if (name === undefined) return undefined;
  const team = Object.hasOwn(teams, name) && teams[name];
  if (!team) throw new Problem(`The policy's digest.teams has no team ${name}`, 404);
  return { name, holds: team.holds };
}

/** Reads all that a week's digests are built from. History is read once, however many teams have one. */
async function digestsOf(parts: HubParts, week: string, choice: ClusterChoice): Promise<(team: DigestOptions["team"]) => Digest> {
  const { history, config, rows, now } = parts;
  const { policy } = config;
  const { timeZone } = policy;
  const period = periodOf(week, timeZone);
  const ago = (weeks: number): Period => periodOf(weekAt(period.from, timeZone, -weeks), timeZone);
  const { from } = ago(WEEKS - 1);
  const summaries = (await history.activeSince(from, now())).filter(({ cluster }) => isChosen(choice, cluster));
  const records = new DigestRecords(rows);
  // Hazards are known only as they are today, which says nothing of an earlier week.
  const isRecent = [0, -1].some((weeks) => weekAt(now(), timeZone, weeks) === week) || week === dueWeek(now(), policy);
  const hazard = records.hazardOf(week, choice) ?? (isRecent ? records.unnamedHazard(choice) : undefined);
  const followed = new Roster(parts).names().filter((name) => isChosen(choice, name));
  const options: DigestOptions = {
    week,
    period,
    previous: ago(1),
    earlier: Array.from({ length: WEEKS - 2 }, (_, index) => ago(WEEKS - 1 - index)),
    now: now(),
    clusters: choice.cluster ?? choice.within?.join(","),
    followed,
    recordedSince: Math.max(marksOf(rows).get("first")?.at ?? 0, records.firstJoined(followed), now() - policy.retention),
    commits: records.commits({ from, to: period.to }, choice),
    postedWithinMs: (cluster) => policyFor(policy, cluster).settle + policyFor(policy, cluster).blip + MINUTE_MS,
  };
  return (team) =>
    buildDigest(summaries, {
      ...options,
      team,
      hazard: !team || (hazard && fitsHolds(team.holds, hazard.object)) ? hazard : null,
    });
}

export async function digestOf(parts: HubParts, week: string, choice: DigestChoice): Promise<Digest> {
  const team = teamOf(parts.config.policy, choice.team);
  return (await digestsOf(parts, week, choice))(team);
}

/** Hands a digest to the outboxes, with a link to its page. */
function post({ config: { publicUrl }, notifier, now }: HubParts, digest: Digest, recipients: Recipients): void {
  const content = digestContent(digest);
  const link = publicUrl && content.lines.length > 0 ? { label: "Full digest", url: publicUrl + digestPath(digest) } : undefined;
  notifier.postDigest([digest.week, digest.team].filter(Boolean).join("-"), { ...content, link }, recipients, now());
}

/** The digest is handed to the outbox in the same transaction that notes its week, and the outbox posts it once. */
export function digestJob(parts: HubParts): Job {
  const { config, records, rows, atomically, now } = parts;
  const { policy } = config;
  const marks = marksOf(rows);
  const last = marks.get("last") ?? { at: now() };
  marks.put("last", last);
  // The first release kept no such mark, and was running in the week of its latest digest.
  if (!marks.get("first")) marks.put("first", { at: last.week ? periodOf(last.week, policy.timeZone).from : last.at });
  let dueAt = digestTimes(last.at, policy).next;
  const run = async (): Promise<void> => {
    const week = dueWeek(now(), policy);
    const digestFor = await digestsOf(parts, week, { cluster: policy.digest.clusters?.join(",") });
    const digest = digestFor(undefined);
    atomically(() => {
      if (marks.get("last")?.week !== week && digest.coverage !== "none") {
        post(parts, digest, policy.digest);
        for (const [name, team] of Object.entries(policy.digest.teams ?? {})) post(parts, digestFor({ name, ...team }), team);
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
