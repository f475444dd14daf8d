import { advise } from "../../advice/advise.ts";
import type { Facts } from "../../advice/facts.ts";
import { type Affected, FORMAT, type Incident, MAX_AFFECTED } from "../../incident/incident.ts";
import { isKustomization, type Ref, refKey, toRef, uniqueRefs } from "../../incident/ref.ts";
import { iso } from "../../incident/time.ts";
import { isIgnored } from "../incidents/ignore.ts";
import { episodeOf, episodesOf } from "../incidents/lifecycle.ts";
import { membersOf } from "../incidents/members.ts";
import { recoveryOf } from "../incidents/verdict.ts";
import type { IncidentState, Member } from "../store/incident.ts";
import type { Store } from "../store/store.ts";
import { evidenceOf } from "./evidence.ts";
import { whyOf } from "./why.ts";

const MAX_CHAIN = 8;

/** With the longest names that Kubernetes allows, 1,000 objects alone would not fit a DynamoDB item. */
const MAX_AFFECTED_BYTES = 200_000;

function membersIn(store: Store, { id, episodeCount }: IncidentState): Member[] {
  const rank = (member: Member): number => Number(member.episode !== episodeCount) * 2 + Number(!member.checking);
  const failing = membersOf(store, id, "failing").values(MAX_AFFECTED);
  const waiting = membersOf(store, id, "waiting").values(MAX_AFFECTED - failing.length);
  return [failing, waiting].flatMap((members) => members.sort((a, b) => rank(a) - rank(b) || a.name.localeCompare(b.name, "en")));
}

function affectedOf(members: Member[], episodeCount: number): Affected[] {
  let bytes = 0;
  const affected = members.map((member) => ({
    ...toRef(member),
    role: member.role,
    link: member.link,
    metadata: member.metadata,
    earlier: member.episode !== episodeCount || undefined,
  }));
  return affected.filter((member) => {
    bytes += Buffer.byteLength(JSON.stringify(member));
    return bytes <= MAX_AFFECTED_BYTES;
  });
}

/** From the root to the first Kustomization. Where several objects fail on the root directly, none of them is the chain. */
function chainOf({ finding: { root, reporter, holder } }: IncidentState, members: Member[]): Ref[] {
  const onEach = Map.groupBy(members, ({ via }) => via);
  const forks = (via?: string): boolean =>
    (onEach.get(via) ?? []).filter(({ role, link }) => role === "failing" && link === "stated").length > 1;
  if (forks()) return [root];
  const chain = [root];
  for (let next = reporter?.ref; next && chain.length < MAX_CHAIN; next = onEach.get(refKey(next))?.[0]) {
    if (isKustomization(next)) return uniqueRefs([...chain, holder?.ref ?? toRef(next)]);
    chain.push(toRef(next));
    if (forks(refKey(next))) break;
  }
  return uniqueRefs(chain);
}

function latePassOf(incident: IncidentState): Facts["latePass"] {
  const { finding, episode } = incident;
  const timeoutMs = finding.reporter?.timeouts ? (finding.reporter.timeoutMs ?? finding.reporter.gate?.timeoutMs) : undefined;
  const passed = recoveryOf(incident) === "self-healed" && finding.rootChanged && finding.cause === "workload-not-ready";
  return passed && timeoutMs ? { tookMs: (episode.releasedAt ?? episode.since) - episode.since, timeoutMs } : undefined;
}

/** The incident as its readers see it. */
export function viewOf(store: Store, incident: IncidentState): Incident {
  const { id, version, status, mergedInto, finding, episode } = incident;
  const { root, cause, confidence, reporter, holder, fault, pods } = finding;
  const members = membersIn(store, incident);
  const blockers = finding.blockers.map(toRef);
  const ignored = finding.blockers.filter((blocker) => isIgnored(store.settings.ignore, store.cluster, blocker)).map(toRef);
  const muted = ignored.length === blockers.length;
  const chain = chainOf(incident, members);
  const { held, waiting } = episode.counts;
  const current = episodeOf(incident);
  const evidence = evidenceOf(store, incident, members);
  return {
    format: FORMAT,
    id,
    version,
    cluster: store.cluster,
    status,
    mergedInto,
    muted,
    cause,
    root,
    blockers,
    ignored,
    confidence,
    why: whyOf(evidence),
    chain,
    affected: affectedOf(members, incident.episodeCount),
    affectedCount: incident.memberCount,
    heldCount: held,
    waitingCount: waiting,
    startedAt: iso(incident.startedAt),
    openedAt: iso(episode.openedAt),
    updatedAt: iso(incident.updatedAt),
    resolvedAt: current.resolvedAt,
    recovery: current.recovery,
    episodes: episodesOf(store, incident),
    episodeCount: incident.episodeCount,
    evidence,
    keptCommits: incident.keptCommits,
    advice: advise({
      cause,
      root,
      blockers,
      chain,
      muted,
      reporter,
      fault,
      holder,
      waiting,
      pods,
      latePass: latePassOf(incident),
    }),
    metadata: finding.metadata ?? {},
  };
}
