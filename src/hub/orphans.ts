import type { Incident } from "../incident/incident.ts";
import { iso } from "../incident/time.ts";
import type { Entry } from "../incident/timeline.ts";
import type { HubParts } from "./parts.ts";
import { entryAt } from "./records.ts";

// An orphan is an incident that no Cluster object has: it was imported, or its cluster's storage is gone. The Hub changes it itself.

function store({ records, notifier, repositories, now }: HubParts, incident: Incident, entry: Entry): void {
  const stored = records.adopt({
    incident: { ...incident, version: incident.version + 1, updatedAt: entry.at },
    entries: [entry],
  });
  if (!notifier.knows(incident.id)) return;
  notifier.observe(stored, now());
  repositories.observe(stored);
}

export function closeOrphan(parts: HubParts, incident: Incident, by: string, text: string): void {
  const ending = { resolvedAt: iso(parts.now()), recovery: "unknown" as const };
  const episodes = incident.episodes.map((episode) => (episode.resolvedAt ? episode : { ...episode, ...ending }));
  const evidence = { ...incident.evidence, closedBy: by };
  store(parts, { ...incident, ...ending, episodes, evidence, status: "resolved" }, entryAt(parts.now(), "closed", text));
}

export function reopenOrphan(parts: HubParts, incident: Incident, text: string): void {
  const unended = { resolvedAt: null, recovery: null };
  const episodes = incident.episodes.map((episode, index, all) =>
    index < all.length - 1 ? episode : { ...episode, ...unended },
  );
  const evidence = { ...incident.evidence, closedBy: undefined };
  store(parts, { ...incident, ...unended, episodes, evidence, status: "open" }, entryAt(parts.now(), "reopened", text));
}
