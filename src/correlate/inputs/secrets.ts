import { isKustomization, type Ref } from "../../incident/ref.ts";

interface Sighted {
  ref: Ref;
  /** `plainAt` is the revision at which a snapshot showed that no Secret feeds it, or "" before its first run. */
  sight?: { plainAt?: string };
  reconfigured?: { at: number };
}

/**
 * Whether an object's error may keep the values that it quotes. The commit that it fails on can be the one that brings its
 * first Secret, so the last snapshot must have seen it at that revision. A release never may: its chart can look a Secret up.
 */
export function isFreeOfSecrets({ ref, sight, reconfigured }: Sighted, revision: string | undefined, snapshotAt = 0): boolean {
  const seen = sight?.plainAt === "" || (revision !== undefined && sight?.plainAt === revision);
  return isKustomization(ref) && seen && (reconfigured?.at ?? 0) < snapshotAt;
}
