import {
  type ClusterCommit,
  type ClusterDoubt,
  type Commit,
  type Missing,
  type NamedCommit,
  type Pending,
  shaOf,
} from "../incident/commit.ts";
import { isKustomization, refLabel, refPath } from "../incident/ref.ts";
import { commitLabel, counted, listed, span } from "../incident/words.ts";

const MAX_NAMED = 3;

export const COMMIT_MARKS: Record<Commit["status"], string> = { live: "🟢", rolling: "🟡", unverified: "🟠", held: "🔴" };

/** Why Holdup cannot tell, or cannot yet, whether a commit is live. */
export const DOUBTS: Record<NonNullable<Commit["doubt"]> | ClusterDoubt, string> = {
  "errors-only":
    "This cluster has sent only errors, so Holdup cannot tell whether a commit is live. Its Alerts need eventSeverity: info.",
  "no-commits":
    "No source of this cluster has reported a commit yet. Holdup follows them from the next one on, if an Alert covers the GitRepository or OCIRepository.",
  "source-fails": "A source of this cluster fails, and Flux fetches no commit from it until its incident ends.",
  "cluster-silent": "This cluster has stopped sending, so Holdup does not know what Flux has fetched since.",
  imported: "It comes from a backup, and stays as it stood then.",
  reset: "The branch was reset to an earlier commit before this one was live.",
  "no-heartbeats":
    "This cluster sends no heartbeats, so Holdup cannot tell when a Kustomization has finished. notification-controller 1.8.0 to 1.8.3 drop them: upgrade it, or send snapshots.",
  "no-kustomizations":
    "No Kustomization has reported on this source, so Holdup cannot tell whether it is live. Either none uses it, or no Alert covers them.",
  "first-commit":
    "It is among the first commits that Holdup sees of this source, so it waits 45 s for further Kustomizations to report.",
};

/** Why a cluster lacks a commit. */
export function whyUnseen({ doubt, error }: Pick<ClusterCommit, "doubt" | "error">): string {
  return (
    error ?? (doubt ? DOUBTS[doubt] : "Flux has not fetched it, has fetched a later one in its place, or fetched it long ago.")
  );
}

/** What is said of an object whose outcome is overdue, and of several. */
const MISSING: Record<Missing["why"], [string, string]> = {
  silent: ["has not reported", "have not reported"],
  unfinished: ["has not finished", "have not finished"],
  unchecked: ["failed a health check that has been changed since", "failed health checks that have been changed since"],
  suspended: ["is suspended", "are suspended"],
};

/** What is said of one Kustomization, and of several. */
const WHY: Record<Pending["why"], [string, string]> = {
  fails: ["fails", "fail"],
  release: ["waits for its release", "wait for their releases"],
  checks: ["is in its health check", "are in their health checks"],
  waits: ["waits for a dependency", "wait for a dependency"],
  unheard: ["has not reported on it", "have not reported on it"],
};

/** `"subject" (d52f5f8)`, with the Git commit's hash for an OCI artifact. */
export function commitName({ revision, originRevision, subject }: NamedCommit): string {
  return commitLabel({ revision: originRevision ?? revision, subject: subject ?? undefined });
}

export function shortSha(commit: NamedCommit): string {
  return shaOf(commit).slice(0, 7);
}

/** How long it took to go live, or has taken so far. */
export function tookOf({ arrivedAt, liveAt }: Commit, now: number): string {
  return span(Math.max(0, (liveAt ? Date.parse(liveAt) : now) - Date.parse(arrivedAt)));
}

export function progressOf({ takenCount, pendingCount }: Commit): string {
  return `${takenCount.toLocaleString("en-US")} of ${counted(takenCount + pendingCount, "Kustomization")}`;
}

export function pendingLabel({ why, release, changed = release, ...ref }: Pending): string {
  if (!changed) return `${refPath(ref)} ${WHY[why][0]}`;
  return `${refPath(ref)} changed ${refLabel(changed)}, which ${why === "fails" ? "fails" : "has not finished"}`;
}

/** "web fails; api, cart and 3 more wait for a dependency." */
function pendingSentence({ pending, pendingCount }: Commit): string | undefined {
  const clauses = [...Map.groupBy(pending, ({ why }) => why)].map(([why, same]) => {
    if (same.length === 1 && same[0]) return pendingLabel(same[0]);
    if (why !== "release" && same.some(({ changed }) => changed)) return listed(same.map(pendingLabel), MAX_NAMED);
    return `${listed(same.map(refPath), MAX_NAMED)} ${WHY[why][1]}`;
  });
  const more = pendingCount - pending.length;
  if (more > 0 && clauses.length > 0)
    clauses.push(`${more.toLocaleString("en-US")} more ${more === 1 ? "is" : "are"} not listed`);
  return clauses.length > 0 ? `${clauses.join("; ")}.` : undefined;
}

