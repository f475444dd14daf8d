// The keys that are handed out, each derived from a wider one. A key starts with what it signs for, so that one can tell what a Secret holds.

import { createHmac } from "node:crypto";

function derived(key: string, scope: string): string {
  return `${scope}.${createHmac("sha256", key).update(scope).digest("hex")}`;
}

/** The key that signs for one cluster alone. Given that key itself, it gives it back. */
export function clusterKey(ingestKey: string, cluster: string): string {
  const scope = `holdup.${cluster}`;
  return ingestKey.replace(/\.[0-9a-f]{64}$/, "") === scope ? ingestKey : derived(ingestKey, scope);
}

/** The key that signs only events about the objects of one namespace. It is derived from the cluster's key. */
export function namespaceKey(ingestKey: string, cluster: string, namespace: string): string {
  return derived(clusterKey(ingestKey, cluster), `holdup.${cluster}.${namespace}`);
}
