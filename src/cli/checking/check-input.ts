import { distance } from "fastest-levenshtein";
import * as z from "zod";
import type { Rendering } from "../../advice/specs.ts";
import { FLUX_KINDS } from "../../flux/flux-kinds.ts";
import { itemRef, ownersOf } from "../../flux/items.ts";
import {
  addItem,
  emptyParts,
  type FluxItem,
  groupOf,
  MAX_SNAPSHOT_ITEMS,
  partOf,
  projectSnapshot,
  type Snapshot,
  snapshotOf,
} from "../../flux/snapshot.ts";
import { checked, Problem } from "../../incident/problem.ts";
import { isKustomization, refKey, refLabel } from "../../incident/ref.ts";
import { iso } from "../../incident/time.ts";
import { counted } from "../../incident/words.ts";
import { type Document, objectsOf } from "./check-documents.ts";

const MAX_TYPOS = 2;

/** The fields with which a kustomization.yaml changes what it lists. */
const PATCHING_FIELDS = ["patches", "patchesStrategicMerge", "patchesJson6902", "components", "replacements", "transformers"];

/** What a file or a folder holds. `places` says where each Flux object's document begins. */
export interface Manifests {
  snapshot: Snapshot;
  rendering?: Rendering;
  places?: Map<string, Document | undefined>;
}

const name = z.coerce.string().max(253);
const objectSchema = z.looseObject({ apiVersion: z.string().optional(), kind: z.string().optional() });
const namedSchema = z.object({
  name,
  namespace: z.string().max(253).optional().catch(undefined),
  labels: z.record(z.string(), z.coerce.string()).nullish().catch(undefined),
});

/** What tells kustomize-controller's number of workers. The rest of its Deployment can hold variables where numbers belong. */
const controllerSchema = z.object({
  kind: z.literal("Deployment"),
  metadata: namedSchema.extend({ annotations: z.record(z.string(), z.unknown()).nullish().catch(undefined) }),
  spec: z.object({
    template: z.object({
      spec: z.object({
        containers: z.array(z.object({ name: z.string().max(253), image: z.unknown().optional(), args: z.unknown().optional() })),
      }),
    }),
  }),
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

function controllerIn(kind: string, value: unknown): { kind: string } | undefined {
  const item = kind === "Deployment" ? controllerSchema.safeParse(value).data : undefined;
  return item?.metadata.name.includes("kustomize-controller") ? item : undefined;
}

function patches({ value }: Document): boolean {
  const { apiVersion = "kustomize.config.k8s.io/", ...fields } = Object(value);
  return String(apiVersion).startsWith("kustomize.config.k8s.io/") && PATCHING_FIELDS.some((field) => fields[field]?.length > 0);
}

/** Which of two versions a cluster gets is for kustomize to say, and a guess could hide a hazard or make one up. */
function refuseTwoVersions(items: FluxItem[], documents: Document[]): void {
  const seen = new Map<string, number>();
  for (const [index, item] of items.entries()) {
    const key = refLabel(itemRef(item));
    const earlier = seen.get(key) ?? index;
    const [first, second] = [documents[earlier], documents[index]];
    if (first?.file !== second?.file && JSON.stringify(items[earlier]?.spec) !== JSON.stringify(item.spec))
      throw new Problem(
        `${key} is in both ${first?.file} and ${second?.file}, and they differ. Give the folder of one cluster, or what \`flux build kustomization --recursive\` makes of it.`,
      );
    seen.set(key, index);
  }
}

/** A folder has other YAML too, such as Helm's values, so there a document that is no Kubernetes object is passed over. */
function isObject({ value }: Document): boolean {
  const { apiVersion, kind, metadata } = Object(value);
  return (typeof kind === "string" && metadata instanceof Object) || String(apiVersion).includes(".toolkit.fluxcd.io/");
}

/** Reads Kubernetes objects, Lists of them, or a snapshot. `label` names the file or the folder. */
export function readManifests(documents: Document[], label: string, isFolder = false): Manifests {
  const [first] = documents;
  if (documents.length === 1 && Object(first?.value).observedAt) return { snapshot: projectSnapshot(first?.value) };

  const parts = emptyParts();
  const rendering: Rendering = { applied: new Map(), substitutes: false, unpatchedBy: documents.find(patches)?.file };
  const fluxDocuments: Document[] = [];
  const objects = [...objectsOf(documents)].filter((each) => !isFolder || isObject(each));
  if (objects.length > MAX_SNAPSHOT_ITEMS) throw new Problem(`${label} has over ${counted(MAX_SNAPSHOT_ITEMS, "object")}`);
  // Workloads other than kustomize-controller matter only beside their running pods.
  const hasPods = objects.some(({ value }) => Object(value).kind === "Pod" && Object(value).status);
  for (const document of objects) {
    const { value, place } = document;
    const { kind, ...object } = checked(objectSchema, withSetFields(value), `${place}: it is not a Kubernetes object`);
    if (!kind) throw new Problem(`${place}: it is not a Kubernetes object, since it has no kind`);
    const part = partOf({ kind, ...object });
    if (!part) refuseMisspeltKind(kind, object.apiVersion ?? "", place);
    const item =
      part === "flux" || part === "crds" || (part && hasPods)
        ? { ...object, kind, metadata: withSetFields(object.metadata), spec: withSetFields(object.spec) }
        : controllerIn(kind, value);
    if (item) addItem(parts, item, `${place}: this ${kind} cannot be read`);
    if (part === "flux") fluxDocuments.push(document);
    const { data: metadata } = namedSchema.safeParse(object.metadata);
    if (!metadata) continue;
    rendering.substitutes ||= part === "flux" && Boolean(Object(object.spec).postBuild);
    const owner = ownersOf({ kind, metadata }).find(isKustomization);
    if (!owner) continue;
    const applied = rendering.applied.get(refKey(owner)) ?? [];
    applied.push({ apiVersion: object.apiVersion, ...itemRef({ kind, metadata }) });
    rendering.applied.set(refKey(owner), applied);
  }
  refuseTwoVersions(parts.flux, fluxDocuments);
  const places = new Map(parts.flux.map((item, index) => [refKey(itemRef(item)), fluxDocuments[index]]));
  return { snapshot: snapshotOf(iso(Date.now()), parts), rendering, places };
}
