import type { Commit } from "./commit.ts";
import type { Ref } from "./ref.ts";

/** What a cluster tells the Hub of one commit of one source, for its status on the Git host. */
export interface CommitNews extends Pick<Commit, "source" | "status" | "doubt" | "uncountedCount"> {
  sha: string;
  /** In milliseconds. */
  arrivedAt: number;
  /** A fault that counts against it: it is blamed `alone`, or `among` others. */
  blame?: "alone" | "among";
  /** The incidents of that blame, or else those that hold it. */
  incidents: string[];
  /** The first object whose outcome is overdue. */
  missing?: Ref;
}
