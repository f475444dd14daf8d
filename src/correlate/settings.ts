import * as z from "zod";
import { matchSchema } from "../incident/match.ts";
import { repositorySettingsSchema } from "../incident/repository.ts";
import { durationSchema } from "../incident/time.ts";

const flags = { ignoreFailed: z.boolean().optional(), ignoreInProgress: z.boolean().optional() };

export const ignoreSchema = z.strictObject({
  default: z.strictObject(flags).default({}).describe("Covers the blockers that no rule matches"),
  rules: z.array(matchSchema.extend(flags)).max(500).default([]).describe("The first rule that matches a blocker decides"),
});

export const engineSettingsSchema = z.strictObject({
  settle: durationSchema.prefault("30s").describe("How long a new incident waits for the rest of its chain before it is posted"),
  stuckAfter: durationSchema
    .prefault("5m")
    .describe("How long an object may wait, with nothing that it may wait for moving on, before that is an incident"),
  reopenWithin: durationSchema.prefault("2h").describe("The same root failing again this soon reopens its incident"),
  silentAfter: durationSchema.prefault("30m").describe("How long a cluster that sent heartbeats or snapshots may be silent"),
  staleAfter: durationSchema.prefault("7d").describe("A failure that nobody has heard of for this long is closed"),
  ignore: ignoreSchema.prefault({}),
  ...repositorySettingsSchema.shape,
});

/** Durations are in milliseconds. */
export type EngineSettings = z.output<typeof engineSettingsSchema>;
export type IgnoreSettings = z.output<typeof ignoreSchema>;
