import { type ClusterDoubt, type Commit, type NamedCommit, type Pending, shaOf } from "../incident/commit.ts";
import { refLabel, refPath } from "../incident/ref.ts";
import { commitLabel, counted, listed, span } from "../incident/words.ts";

const MAX_NAMED = 3;

export const COMMIT_MARKS: Record<Commit["status"], string> = { live: "🟢", rolling: "🟡", unverified: "🟠", held: "🔴" };

/** Why Holdup cannot tell, or cannot yet, whether a commit is live. */
export const DOUBTS: Record<NonNullable<Commit["doubt"]> | ClusterDoubt, string> = {
  "errors-only":
    "This cluster has sent only errors, so Holdup cannot tell whether a commit is live. Its Alerts need eventSeverity: info.",
  "no-commits":
    "No source of this cluster has reported a commit yet. Holdup follows them from the next one on, if an Alert covers the GitRepository or OCIRepository.",
  "source-fails": "A source of this cluster fails, so Flux cannot fetch its new commits. The source's incident says why.",
  imported: "It comes from a backup, and stays as it stood then.",
  reset: "The branch was reset to an earlier commit before this one was live.",
  "no-heartbeats":
    "This cluster sends no heartbeats, so Holdup cannot tell when a Kustomization has finished. notification-controller 1.8.0 to 1.8.3 drop them: upgrade it, or send snapshots.",
  "no-kustomizations":
    "No Kustomization has reported on this source, so Holdup cannot tell whether it is live. Either none uses it, or no Alert covers them.",
  "first-commit":
    "It is among the first commits that Holdup sees of this source, so it waits 45 s for further Kustomizations to report.",
};

/** Why a cluster may lack a commit. */
export const UNSEEN = "Flux has not fetched it, has fetched a later one in its place, or fetched it long ago.";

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

export function pendingLabel({ why, release, ...ref }: Pending): string {
  if (!release) return `${refPath(ref)} ${WHY[why][0]}`;
  return `${refPath(ref)} changed ${refLabel(release)}, which ${why === "fails" ? "fails" : "has not finished"}`;
}

/** "web fails; api, cart and 3 more wait for a dependency." */
function pendingSentence({ pending, pendingCount }: Commit): string | undefined {
  const clauses = [...Map.groupBy(pending, ({ why }) => why)].map(([why, same]) => {
    if (same.length === 1 && same[0]) return pendingLabel(same[0]);
    return `${listed(same.map(refPath), MAX_NAMED)} ${WHY[why][1]}`;
  });
  if (pendingCount > pending.length)
    clauses.push(`${(pendingCount - pending.length).toLocaleString("en-US")} more are not listed`);
  return clauses.length > 0 ? `${clauses.join("; ")}.` : undefined;
}

function uncountedSentence({ uncounted, uncountedCount }: Commit): string | undefined {
  const labels = uncounted.map((each) => `${refLabel(each)} (${each.why})`);
  const guess = uncounted.some(({ why }) => why === "silent")
    ? " What is silent may be suspended or deleted by hand, or be a release that needed no upgrade."
    : "";
  return labels.length > 0 ? `Not counted: ${listed(labels, MAX_NAMED, uncountedCount)}.${guess}` : undefined;
}

/** Where a commit stands, in words that follow its name. */
export function stateOf(commit: Commit, now: number): string {
  if (commit.status === "live") return `is live, after ${tookOf(commit, now)}, in ${counted(commit.takenCount, "Kustomization")}`;
  const state = commit.status === "held" ? "is held" : "is rolling out";
  const verb = commit.takenCount === 1 || commit.takenCount + commit.pendingCount === 1 ? "has" : "have";
  return commit.takenCount + commit.pendingCount > 0 ? `${state}: ${progressOf(commit)} ${verb} taken it` : "has arrived";
}

export function commitHeadline(commit: Commit, cluster: string, now: number): string {
  return `${COMMIT_MARKS[commit.status]} ${cluster}: ${commitName(commit)} ${stateOf(commit, now)}`;
}

/** Who has not taken a commit and why, whom it goes without, and what Holdup cannot tell. */
export function commitFacts(commit: Commit): string[] {
  const isTaken = commit.status === "rolling" && commit.takenCount > 0 && commit.pendingCount === 0 && !commit.doubt;
  const facts = [
    pendingSentence(commit),
    isTaken && "Holdup waits some seconds for events that may still be on their way.",
    commit.mayMend && "It may be the fix: what fails has not finished trying it.",
    uncountedSentence(commit),
    commit.doubt && DOUBTS[commit.doubt],
  ];
  return facts.filter((fact) => typeof fact === "string");
}