function missingSentence({ missing }: Commit): string | undefined {
  const clauses = [...Map.groupBy(missing, ({ why }) => why)].map(
    ([why, same]) => `${listed(same.map(refLabel), MAX_NAMED)} ${MISSING[why][same.length === 1 ? 0 : 1]}`,
  );
  return clauses.length > 0 ? `Nothing is known to have failed on it, but ${clauses.join("; ")}.` : undefined;
}

/** How to let Holdup see an outcome that is overdue. */
function remedySentence({ missing }: Commit): string | undefined {
  const silent = missing.filter(({ why }) => why === "silent");
  if (silent.some((ref) => !isKustomization(ref)))
    return "It may need no upgrade, or no Alert may cover it. Send snapshots, which show the outcome either way.";
  if (silent.length > 0)
    return "A Kustomization says nothing if it is suspended, its source is missing or no Alert covers it. Send snapshots, which show why.";
  if (missing.some(({ why }) => why === "unchecked")) return "Send snapshots, which show whether it has recovered.";
  return missing.some(({ why }) => why === "suspended") ? "It gets the change when it is resumed." : undefined;
}

function uncountedSentence({ uncounted, uncountedCount }: Commit): string | undefined {
  const labels = uncounted.map((each) => `${refLabel(each)} (${each.why})`);
  const has = (why: string): boolean => uncounted.some((each) => each.why === why);
  const notes = [
    has("silent") && " What is silent may be suspended or deleted by hand.",
    has("held") && " Another fault keeps it from what is held, so Holdup cannot see whether it changes that too.",
  ];
  return labels.length > 0
    ? `Not counted: ${listed(labels, MAX_NAMED, uncountedCount)}.${notes.filter(Boolean).join("")}`
    : undefined;
}

/** Where a commit stands, in words that follow its name. */
export function stateOf(commit: Commit, now: number): string {
  if (commit.status === "live") return `is live, after ${tookOf(commit, now)}, in ${counted(commit.takenCount, "Kustomization")}`;
  const state = commit.status === "rolling" ? "is rolling out" : `is ${commit.status}`;
  const verb = commit.takenCount === 1 || commit.takenCount + commit.pendingCount === 1 ? "has" : "have";
  if (commit.takenCount + commit.pendingCount === 0 || commit.doubt === "reset")
    return commit.status === "rolling" ? "has arrived" : state;
  return `${state}: ${progressOf(commit)} ${verb} taken it`;
}

export function commitHeadline(commit: Commit, cluster: string, now: number): string {
  return `${COMMIT_MARKS[commit.status]} ${cluster}: ${commitName(commit)} ${stateOf(commit, now)}`;
}

/** Who has not taken a commit and why, whom it goes without, and what Holdup cannot tell. */
export function commitFacts(commit: Commit): string[] {
  const isTaken = commit.status === "rolling" && commit.takenCount > 0 && commit.pendingCount === 0 && !commit.doubt;
  const facts = [
    commit.firstLiveAt && commit.status === "held" && "It was called live before this failure showed.",
    // What is overdue is said once.
    missingSentence(commit) ?? pendingSentence(commit),
    remedySentence(commit),
    commit.status === "held" && commit.heldBy.length === 0 && "What holds it is outside the namespaces that this token sees.",
    isTaken && "Holdup waits some seconds for events that may still be on their way.",
    commit.mayMend && "It may be the fix: what fails has not finished trying it.",
    uncountedSentence(commit),
    commit.doubt && DOUBTS[commit.doubt],
  ];
  return facts.filter((fact) => typeof fact === "string");
}

/** One commit across the fleet. */
export function fleetTitle(sha: string, answers: ClusterCommit[]): string {
  const [names, commits] = [answers.map(({ cluster }) => cluster), answers.flatMap(({ commit }) => commit ?? [])];
  if (!commits[0]) return `Holdup has not seen ${sha.slice(0, 12)} in ${listed(names, MAX_NAMED)}`;
  const live = commits.filter(({ status }) => status === "live").length;
  return `${commitName(commits[0])} is live in ${live} of ${counted(answers.length, "cluster")}`;
}

/** `answers` has those furthest behind first. It is green only if it is live in them all. */
export function fleetHeadline(sha: string, answers: ClusterCommit[]): string {
  const worst = answers.find(({ commit }) => commit?.status !== "live") ?? answers[0];
  return `${worst?.commit ? COMMIT_MARKS[worst.commit.status] : "⚪"} ${fleetTitle(sha, answers)}`;
}

/** One cluster's line under that headline. */
export function clusterLine({ cluster, commit, ...unseen }: ClusterCommit, now: number): string {
  return commit
    ? `${COMMIT_MARKS[commit.status]} ${cluster}: it ${stateOf(commit, now)}.`
    : `⚪ ${cluster}: ${unseen.error ? "" : "not seen. "}${whyUnseen(unseen)}`;
}
