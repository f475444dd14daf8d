import { hasCommits } from "../../flux/kinds.ts";
import { refKey } from "../../incident/ref.ts";
import type { Change, CommitLog, CommitState, Revision } from "../store/commit.ts";
import type { FluxObject } from "../store/object.ts";
import type { Store } from "../store/store.ts";
import { listedUnder, listUnder, liveCommitsOf, liveKey, logsOf, MAX_KEPT_COMMITS, progressOf, reviewSoon } from "./tables.ts";

const MAX_REVISIONS = 100;
const MAX_SOURCES = 20;

type Facts = Pick<Revision, "subject" | "originRevision" | "unannounced">;

/** When a revision arrived at each source that has had it. */
export function arrivalsOf(store: Store, revision: string | undefined): Record<string, number> {
  const known = revision === undefined ? undefined : store.commits.get(revision);
  return known ? { [known.source]: known.at, ...known.others } : {};
}

/** The revision that a source had before this one. */
export function revisionBefore(store: Store, revision: string): string | undefined {
  const revisions = store.objects.get(store.commits.get(revision)?.source)?.commits ?? [];
  return revisions[revisions.indexOf(revision) - 1];
}

/** The latest commit of a Kustomization's source, as a change, if it arrived or was applied after `since`. */
export function latestChangeOf(store: Store, kustomization: FluxObject | undefined, since: number): Change | undefined {
  const { sources: [source] = [], applied } = kustomization?.progress ?? {};
  const revision = store.objects.get(source)?.commits?.at(-1);
  const at = Math.max(store.commits.get(revision ?? "")?.at ?? 0, applied && applied.revision === revision ? applied.at : 0);
  const after = revision && revisionBefore(store, revision);
  return kustomization && revision && after && at >= since ? { by: refKey(kustomization.ref), after, revision, at } : undefined;
}

/** Finds a commit for its log to be changed. One that was put away as live comes back, and the next review puts it away again. */
export function recall(store: Store, log: CommitLog, revision: string): CommitState | undefined {
  const [table, key] = [
    liveCommitsOf(store, refKey(log.source)),
    liveKey({ at: arrivalsOf(store, revision)[refKey(log.source)] ?? 0 }),
  ];
  const live = table.get(key);
  if (!live) return log.rolling.find((commit) => commit.revision === revision);
  table.delete(key);
  log.liveCount--;
  log.rolling = [...log.rolling, { ...live, firstLiveAt: live.firstLiveAt ?? live.liveAt }].sort((a, b) => a.at - b.at);
  return recall(store, log, revision);
}

export function setSources(store: Store, kustomization: FluxObject, sources: string[]): void {
  const progress = progressOf(kustomization);
  if (String(sources) !== String(progress.sources ?? [])) reviewSoon(store, [...sources, ...(progress.sources ?? [])]);
  progress.sources = sources;
  listUnder(store, kustomization, sources.length > 0 || !progress.revision ? sources : [progress.revision]);
}

/** Adds what an event has told of a known revision. */
export function describeRevision(store: Store, revision: string, { subject, originRevision }: Facts): void {
  const known = store.commits.get(revision);
  if (!known || ((known.subject || !subject) && (known.originRevision || !originRevision))) return;
  const facts = { subject: known.subject ?? subject, originRevision: known.originRevision ?? originRevision };
  store.commits.put(revision, { ...known, ...facts });
  for (const source of Object.keys(arrivalsOf(store, revision))) {
    const log = logsOf(store).get(source);
    Object.assign(log?.rolling.find((commit) => commit.revision === revision) ?? {}, facts);
    if (log) logsOf(store).put(source, log);
  }
}

