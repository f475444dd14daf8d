// An incident as one of Alertmanager's alerts.

import { isWorkloadFault } from "../incident/cause.ts";
import { episodeStart, type Incident } from "../incident/incident.ts";
import { refKey, sameRef } from "../incident/ref.ts";
import { iso } from "../incident/time.ts";
import type { Message } from "../notify/destination.ts";
import { oneLine, plainText } from "./text.ts";

export interface Alert {
  labels: Record<string, string | undefined>;
  annotations: Record<string, string | undefined>;
  startsAt: string;
  generatorURL?: string;
  /** Set once it has ended. */
  endsAt?: string;
}

/** The failing object's metadata can give a severity, but cannot make a mere wait graver than a warning. */
function severityOf({ metadata }: Incident, { severity }: Message): string {
  return severity === "warning" && metadata.severity === "info" ? "info" : (severity ?? metadata.severity ?? "critical");
}

/** Other labels would be another alert, so they stay until the root or the cause is revised, or the incident gets worse. */
function labelsOf(incident: Incident, message: Message, before: Alert | undefined): Alert["labels"] {
  const { id, cluster, root, cause, metadata } = incident;
  const sameCause = before?.labels.cause === cause || (isWorkloadFault(cause) && before?.labels.cause?.startsWith("workload-"));
  // A new root or cause has made a new alert already.
  const news = message.worse?.faults.find(({ kind, ref }) => kind !== "cause" && !sameRef(ref, root));
  if (before?.labels.root === refKey(root) && sameCause && !news && !message.worse?.isGraver) return before.labels;
  return {
    alertname: "HoldupIncident",
    severity: severityOf(incident, message),
    team: metadata.team,
    cluster,
    namespace: root.namespace,
    root: refKey(root),
    cause,
    incident: id,
    news: news?.key,
  };
}

export function alertOf(incident: Incident, message: Message, before: Alert | undefined, now: number): Alert {
  const { content } = message;
  return {
    labels: labelsOf(incident, message, before),
    annotations: { summary: oneLine(content.headline), description: plainText(content) },
    // Alertmanager refuses an alert that ends before it starts, as it could where a cluster's clock is ahead.
    startsAt: before?.startsAt ?? iso(Math.min(now, Date.parse(episodeStart(incident)))),
    generatorURL: content.link?.url,
  };
}

/** An alert that ends is passed on with its annotations, which should say why it did. */
export function ended(alert: Alert, { content, reason, firing }: Message, at: number): Alert {
  const how = reason === "silenced" ? "Silenced in Holdup: " : firing ? "Replaced by another alert: " : "";
  const endsAt = iso(Math.max(at, Date.parse(alert.startsAt)));
  return { ...alert, annotations: { summary: how + oneLine(content.headline) }, endsAt };
}

export function isSame(a: Alert, b: Alert): boolean {
  return JSON.stringify(a.labels) === JSON.stringify(b.labels);
}
