import type { Abilities, Sender } from "../notify/destination.ts";
import type { Table } from "../rows/rows.ts";

export type Secret = "URL" | "KEY";

/** What a sender is made from. A secret that is not set is empty. */
export interface Connection {
  /** As in "PagerDuty (oncall)". */
  title: string;
  url: string;
  key: string;
  /** The name of the variable that holds a secret. */
  variable: (secret: Secret) => string;
  /** Rows of its own, by thread. */
  table: Table<unknown>;
  now: () => number;
}

/** A type of destination that the policy can name. */
export interface DestinationType {
  title: string;
  abilities: Abilities;
  needs: Secret[];
  /** Whether its address can be several, with commas between them. */
  hasReplicas?: boolean;
  /** Says what is wrong with a key, where that shows without a call. */
  keyFault?: (key: string) => string | undefined;
  connect: (connection: Connection) => Sender;
}
