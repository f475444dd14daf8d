import type { Incident } from "../incident/incident.ts";

/** PagerDuty's four, from the least to the gravest. */
export const SEVERITIES = ["info", "warning", "error", "critical"] as const;

export type Severity = (typeof SEVERITIES)[number];

/** Only a wait is known, which can be a healthy slow rollout. A wait for a missing dependency, or in a cycle, cannot be. */
export function isWait({ evidence }: Incident): boolean {
  return evidence.early === "wait" && !evidence.missing && !evidence.cycle;
}

/** A failure to which no route gives a severity has none. Each destination has its own word for that, and it ranks as an error. */
export function rankOf(severity: Severity = "error"): number {
  return SEVERITIES.indexOf(severity);
}

export function gravest(severities: (Severity | undefined)[]): Severity | undefined {
  const highest = Math.max(...severities.map((severity) => rankOf(severity)));
  return severities.find((severity) => rankOf(severity) === highest);
}
