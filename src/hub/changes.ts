import { type IgnoreRule, ruleFor } from "../correlate/incidents/ignore.ts";
import { log } from "../durable/log.ts";
import { fingerprint } from "../incident/fingerprint.ts";
import { refKey } from "../incident/ref.ts";
import type { Change } from "../incident/timeline.ts";
import { Table } from "../rows/rows.ts";
import type { HubParts } from "./parts.ts";

export interface RuleUse {
  rule: IgnoreRule;
  lastMatchedAt: string | null;
  unused: boolean;
}

/** When each ignore rule last matched, by the rule's fingerprint. */
function lastMatchesOf({ rows }: HubParts): Table<string> {
  return new Table(rows, "rule-uses");
}

/** Takes an incident as its cluster has published it: it is marked for history and the destinations, counted, and logged. */
export function acceptChange(parts: HubParts, change: Change): void {
  const { records, notifier, metrics, config, now } = parts;
  const before = records.get(change.incident.id);
  const incident = records.accept(change);
  if (!incident) return;
  notifier.observe(incident, now());
  parts.repositories.observe(incident);
  const { id, cluster, status, cause, root, blockers, confidence, affectedCount, recovery, muted } = incident;
  if (incident.episodeCount !== before?.episodeCount) metrics.count("holdup_episodes_total", { cluster, cause });
  for (const rule of blockers.flatMap((blocker) => ruleFor(config.policy.ignore, cluster, blocker) ?? []))
    lastMatchesOf(parts).put(fingerprint(rule), incident.openedAt);
  const steps = [...new Set(change.entries.map(({ type }) => type))];
  log("incident", {
    cluster,
    incident: id,
    steps,
    status,
    cause,
    root: refKey(root),
    confidence,
    affected: affectedCount,
    muted,
    recovery,
  });
}

export function ruleUsesOf(parts: HubParts): RuleUse[] {
  return parts.config.policy.ignore.rules.map((rule) => {
    const lastMatchedAt = lastMatchesOf(parts).get(fingerprint(rule)) ?? null;
    return { rule, lastMatchedAt, unused: lastMatchedAt === null };
  });
}
