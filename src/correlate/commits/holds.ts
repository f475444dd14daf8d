import { MAX_KEPT_LISTED } from "../../incident/commit.ts";
import type { Incident } from "../../incident/incident.ts";
import { refKey, sameRef } from "../../incident/ref.ts";
import type { CommitState } from "../store/commit.ts";
import type { IncidentState } from "../store/incident.ts";
import type { Store } from "../store/store.ts";
import { SAME_RUN_MS } from "../store/timings.ts";
import { owe } from "./debts.ts";
import { arrivalsOf, recall, revisionBefore } from "./revisions.ts";
import { Rollout } from "./rollout.ts";
import { logsOf, marksOf, reviewSoon } from "./tables.ts";
import { certaintyOf, named, type Verdict } from "./view.ts";

// What commits and incidents record of each other.

const MAX_HOLDERS = 20;

function noteHold(store: Store, commit: CommitState, incident: IncidentState): void {
  const others = commit.heldBy?.filter((other) => store.incidents.get(other)?.status !== "merged") ?? [];
  commit.heldBy = [...others, incident.id].slice(-MAX_HOLDERS);
  const { count = 0, commits = [] } = incident.keptCommits ?? {};
  // Two sources can follow one repository.
  if (commits.some(({ revision }) => revision === commit.revision)) return;
  const latest = [...commits, named(commit)].sort((a, b) => Date.parse(a.arrivedAt) - Date.parse(b.arrivedAt));
  incident.keptCommits = { count: count + 1, commits: latest.slice(-MAX_KEPT_LISTED) };
}

/** Keeps each open incident's count of the commits that came after it began, and that it holds now. */
function countLater(store: Store, source: string, commit: CommitState, holders: IncidentState[]): void {
  // A commit of two sources counts for the first.
  const isFirst = (store.commits.get(commit.revision)?.source ?? source) === source;
  const now = holders
    .filter(({ id, episode }) => isFirst && commit.at > episode.since + SAME_RUN_MS && !commit.blame?.[id])
    .map(({ id }) => id);
  for (const id of new Set(commit.laterIn).symmetricDifference(new Set(now))) {
    const incident = store.ifOpen(id);
    if (incident) incident.laterCommits = Math.max(0, (incident.laterCommits ?? 0) + (now.includes(id) ? 1 : -1)) || undefined;
  }
  commit.laterIn = now.length > 0 ? now : undefined;
}

/** Records what holds a commit now. One that may be the fix is not yet counted as kept back. Says whether only news can change that. */
export function noteHolds(rollout: Rollout, commit: CommitState, { heldBy, counted }: Verdict): boolean {
  const { store, log } = rollout;
  const source = refKey(log.source);
  const isNoted = (id: string): boolean => commit.heldBy?.includes(id) ?? false;
  // An incident that has not been published may yet vanish in a merge.
  const holders = heldBy.slice(0, MAX_HOLDERS).flatMap((id) => (store.delivered.get(id) !== undefined && store.ifOpen(id)) || []);
  for (const incident of holders) {
    const { sources = [], blamed = [] } = marksOf(store).get(incident.id) ?? {};
    if (!sources.includes(source)) marksOf(store).put(incident.id, { sources: [...sources, source], blamed });
    if (!isNoted(incident.id) && certaintyOf(rollout, commit, incident.id) !== "fresh") noteHold(store, commit, incident);
  }
  const noted = holders.filter(({ id }) => isNoted(id));
  if (commit.heldBy) countLater(store, source, commit, noted);
  return heldBy.length > 0 && counted.every(({ incidents }) => incidents.length > 0 && incidents.every(isNoted));
}

function updateCommits(store: Store, source: string, revisions: string[], work: (commit: CommitState) => void): void {
  const log = logsOf(store).get(source);
  if (!log) return;
  for (const revision of revisions) recall(store, log, revision);
  log.rolling.forEach(work);
  logsOf(store).put(source, log);
  reviewSoon(store, [source]);
}

