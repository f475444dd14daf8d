// What doctor says of the keys that a cluster signs with.

import { AGENT, type OutdatedKey } from "../cluster/outdated-keys.ts";
import { type Check, error, warning } from "../incident/check.ts";
import { HOUR_MS, MINUTE_MS } from "../incident/time.ts";
import { listed, span } from "../incident/words.ts";
import type { WrongSignature } from "./wrong-signatures.ts";

/** A sender with a wrong key tries again within this time, at the intervals that Flux objects usually have. */
const SENDS_AGAIN_MS = HOUR_MS;

/** For this long after a refusal, what is accepted may only come from another sender. */
const IN_DOUBT_MS = 15 * MINUTE_MS;

export interface KeyFacts {
  name: string;
  /** The variable from which this cluster's keys are derived. */
  setting: string;
  hasSpoken: boolean;
  wrong: WrongSignature[];
  outdated: OutdatedKey[];
}

function inNamespaces(namespaces: string[]): string {
  return `${namespaces.length > 1 ? "the namespaces" : "namespace"} ${listed(namespaces, 10)}`;
}

function wrongSignatureCheck({ name, setting, hasSpoken }: KeyFacts, wrong: WrongSignature, now: number): Check | undefined {
  const { input, at, acceptedSince, namespaces } = wrong;
  const secret =
    input === "events" ? "Its Provider must be generic-hmac, and its Secret's token" : "The token in the agent's Secret";
  const cure = `${secret} must be what \`holdup key ${name}\` prints, given this service's ${setting}.`;
  const ago = span(now - at);
  if (!acceptedSince)
    return error(
      `Its ${input} have a wrong signature, so Holdup refuses them.`,
      hasSpoken ? cure : `${cure} If there is no such cluster, run: holdup forget ${name}`,
    );
  if (namespaces.length > 0)
    return (now - at < SENDS_AGAIN_MS ? error : warning)(
      `The last events about ${inNamespaces(namespaces)} had a wrong signature, ${ago} ago. Others are accepted.`,
      `${cure} For a tenant's own Secret, add --namespace. This ends with the next event that is accepted from there.`,
    );
  if (now - at >= IN_DOUBT_MS) return undefined;
  return warning(
    `Holdup refused the signature of one of its ${input} ${ago} ago, and has accepted others since.`,
    `If that goes on, one of its senders has a wrong key. ${cure}`,
  );
}

function sendersOf(uses: OutdatedKey[]): string {
  const namespaces = uses.map(({ sender }) => sender).filter((sender) => sender !== AGENT);
  const events = namespaces.length > 0 && `events about ${inNamespaces(namespaces)}`;
  return [events, namespaces.length < uses.length && "snapshots"].filter(Boolean).join(", and its ");
}

export function keyChecks(facts: KeyFacts, connect: string, now: number): Check[] {
  const { name, setting, wrong, outdated } = facts;
  const { shared, older } = Object.groupBy(outdated, ({ key }) => key);
  const handOut = `give each of its Secrets the key that \`holdup key ${name}\` prints, or apply the output of \`${connect}\``;
  return [
    ...wrong.flatMap((each) => wrongSignatureCheck(facts, each, now) ?? []),
    shared &&
      warning(
        `Its ${sendersOf(shared)} are signed with ${setting} itself, so whoever can read that Secret can speak for every cluster.`,
        `Put a new key first (${setting}=NEW,OLD), and ${handOut}. Remove OLD when no cluster has this warning.`,
      ),
    older &&
      warning(
        `Its ${sendersOf(older)} are signed with a key that is not the first in ${setting}.`,
        `Before you remove that key, ${handOut}.`,
      ),
  ].filter((check) => check !== undefined);
}
