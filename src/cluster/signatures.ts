import * as z from "zod";
import { type Config, INGEST_KEY } from "../config.ts";
import { clusterKey, namespaceKey } from "../flux/ingest-keys.ts";
import { isSignedWith } from "../flux/signature.ts";

/** `shared` is HOLDUP_INGEST_KEY itself, which signs for every cluster. `older` is, or comes from, a key that is not the first of its list. */
export type KeyStanding = "current" | "older" | "shared";

const claimSchema = z.object({ involvedObject: z.object({ namespace: z.string().regex(/^[a-z0-9-]{1,63}$/) }) });

/** The namespace that an event is about. Before its signature is checked, that only chooses the key to check it with. */
export function claimedNamespace(bytes: Uint8Array): string | undefined {
  try {
    return claimSchema.safeParse(JSON.parse(new TextDecoder().decode(bytes))).data?.involvedObject.namespace;
  } catch {
    return undefined;
  }
}

export interface Signer {
  key: KeyStanding;
  isTenant?: true;
}

interface Signed {
  cluster: string;
  bytes: Uint8Array;
  signature: string;
  /** Gives nothing for what no tenant may send. */
  namespaceOf: () => string | undefined;
}

/** Deriving a key costs as much as checking a signature. Anybody can name a cluster, so only so many are kept. */
const MAX_KEPT_KEYS = 1000;
const keptKeys = new Map<string, string>();

function keptClusterKey(key: string, cluster: string): string {
  if (keptKeys.size >= MAX_KEPT_KEYS) keptKeys.clear();
  const name = `${cluster} ${key}`;
  const derived = keptKeys.get(name) ?? clusterKey(key, cluster);
  keptKeys.set(name, derived);
  return derived;
}

/** Tries the cluster's key, then the ingest key itself, then the key of the namespace that the body is about. */
export function signerOf(config: Config, { cluster, bytes, signature, namespaceOf }: Signed): Signer | undefined {
  const keys = config.ingestKeys(cluster);
  const standingOf = (derive: (key: string) => string): KeyStanding | undefined => {
    const index = keys.findIndex((key) => isSignedWith(derive(key), bytes, signature));
    if (index < 0) return undefined;
    return index === 0 ? "current" : "older";
  };
  const derived = standingOf((key) => keptClusterKey(key, cluster));
  if (derived) return { key: derived };
  const itself = standingOf((key) => key);
  if (itself) return { key: config.ingestKeySetting(cluster) === INGEST_KEY ? "shared" : itself };
  const namespace = namespaceOf();
  const tenants = namespace && standingOf((key) => namespaceKey(key, cluster, namespace));
  return tenants ? { key: tenants, isTenant: true } : undefined;
}