/** A commit that is blamed is not live, and what fails owes an outcome for it, even if it seemed to have paid. */
function takeBack(store: Store, { id, finding }: IncidentState, source: string, revisions: string[]): void {
  const [log, reporter] = [logsOf(store).get(source), store.find(finding.reporter?.ref)];
  const [first = "", revision = first] = [revisions[0], revisions.at(-1)];
  const { reasons = [], kustomizations = [] } = log ? new Rollout(store, log) : {};
  const isOwed = reasons.some(({ debt, incidents }) => debt?.revision === revision && incidents.includes(id));
  const near = [reporter?.ref, reporter?.owner];
  const by = kustomizations.find(({ ref }) => near.some((each) => sameRef(each, ref))) ?? kustomizations[0];
  const object = reporter?.failure && finding.early !== "pod" ? reporter.ref : finding.root;
  if (!by || isOwed) return;
  const change = {
    by: refKey(by.ref),
    after: revisionBefore(store, first),
    revision,
    at: reporter?.failure?.lastAt ?? store.now,
  };
  owe(store, { ...change, object, kind: "spec", guessed: true, doubted: true, failed: true });
}

/** Marks the commits that a published incident is blamed on, and those that it held until it ended with no recovery. */
export function followIncident(store: Store, { id, status, recovery, evidence, affected }: Incident): void {
  const incident = store.incidents.get(id);
  const { sources: before = [], blamed: wasBlamed = [] } = marksOf(store).get(id) ?? {};
  const last = status === "merged" || evidence.early === "wait" ? undefined : incident?.finding.commit;
  const all = store.objects.get(store.commits.get(last ?? "")?.source)?.commits ?? [];
  const upTo = all.slice(0, all.indexOf(last ?? "") + 1);
  // A source keeps only its latest revisions, and an incident can outlast them.
  const blamed = last && upTo.length === 0 ? wasBlamed : upTo.slice(-(evidence.commit?.range?.count ?? 1));
  const isNews = String(blamed) !== String(wasBlamed);
  const blamedIn = blamed.length > 0 ? Object.keys(arrivalsOf(store, last)) : [];
  const sources = [...new Set([...before, ...blamedIn])];
  for (const source of status !== "open" || isNews ? sources : [])
    updateCommits(store, source, isNews ? [...blamed, ...wasBlamed] : [], (commit) => {
      const isBlamed = blamed.includes(commit.revision);
      const blame = Object.entries(commit.blame ?? {}).filter(([other]) => other !== id || !wasBlamed.includes(commit.revision));
      if (isBlamed) blame.push([id, blamed.length > 1 ? "among" : "alone"]);
      commit.blame = blame.length > 0 ? Object.fromEntries(blame.slice(-MAX_HOLDERS)) : undefined;
      if (isBlamed && status === "open") Object.assign(commit, { taken: undefined, liveAt: undefined });
      if (isBlamed && recovery === "self-healed") commit.healed = [...new Set(commit.healed).add(id)].slice(-MAX_HOLDERS);
      const unrecovered = commit.unrecovered?.filter((other) => other !== id) ?? [];
      if ((recovery === "unknown" || evidence.stillFailing === "certain") && (isBlamed || commit.heldBy?.includes(id)))
        unrecovered.push(id);
      commit.unrecovered = unrecovered.length > 0 ? unrecovered.slice(-MAX_HOLDERS) : undefined;
    });
  const stillFails = status === "open" && !store.state.ending?.[id];
  if (incident && stillFails && isNews && blamedIn[0]) takeBack(store, incident, blamedIn[0], blamed);
  if (status === "open" && sources.length > 0) marksOf(store).put(id, { sources, blamed });
  else marksOf(store).delete(id);
  // The sources of its first few objects have their holds noted at once. The others' next looks find them.
  for (const object of store.objects.all(affected.slice(0, MAX_HOLDERS).map(refKey)))
    reviewSoon(store, (object.progress?.sources ? object : store.objects.get(object.progress?.changed?.by))?.progress?.sources);
}
