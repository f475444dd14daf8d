import { DateTime, type WeekdayNumbers } from "luxon";
import * as z from "zod";
import { DAYS, type DigestSettings } from "./settings.ts";

export const weekSchema = z
  .string()
  .refine((week) => /^\d{4}-W\d\d$/.test(week) && DateTime.fromISO(week).isValid, "must be an ISO week, such as 2026-W52");

/** A stretch of time, from its first millisecond up to but not including `to`. */
export interface Period {
  from: number;
  to: number;
}

/** The ISO week that holds a time, or one that many weeks later. */
export function weekAt(ms: number, zone: string, weeks = 0): string {
  return DateTime.fromMillis(ms, { zone }).plus({ weeks }).toFormat("kkkk-'W'WW");
}

export function periodOf(week: string, zone: string): Period {
  const start = DateTime.fromISO(week, { zone });
  return { from: start.toMillis(), to: start.plus({ weeks: 1 }).toMillis() };
}

/** The last time at which a digest was due, and the next. */
export function digestTimes(now: number, { timeZone: zone, digest }: DigestSettings): { last: number; next: number } {
  const weekday = (DAYS.indexOf(digest.day) + 1) as WeekdayNumbers;
  const timeIn = (weeks: number): number =>
    DateTime.fromMillis(now, { zone }).plus({ weeks }).startOf("week").set({ weekday }).set({ hour: digest.hour }).toMillis();
  return timeIn(0) <= now ? { last: timeIn(0), next: timeIn(1) } : { last: timeIn(-1), next: timeIn(0) };
}
