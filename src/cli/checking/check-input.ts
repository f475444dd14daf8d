import { distance } from "fastest-levenshtein";
import * as z from "zod";
import type { Rendering } from "../../advice/specs.ts";
import { FLUX_KINDS } from "../../flux/flux-kinds.ts";
import { itemRef, ownersOf } from "../../flux/items.ts";
import {
  addItem,
  emptyParts,
  groupOf,
  MAX_SNAPSHOT_ITEMS,
  partOf,
  projectSnapshot,
  type Snapshot,
  snapshotOf,
} from "../../flux/snapshot.ts";
import { checked, Problem } from "../../incident/problem.ts";
import { isKustomization, refKey } from "../../incident/ref.ts";
import { iso } from "../../incident/time.ts";
import { counted } from "../../incident/words.ts";
import { documentsOf, objectsOf } from "./check-documents.ts";

const MAX_TYPOS = 2;

/** What a file holds. `lines` says where each Flux object's document begins. */
export interface Manifests {
  snapshot: Snapshot;
  rendering?: Rendering;
  lines?: Map<string, number>;
}

const name = z.coerce.string().max(253);
const objectSchema = z.looseObject({ apiVersion: z.string().optional(), kind: z.string().optional() });
const namedSchema = z.object({
  name,
  namespace: z.string().max(253).optional().catch(undefined),
  labels: z.record(z.string(), z.coerce.string()).nullish().catch(undefined),
});

/** The API server drops a field that is null, and a switch that is still a variable has no value yet. */
function withSetFields(value: unknown): unknown {
  const isSet = ([key, field]: [string, unknown]): boolean =>
    field !== null && !(["wait", "suspend"].includes(key) && String(field).includes("${"));
  return value instanceof Object && !Array.isArray(value) ? Object.fromEntries(Object.entries(value).filter(isSet)) : value;
}

/** A misspelt kind of Flux's would be passed over as somebody else's, and its hazards with it. */
function refuseMisspeltKind(kind: string, apiVersion: string, place: string): void {
  const group = groupOf(apiVersion);
  const plain = kind.normalize("NFKC").toLowerCase();
  const meant = FLUX_KINDS.find((facts) => facts.group === group && distance(facts.kind.toLowerCase(), plain) <= MAX_TYPOS);
  if (meant) throw new Problem(`${place}: ${group} has no kind ${kind}. Write ${meant.kind}.`);
}

/** Reads YAML documents, a List or a snapshot. JSON is YAML too. */
export function readManifests(text: string, file: string): Manifests {
  const documents = [...documentsOf([{ file, text }])];
  const [first] = documents;
  if (documents.length === 1 && Object(first?.value).observedAt) return { snapshot: projectSnapshot(first?.value) };

  const parts = emptyParts();
  const rendering: Rendering = { applied: new Map(), substitutes: false };
  const lines = new Map<string, number>();
  const objects = [...objectsOf(documents)];
  if (objects.length > MAX_SNAPSHOT_ITEMS) throw new Problem(`${file} has over ${counted(MAX_SNAPSHOT_ITEMS, "object")}`);
  // Workloads matter only beside their running pods. Rendered ones can hold variables where numbers belong.
  const hasPods = objects.some(({ value }) => Object(value).kind === "Pod" && Object(value).status);
  for (const { value, line, place } of objects) {
    const { kind, ...object } = checked(objectSchema, withSetFields(value), `${place}: it is not a Kubernetes object`);
    if (!kind) throw new Problem(`${place}: it is not a Kubernetes object, since it has no kind`);
    const part = partOf({ kind, ...object });
    if (!part) refuseMisspeltKind(kind, object.apiVersion ?? "", place);
    if (part === "flux" || part === "crds" || (part && hasPods)) {
      const item = { ...object, kind, metadata: withSetFields(object.metadata), spec: withSetFields(object.spec) };
      addItem(parts, item, `${place}: this ${kind} cannot be read`);
    }
    const { data: metadata } = namedSchema.safeParse(object.metadata);
    if (!metadata) continue;
    const ref = itemRef({ kind, metadata });
    if (part === "flux") lines.set(refKey(ref), line);
    rendering.substitutes ||= part === "flux" && Boolean(Object(object.spec).postBuild);
    const owner = ownersOf({ kind, metadata }).find(isKustomization);
    if (!owner) continue;
    const applied = rendering.applied.get(refKey(owner)) ?? [];
    applied.push({ apiVersion: object.apiVersion, ...ref });
    rendering.applied.set(refKey(owner), applied);
  }
  return { snapshot: snapshotOf(iso(Date.now()), parts), rendering, lines };
}