/** Puts a revision last among its source's, or where its time belongs if its event was late. Gives its arrival. */
function addToLog(store: Store, source: FluxObject, revision: string, facts: Facts, sentAt: number): number {
  const key = refKey(source.ref);
  const log = logsOf(store).get(key) ?? { source: source.ref, rolling: [], liveCount: 0, lastAt: 0 };
  const at = Math.floor(log.lastAt / 1000) === Math.floor(sentAt / 1000) ? log.lastAt + 1 : sentAt;
  // A branch can be reset to a commit that it has had before, which then makes its way again. Those since are dropped from it.
  const wasApplied = ({ progress: { applied, firstApplied } = {} }: FluxObject): boolean =>
    applied?.after === revision ||
    (applied?.revision === revision && applied.at < log.lastAt) ||
    (firstApplied === revision && applied?.after !== undefined);
  const isOlderThanLog = at > log.lastAt && log.rolling.some(({ liveAt }) => !liveAt) && listedUnder(store, key).some(wasApplied);
  const { at: earlierAt = isOlderThanLog ? 0 : at, firstLiveAt } = recall(store, log, revision) ?? {};
  for (const each of log.rolling) if (each.at > earlierAt && each.at < at && !each.liveAt) each.reset = true;
  const commit = { revision, at, subject: facts.subject, originRevision: facts.originRevision, firstLiveAt };
  const rolling = [...log.rolling.filter((each) => each.revision !== revision), commit].sort((a, b) => a.at - b.at);
  logsOf(store).put(key, { ...log, rolling: rolling.slice(-MAX_KEPT_COMMITS), lastAt: Math.max(log.lastAt, at) });

  const revisions = (source.commits ?? []).filter((each) => each !== revision);
  const before =
    at >= log.lastAt ? revisions.length : revisions.findLastIndex((each) => (arrivalsOf(store, each)[key] ?? 0) < at) + 1;
  revisions.splice(before, 0, revision);
  for (const old of revisions.splice(0, revisions.length - MAX_REVISIONS)) store.commits.delete(old);
  source.commits = revisions;
  return at;
}

/** A source has fetched a revision. Says whether no source had announced it before. */
export function noteCommit(store: Store, source: FluxObject, revision: string, facts: Facts, sentAt: number): boolean {
  if (!hasCommits(source.ref)) return false;
  const key = refKey(source.ref);
  describeRevision(store, revision, facts);
  const known = store.commits.get(revision);
  const isNews = !known || Boolean(known.unannounced);
  const { commits = [] } = source;
  const hasHad = commits.includes(revision);
  // It comes again after the one that followed it. A still newer commit may already be known.
  const next = hasHad ? commits[commits.indexOf(revision) + 1] : undefined;
  const isReset = next !== undefined && sentAt > (arrivalsOf(store, next)[key] ?? logsOf(store).get(key)?.lastAt ?? 0);
  if (hasHad && !isReset) {
    if (known) store.commits.put(revision, { ...known, unannounced: undefined });
    return isNews;
  }
  const told = { subject: known?.subject ?? facts.subject, originRevision: known?.originRevision ?? facts.originRevision };
  const at = addToLog(store, source, revision, told, sentAt);
  // Two sources can follow one repository. Its commits count once.
  const others = Object.fromEntries([...Object.entries(known?.others ?? {}), [key, at]].slice(-MAX_SOURCES));
  const place = known && known.source !== key ? { ...known, others } : { ...known, source: key, at };
  store.commits.put(revision, { ...place, ...told, unannounced: facts.unannounced });
  if (isNews || isReset) store.state.commitAt = Math.max(store.state.commitAt ?? sentAt, sentAt);
  for (const kustomization of listedUnder(store, revision)) {
    // It has reported on the commit before the source did. Those that shared its last revision share its source too.
    const { applied } = kustomization.progress ?? {};
    const before = applied?.revision === revision ? applied.after : applied?.revision;
    for (const each of [kustomization, ...listedUnder(store, before)]) setSources(store, each, [key]);
  }
  reviewSoon(store, [key]);
  return isNews;
}

/** The branch or the tag of a revision. */
function branchOf(revision: string): string {
  return revision.replace(/(@\w+:|\/)?[0-9a-f]+$/, "");
}

/** A Kustomization can report on a new revision of its branch before its source does, and the source's event can be lost. */
export function inferCommit(store: Store, sourceKey: string, revision: string, at: number): void {
  const source = store.objects.get(sourceKey);
  const latest = source?.commits?.at(-1);
  if (source && latest && branchOf(latest) === branchOf(revision)) noteCommit(store, source, revision, { unannounced: true }, at);
}
