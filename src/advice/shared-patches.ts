// A patch replaces a list whole, so of two patches for one list the second would undo the first.
import { parse } from "yaml";
import type { FluxItem } from "../flux/snapshot.ts";
import { toYaml } from "../flux/yaml.ts";
import type { Hazard } from "../incident/hazard.ts";
import { sameRef } from "../incident/ref.ts";
import { durationMs } from "../incident/time.ts";
import { listed } from "../incident/words.ts";
import { prose } from "./facts.ts";
import type { Finding } from "./findings.ts";

type Spec = Record<string, unknown>;

/** A hazard as it is reported, and what it was made from. */
export interface Listed {
  hazard: Hazard;
  finding: Finding;
}

/** Lists that a snapshot leaves out. A cure cannot read them, so its patch has only the entries that it adds. */
const UNREAD_LISTS = ["patches", "postRenderers"];

const manifestOf = (patch: string): { spec: Spec } => parse(patch, { version: "1.1" });

function joined(field: string, earlier: unknown, later: unknown): unknown {
  if (earlier === undefined) return later;
  if (UNREAD_LISTS.includes(field)) return [earlier, later].flat();
  const ms = (timeout: unknown): number => durationMs(String(timeout)) ?? 0;
  return field === "timeout" && ms(earlier) > ms(later) ? earlier : later;
}

/** The fields that all the cures change, each cure being worked out for the object as those before it left it. */
function changesOf(item: FluxItem, findings: Finding[]): Spec {
  const changes: Spec = {};
  for (const { cure } of findings) {
    const { patch } = cure({ ...item, spec: { ...item.spec, ...changes } });
    for (const [field, value] of Object.entries(patch ? manifestOf(patch).spec : {}))
      changes[field] = joined(field, changes[field], value);
  }
  return changes;
}

/** Makes the patches for one object agree on each field that they share, so that they can be merged in any order. */
export function withSharedPatches(all: Listed[]): Hazard[] {
  const patched = all.filter(({ hazard }) => sameRef(hazard.target, hazard.object));
  const shared = new Map<Hazard, Hazard>();
  for (const [item, group] of Map.groupBy(patched, ({ finding }) => finding.item)) {
    if (group.length < 2) continue;
    const changes = changesOf(
      item,
      group.map(({ finding }) => finding),
    );
    for (const { hazard } of group) {
      const manifest = manifestOf(hazard.patch ?? "");
      const fields = Object.keys(manifest.spec).filter(
        (field) => field in changes && JSON.stringify(changes[field]) !== JSON.stringify(manifest.spec[field]),
      );
      if (fields.length === 0) continue;
      for (const field of fields) manifest.spec[field] = changes[field];
      const note = `The patch also holds what the other hazards of ${item.metadata.name} change in ${listed(fields, fields.length)}, so that no patch undoes another. Read those too.`;
      shared.set(hazard, { ...hazard, detail: prose(hazard.detail, note), patch: toYaml(manifest) });
    }
  }
  return all.map(({ hazard }) => shared.get(hazard) ?? hazard);
}
