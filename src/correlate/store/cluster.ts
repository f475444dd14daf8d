import type { Controller } from "../../flux/controllers.ts";
import type { CommitsState } from "./commit.ts";

/** What the engine stores of the cluster as a whole. Times are in milliseconds. */
export interface ClusterState {
  incidentCount: number;
  /** All objects that have a row, and those of them that were deleted. */
  objectCount: number;
  deletedCount?: number;
  /** What the cluster has been seen to send. */
  sendsInfo?: boolean;
  sendsHeartbeats?: boolean;
  /** Commits and passed checks that came before any heartbeat. */
  missedHeartbeats?: number;
  /** The latest snapshot, how many have come in a row, and how far apart. */
  snapshot?: { observedAt: number; receivedAt: number; inRow?: number; intervalMs?: number };
  /** When a commit last arrived, and when a Kustomization was last created. */
  commitAt?: number;
  createdAt?: number;
  /** When the latest episode of any incident began. */
  failedAt?: number;
  /** When a source last reached its host while some name did not resolve. */
  resolvedAt?: number;
  /** A receipt time at which the cluster sent something. It is renewed only now and then, to spare each heartbeat a second row. */
  heardAt?: number;
  /** Every failing object is on the agenda. Format 1 had none. */
  hasAgenda?: boolean;
  /** Receipt times: of the first event, of the end of the cluster's last silent time, and of the timers. */
  firstHeardAt?: number;
  resumedAt?: number;
  placeAt?: number;
  expireAt?: number;
  silentAt?: number;
  standstillAt?: number;
  learnAt?: number;
  cleanAt?: number;
  /** No placement, and no learning, comes before these receipt times. */
  restUntil?: number;
  learnRestUntil?: number;
  /** The outbox is not empty. */
  unpublished?: boolean;
  /** The next placement also looks at the waiters that are placed. */
  placeAll?: boolean;
  silentIncident?: string;
  /** The incidents whose end waits for a late event, each with the time of that end. */
  ending?: Record<string, number>;
  /** The open incident about kustomize-controller, which is down or has no free worker. */
  standstill?: string;
  /** A commit has arrived, and no Kustomization has spoken since. */
  unanswered?: boolean;
  /** The controllers that the latest snapshot showed. */
  controllers?: Pick<Controller, "name" | "ref" | "workers">[];
  /** When the commits are next reviewed, by receipt time. */
  commitsAt?: number;
  commits?: CommitsState;
}
