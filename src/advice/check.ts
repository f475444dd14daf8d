import { itemRef } from "../flux/items.ts";
import type { Snapshot } from "../flux/snapshot.ts";
import {
  ACCEPT,
  baselineKey,
  type Hazard,
  type HazardId,
  type HazardReport,
  SEVERITIES,
  worstFirst,
} from "../incident/hazard.ts";
import { bounded, ROWS } from "./advise.ts";
import type { Finding } from "./findings.ts";
import { type Listed, withSharedPatches } from "./shared-patches.ts";
import { type Rendering, Specs } from "./specs.ts";

const MAX_LISTED = 1000;
const MAX_NOT_JUDGED = 100;

/** A report is stored in one row, which holds 2 MB. */
const MAX_LISTED_BYTES = 1_000_000;

type Found = Finding & Pick<Hazard, "id" | "object" | "severity" | "weight" | "advice">;

function isAccepted(id: HazardId, { item, also }: Finding): boolean {
  return [item, also].some((object) => object?.metadata.annotations?.[ACCEPT]?.split(/[\s,]+/).includes(id));
}

const bytesOf = (hazard: Hazard): number => Buffer.byteLength(JSON.stringify(hazard));

function listOf(found: Found[]): Hazard[] {
  const listed: Listed[] = [];
  let made = 0;
  for (const finding of found.sort(worstFirst).slice(0, MAX_LISTED)) {
    const { id, severity, object, about, item, summary, weight, dependents, advice, cure } = finding;
    const { summary: line, ...rest } = cure(item);
    const hazard = { id, severity, object, about, summary, weight, dependents, advice, cure: line, ...rest };
    listed.push({ hazard, finding });
    made += bytesOf(hazard);
    if (made > MAX_LISTED_BYTES) break;
  }
  // Patches grow as they are shared, and those that are too long are left out, so the list is measured again.
  let bytes = 0;
  return withSharedPatches(listed)
    .map(({ target, patch, ...rest }) => ({ ...rest, ...bounded({ ...rest, target, patch }) }))
    .filter((hazard) => {
      bytes += bytesOf(hazard);
      return bytes <= MAX_LISTED_BYTES;
    });
}

function search(specs: Specs): Pick<HazardReport, "acceptedCount" | "notJudged"> & { found: Found[] } {
  const found: Found[] = [];
  const notJudged: HazardReport["notJudged"] = [];
  let acceptedCount = 0;
  for (const { advice, hazard } of ROWS) {
    if (!hazard) continue;
    const { id, inSpecs } = hazard;
    let doubts = 0;
    for (const each of inSpecs(specs)) {
      if ("reason" in each) {
        if (++doubts <= MAX_NOT_JUDGED) notJudged.push({ id, ...each });
      } else if (isAccepted(id, each)) acceptedCount++;
      else
        found.push({
          weight: each.dependents + 1,
          ...each,
          id,
          object: itemRef(each.item),
          severity: SEVERITIES[id],
          advice: advice?.id,
        });
    }
    if (doubts > MAX_NOT_JUDGED) notJudged.push({ id, reason: `There are ${doubts - MAX_NOT_JUDGED} more like these.` });
  }
  return { found, acceptedCount, notJudged };
}

/** Every hazard's key, however many there are. */
export function baselineOf(snapshot: Snapshot, rendering?: Rendering): Set<string> {
  return new Set(search(new Specs(snapshot, rendering)).found.map(baselineKey));
}

/** Finds what could hold the next deploy up. `rendering` is given for manifests, and not for a cluster. */
export function findHazards(snapshot: Snapshot, rendering?: Rendering, baseline?: Set<string>): HazardReport {
  const { found, ...rest } = search(new Specs(snapshot, rendering));
  const fresh = found.filter((each) => !baseline?.has(baselineKey(each)));
  return {
    hazards: listOf(fresh),
    hazardCount: fresh.length,
    ...(baseline && { baselineCount: found.length - fresh.length }),
    ...rest,
  };
}
