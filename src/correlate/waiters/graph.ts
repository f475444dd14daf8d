import { fingerprint } from "../../incident/fingerprint.ts";
import { isKustomization, refKey } from "../../incident/ref.ts";
import { Table } from "../../rows/rows.ts";
import { dependenciesOf } from "../roots/follow.ts";
import type { FluxObject } from "../store/object.ts";
import type { Store } from "../store/store.ts";
import { WAVE_MS } from "../store/timings.ts";
import { canRuleOut, type Proof, type Runs, ranWithout, runsOf, specChangedAt } from "./independence.ts";

/** The graph is one row, which has a bit for each pair. Past this many Kustomizations, the others have only their latest runs. */
export const MAX_LEARNED = 2000;

/** Learning reads every object, so a larger cluster does it more rarely. */
const REST_MS_PER_OBJECT = 50;

interface StoredNode {
  /** The fingerprint of its key. */
  id: string;
  /** When the spec changed under which the bits were learned. */
  spec: number;
  /** In base64, a bit for each node on which it is known not to depend directly. */
  ruledOut: string;
}

/** A node keeps its index, so one that is gone leaves a gap for the next. */
type StoredGraph = (StoredNode | null)[];

export function graphTable(store: Store): Table<StoredGraph> {
  return new Table(store.rows, "graph");
}

function proofOf(store: Store, now: boolean): Proof {
  const known = new Map<string, boolean>();
  const hasOneSource = (revision: string): boolean => {
    if (!known.has(revision)) known.set(revision, !store.commits.get(revision)?.others);
    return known.get(revision) === true;
  };
  return { hasOneSource, now, heartbeats: store.state.sendsHeartbeats === true };
}

function idOf({ ref }: FluxObject): string {
  return fingerprint(refKey(ref));
}

function hasBit(bits: Uint8Array, index: number): boolean {
  return Boolean((bits[index >> 3] ?? 0) & (1 << (index & 7)));
}

function setBit(bits: Uint8Array, index: number): void {
  bits[index >> 3] = (bits[index >> 3] ?? 0) | (1 << (index & 7));
}

/** Whether the first object may be waiting for the second: it is stated to depend on it, or nothing rules that out. */
export type MayWaitFor = (waiter: FluxObject, other: FluxObject) => boolean;

interface Node {
  key: string;
  stated: Set<string>;
  index?: number;
  ruledOut?: Uint8Array;
  runs: Runs;
}

/** Reads what has been learned, for one step. */
export function readGraph(store: Store): MayWaitFor {
  let graph: Map<string | undefined, Partial<StoredNode> & { index: number }> | undefined;
  const nodes = new Map<FluxObject, Node>();
  const proof = proofOf(store, true);
  const readNode = (object: FluxObject): Node => {
    graph ??= new Map((graphTable(store).get("graph") ?? []).map((node, index) => [node?.id, { ...node, index }]));
    const { index, spec, ruledOut = "" } = graph.get(idOf(object)) ?? {};
    const bits = spec === specChangedAt(object) ? Buffer.from(ruledOut, "base64") : undefined;
    const stated = new Set(dependenciesOf(object).map(refKey));
    const node = { key: refKey(object.ref), stated, index, ruledOut: bits, runs: runsOf(object, proof) };
    nodes.set(object, node);
    return node;
  };
  return (waiter, other) => {
    const { stated, ruledOut, runs } = nodes.get(waiter) ?? readNode(waiter);
    const { key, index, runs: otherRuns } = nodes.get(other) ?? readNode(other);
    if (stated.size > 0) return stated.has(key);
    if (waiter === other || waiter.ref.kind !== other.ref.kind) return false;
    return !(ruledOut && index !== undefined && hasBit(ruledOut, index)) && !ranWithout(runs, otherRuns);
  };
}

/** Gives each Kustomization an index: the one that it had, or else a free one. */
function arrange(before: StoredGraph, objects: FluxObject[]): (FluxObject | undefined)[] {
  const byId = new Map(objects.map((object) => [idOf(object), object]));
  const kept = before.map((node) => (node ? byId.get(node.id) : undefined));
  const newcomers = [...new Set(objects).difference(new Set(kept))];
  // A gap is filled only at the next pass, when this one has cleared its bits.
  return [...kept.map((object, index) => object ?? (before[index] ? undefined : newcomers.pop())), ...newcomers].slice(
    0,
    MAX_LEARNED,
  );
}

/** Remembers what the latest runs rule out, before later runs replace them. */
export function learn(store: Store): void {
  const objects = store.objects.scan().filter(({ deletedAt }) => !deletedAt);
  const before = graphTable(store).get("graph") ?? [];
  const placed = arrange(
    before,
    objects.filter(({ ref }) => isKustomization(ref)),
  );
  const proof = proofOf(store, false);
  const allRuns = placed.map((object) => object && runsOf(object, proof));
  const known = allRuns.flatMap((runs, index) => (runs ? { runs, index } : []));
  const present = new Uint8Array(Math.ceil(placed.length / 8));
  for (const { index } of known) setBit(present, index);
  const teachers = canRuleOut(known);
  const nodes = placed.map((object, own): StoredNode | null => {
    const runs = allRuns[own];
    if (!object || !runs) return null;
    const spec = specChangedAt(object);
    const old = Buffer.from(before[own]?.spec === spec ? (before[own]?.ruledOut ?? "") : "", "base64");
    const bits = present.map((byte, index) => byte & (old[index] ?? 0));
    for (const { runs: other, index } of teachers) if (index !== own && ranWithout(runs, other)) setBit(bits, index);
    return { id: idOf(object), spec, ruledOut: Buffer.from(bits).toString("base64") };
  });
  graphTable(store).put("graph", nodes);
  store.state.learnAt = undefined;
  store.state.learnRestUntil = store.now + WAVE_MS + objects.length * REST_MS_PER_OBJECT;
}
