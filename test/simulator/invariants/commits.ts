// A commit is live when all that it changed is well: never before any input could show otherwise, and promptly after.
import { refKey } from "../../../src/incident/ref.ts";
import { MINUTE, SECOND } from "../../support/flux.ts";
import { mendedAt, nameOf } from "../faults/index.ts";
import { reportedAt, whole } from "./terms.ts";

const NEVER = Number.POSITIVE_INFINITY;
/** A minute, after an event that is 15 s late. */
const PROMPTLY = 75 * SECOND;

export const commitsOf = ({ cluster }) => [...cluster.sources.values()].flatMap(({ commits }) => commits);
export const hashOf = ({ hash }) => hash.split(":")[1].slice(0, 10);

const time = (at) => (at === NEVER ? "never" : new Date(at).toISOString().slice(11, 19));
const firstLiveAt = (commit) => Date.parse(commit?.firstLiveAt ?? commit?.liveAt);
const isWorkload = (part) => part.readyAt !== undefined;
const releaseOf = (part) => (part.kind === "HelmRelease" ? part : part.release);
const remaining = (objects) => objects.filter(({ exists }) => exists);

/** The last stage of a change that Holdup's input says it must wait for. */
function owedStage({ part, manifest }, commit, { snapshots }) {
  const release = releaseOf(part);
  if (part.isDefinition) return "wellAt";
  const isChecked = !(manifest.uncheckedAt <= (manifest.wellAt ?? NEVER));
  if (isWorkload(part)) return isChecked ? "wellAt" : "uncheckedAt";
  if (!release) return "appliedAt";
  if (snapshots) return "wellAt";
  // Events never say which release uses a source or a ConfigMap, nor that a release has tests until it has run them.
  if (part !== release) return part.kind ? "fetchedAt" : "appliedAt";
  return isChecked || release.testedAt < commit.fetchedAt - MINUTE ? "wellAt" : "runningAt";
}

/** From when Holdup's input shows that a change is broken, where it could not know to wait for that. */
function provedAt({ part, manifest }, { snapshots }) {
  if (isWorkload(part)) return snapshots ? manifest.appliedAt + 4 * MINUTE : NEVER;
  // A release's error names its chart's digest, and never its values.
  return part.kind ? reportedAt(manifest.fault) + 2 * MINUTE : NEVER;
}

/** What a commit needs before it may be called live, each with the time at which that came. */
function needsOf(commit, delivery) {
  const changes = commit.changes.filter(({ kustomization }) => kustomization.exists);
  return [
    ...remaining(commit.members).map((member) => ({
      what: `${member.key} had applied it`,
      at: commit.applied.get(member),
      member,
    })),
    ...changes.map((change) => {
      const stage = owedStage(change, commit, delivery);
      const { part, manifest } = change;
      return { what: `${part.key ?? "a file"} had reached ${stage}`, at: manifest[stage], fault: manifest.fault };
    }),
  ].map((need) => ({ ...need, at: need.at ?? NEVER }));
}

/** When nothing was left to do for a commit, or to check. */
function doneAt({ members, passed, changes }) {
  const times = [...remaining(members).map((member) => passed.get(member)), ...changes.map(({ manifest }) => manifest.wellAt)];
  return Math.max(...times.map((at) => at ?? NEVER));
}

/** Yields the commits that were first called live before they had a need that `counts`. */
function* early(view, counts) {
  const reader = view.readCommits(view.now);
  for (const commit of commitsOf(view.world)) {
    const found = reader.find(hashOf(commit));
    const liveAt = firstLiveAt(found);
    // By the design, one that has sent nothing for a whole cycle stops counting, if the commit says so.
    const stoppedCounting = ({ member }) =>
      found.uncounted.some((ref) => refKey(ref) === member?.key) &&
      !member.spokeAt.some((at) => liveAt - member.spec.intervalMs < at && at < liveAt - PROMPTLY);
    // Events have whole seconds.
    const unmet = needsOf(commit, view.delivery).find(
      (need) => counts(need) && liveAt < need.at - SECOND && !stoppedCounting(need),
    );
    if (unmet) yield `${hashOf(commit)} was live at ${time(liveAt)}, before ${unmet.what} (${time(unmet.at)})`;
  }
}

export const COMMIT_INVARIANTS = {
  "no commit is live while something that it changed is broken": {
    applies: whole,
    *check(view) {
      for (const commit of commitsOf(view.world))
        for (const change of commit.changes) {
          const { fault } = change.manifest;
          const isBroken = fault && view.now < mendedAt(fault) && provedAt(change, view.delivery) <= view.now;
          if (isBroken && view.readCommits(view.now).find(hashOf(commit))?.status === "live")
            yield `${hashOf(commit)} is live, and brought ${nameOf(fault)}`;
        }
      if (view.isAtEnd) yield* early(view, ({ fault }) => fault);
    },
  },

  "no commit is live before it has rolled out": {
    applies: whole,
    atEnd: true,
    check: (view) => early(view, ({ fault }) => !fault),
  },

  "an ordinary commit is live promptly": {
    applies: whole,
    atEnd: true,
    *check(view) {
      const reader = view.readCommits(view.now);
      const commits = commitsOf(view.world);
      for (const commit of commits) {
        // A later commit's changes cannot always be told from its own.
        let done = doneAt(commit);
        for (const other of commits)
          if (other.fetchedAt <= done + PROMPTLY && other.fetchedAt > commit.fetchedAt) done = Math.max(done, doneAt(other));
        // A source owes a minute without an error, and a snapshot comes once a minute.
        const dueAt = done + PROMPTLY + (commit.changes.some(({ part }) => part.release) ? MINUTE : 0);
        if (dueAt > view.now || view.faults.some(({ startedAt }) => startedAt < dueAt)) continue;
        const found = reader.find(hashOf(commit));
        // A commit that its branch is reset to has to roll out again, and a release may take it in silence.
        const isTakenBack = found?.status !== "live" && !view.faults.some(({ wasReset }) => wasReset);
        if (isTakenBack || !(firstLiveAt(found) <= dueAt))
          yield `${hashOf(commit)} was done at ${time(done)}, ends ${found?.status}, and was live at ${found?.liveAt}`;
      }
    },
  },
};
