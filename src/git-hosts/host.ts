import type { Repository } from "../incident/repository.ts";

/** A commit's status in one cluster. */
export interface Status {
  state: "pending" | "success" | "failure";
  description: string;
}

export interface StatusCall extends Status {
  sha: string;
  context: string;
  url?: string;
  /** The status that it replaces is known to be pending. */
  isPending: boolean;
}

export interface GitCommit {
  sha: string;
  parents: string[];
}

/** One repository on its host. Each call throws a `Refusal` when it fails. */
export interface GitHost {
  /** `isPrivate` only if the host says that strangers cannot read it. `mayWrite` is false only if it says that too. */
  repository(): Promise<{ isPrivate: boolean; mayWrite?: boolean }>;
  status(sha: string, context: string): Promise<{ state: string; description?: string | null } | undefined>;
  setStatus(call: StatusCall): Promise<void>;
  /** The number of the pull request that merged a commit. */
  pullOf(sha: string): Promise<number | undefined>;
  /** The commits that `to` has and `from` lacks. */
  commitsBetween(from: string, to: string): Promise<GitCommit[]>;
  /** A page of a pull request's comments that has those made soon after a time. */
  comments(pull: number, since: number): Promise<{ id: number; body: string }[]>;
  /** Gives the comment's id. */
  addComment(pull: number, body: string): Promise<number>;
  editComment(pull: number, id: number, body: string): Promise<void>;
}

/** A GitHub App stands in for the token, which is then empty. */
export interface Credentials {
  token: string;
  app?: { appId: string; privateKey: string };
}

/** How often a host takes a write: no closer than `gapMs`, and in the long run one in `refillMs`, with a `burst` saved up. */
export interface Limits {
  gapMs: number;
  allowance?: { burst: number; refillMs: number };
}

export interface HostType {
  title: string;
  /** What the host calls a pull request. */
  pullName: string;
  /** What the credentials must allow. */
  needs: string;
  limits: Limits;
  connect(repository: Repository, credentials: Credentials): GitHost;
}

/** The most requests that one step of an outbox makes: three of its own, and two for a GitHub App's token. */
export const REQUESTS_PER_STEP = 5;
