import * as z from "zod";
import { refSchema } from "./ref.ts";
import { timeSchema } from "./time.ts";

/** How many Kustomizations a commit names, and how many commits an incident does. The counts are of them all. */
export const MAX_LISTED = 100;
export const MAX_KEPT_LISTED = 20;

/** Hex digits, alone or in a revision as Flux writes it, such as `main@sha1:<hex>`. */
export const shaSchema = z
  .string()
  .max(400, "is too long: a revision has at most 400 characters")
  .overwrite((text) => text.trim().replace(/^(.*@)?sha(1|256):/, ""))
  .regex(/^[0-9a-f]*$/i, { error: "is not hex: a SHA has only the digits 0 to 9 and a to f", abort: true })
  .min(7, "is too short: give 7 or more hex digits")
  .max(64, "is too long: a SHA has at most 64 hex digits")
  .toLowerCase();

const namedSchema = z.object({
  revision: z.string().describe("As Flux writes it"),
  originRevision: z.string().optional().describe("The Git commit that an OCI artifact was built from"),
  subject: z.string().nullable(),
  arrivedAt: timeSchema.describe("When its source fetched it"),
});

const pendingSchema = refSchema.extend({
  why: z
    .enum(["fails", "waits", "checks", "release", "unheard"])
    .describe("It fails; waits for a dependency; is in its health check; has a release under way; or has not reported on it"),
  release: refSchema.optional().describe("The release that it changed, and that has not finished"),
  changed: refSchema.optional().describe("The same for an object of any other kind, such as a source"),
});

const missingSchema = refSchema.extend({
  why: z
    .enum(["silent", "unfinished", "unchecked", "suspended"])
    .describe("It has said nothing; has begun and not finished; failed, and its check was changed since; or is suspended"),
});

const uncountedSchema = refSchema.extend({
  why: z
    .enum(["suspended", "silent", "held"])
    .describe("A snapshot shows it suspended; it has sent nothing for too long; or, under `changed`, another fault holds it"),
});

export const commitSchema = namedSchema
  .extend({
    source: refSchema,
    status: z.enum(["rolling", "held", "unverified", "live"]),
    liveAt: timeSchema.nullable(),
    firstLiveAt: timeSchema.nullable().describe("When it was first called live. It stays if that is taken back."),
    takenCount: z.number().describe("The Kustomizations that have taken it"),
    pending: z.array(pendingSchema).max(MAX_LISTED).describe("Those that have not, the failing ones first"),
    pendingCount: z.number(),
    heldBy: z.array(z.string()).describe("The incidents that hold it or, once it is live, that held it"),
    broke: z
      .array(z.string())
      .describe("The incidents that it alone is blamed for. One that is held and broke nothing waits behind another's fault."),
    mayHaveBroken: z.array(z.string()).describe("The incidents for which it is one of several commits that may be at fault"),
    missing: z.array(missingSchema).max(MAX_LISTED).describe("The objects whose outcome is overdue"),
    mayMend: z.boolean().optional().describe("It is held, but may be the fix: what fails has not finished trying it"),
    uncounted: z.array(uncountedSchema).max(MAX_LISTED).describe("What it goes live without"),
    uncountedCount: z.number(),
    doubt: z
      .enum(["no-heartbeats", "no-kustomizations", "first-commit", "reset", "imported"])
      .optional()
      .describe("Why Holdup cannot tell, or cannot yet, whether it is live"),
  })
  .meta({ id: "Commit" });

export const clusterDoubtSchema = z
  .enum(["errors-only", "no-commits", "source-fails", "cluster-silent"])
  .describe("Why Holdup may know nothing of a commit of the cluster");

export const clusterCommitSchema = z.object({
  cluster: z.string(),
  commit: commitSchema.nullable().describe("Null if Holdup does not know of it there"),
  doubt: clusterDoubtSchema.optional(),
  error: z.string().optional().describe("Why the cluster could not be read"),
});

export const keptCommitsSchema = z
  .object({ count: z.number(), commits: z.array(namedSchema).max(MAX_KEPT_LISTED).describe("The latest, oldest first") })
  .describe("The commits that it kept from some Kustomization");

export type Commit = z.infer<typeof commitSchema>;
export type ClusterCommit = z.infer<typeof clusterCommitSchema>;
export type ClusterDoubt = z.infer<typeof clusterDoubtSchema>;
export type NamedCommit = z.infer<typeof namedSchema>;
export type Pending = z.infer<typeof pendingSchema>;
export type Missing = z.infer<typeof missingSchema>;
export type Uncounted = z.infer<typeof uncountedSchema>;
export type KeptCommits = z.infer<typeof keptCommitsSchema>;

/** What the digest needs of one commit of one source. Times are in milliseconds. */
export interface CommitSummary {
  /** Seven digits, by which one commit in several clusters is known as one. */
  sha: string;
  at: number;
  tookMs?: number;
  held?: boolean;
  /** It is unverified now. */
  unverified?: boolean;
}

/** The commits that arrived on one day in UTC, such as `2026-01-05`. */
export type DayOfCommits = [day: string, summaries: CommitSummary[]];

/** The hex digits of a revision, such as `main@sha1:<hex>` or the older `main/<hex>`. */
export function hashOf(revision: string | undefined): string | undefined {
  return /(?:^|[:/])([0-9a-f]{7,64})$/.exec(revision ?? "")?.[1];
}

/** The hash by which people know a commit. That of an OCI artifact is its origin's. */
export function shaOf({ revision, originRevision }: Pick<NamedCommit, "revision" | "originRevision">): string {
  return hashOf(originRevision) ?? hashOf(revision) ?? revision;
}

export function furthestBehindFirst(a: Commit, b: Commit): number {
  const order = ["held", "unverified", "rolling", "live"];
  return order.indexOf(a.status) - order.indexOf(b.status);
}
