import { buildDigest } from "../../src/digest/digest.ts";
import { periodOf, weekAt } from "../../src/digest/week.ts";
import { iso } from "../../src/incident/time.ts";
import { HOUR } from "../support/flux.ts";

export const [previous, period] = ["2026-W01", "2026-W02"].map((week) => periodOf(week, "UTC"));
const earlier = [7, 6, 5, 4, 3, 2].map((weeks) => periodOf(weekAt(period.from, "UTC", -weeks), "UTC"));

/** A time in the digest's week, or before it. */
export const hour = (hours) => period.from + hours * HOUR;

/** An incident of one episode. `recovery` and `count`, the Kustomizations held, are the episode's. */
export function summary(id, name, from, to?, { recovery = "self-healed", count = 1, ...more } = {}) {
  const episode = { startedAt: iso(from), resolvedAt: to ? iso(to) : null, recovery: to ? recovery : null, held: count };
  const root = { kind: "Deployment", namespace: "apps", name };
  const times = { openedAt: episode.startedAt, resolvedAt: episode.resolvedAt, episodes: [episode] };
  return {
    id,
    cluster: "prod",
    status: to ? "resolved" : "open",
    muted: false,
    posted: true,
    cause: "workload-not-ready",
    root,
    advice: [],
    held: [],
    recovered: Boolean(to) && recovery !== "unknown",
    ...times,
    ...more,
  };
}

export const digestOf = (summaries, options = {}) =>
  buildDigest(summaries, { week: "2026-W02", period, previous, earlier, now: period.to + HOUR, ...options });
