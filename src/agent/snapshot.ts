import { version } from "../../package.json";
import { signatureOf } from "../flux/signature.ts";
import {
  addItem,
  emptyParts,
  MAX_SNAPSHOT_BYTES,
  SNAPSHOT_KINDS,
  type Snapshot,
  type SnapshotKind,
  snapshotBody,
  snapshotOf,
} from "../flux/snapshot.ts";
import { MAX_UNREAD, type Unread } from "../flux/snapshot-envelope.ts";
import { Problem } from "../incident/problem.ts";
import { iso } from "../incident/time.ts";
import { readCustom } from "./custom-resources.ts";
import { Forbidden, type Listing, pagesOf, type Reader } from "./kubernetes.ts";
import { Excerpts, type LogScope } from "./logs/excerpts.ts";
import { Reads } from "./reads.ts";
import { request } from "./request.ts";

const LISTINGS: Record<string, Listing> = {
  Pod: { fieldSelector: "status.phase!=Succeeded" },
  Event: { fieldSelector: "type=Warning" },
  CustomResourceDefinition: { brief: true },
};

/** Without these, a chain of blockers cannot be followed, and a snapshot would mislead. */
function isRequired({ group, part }: SnapshotKind): boolean {
  return part === "pods" || /^(apps|batch|(kustomize|helm|source)\.toolkit\.fluxcd\.io)$/.test(group);
}

export interface SnapshotOptions {
  logs?: LogScope;
}

/** Flux's kinds have moved between versions one by one, so each is looked for in every version of its group. */
async function versionsOf(read: Reader, { group, part }: SnapshotKind): Promise<string[]> {
  if (part !== "flux") return [group ? `${group}/v1` : "v1"];
  const found = (await read(`/apis/${group}`)) as { versions: { groupVersion: string }[] } | undefined;
  return found?.versions.map(({ groupVersion }) => groupVersion) ?? [];
}

async function* itemsOf(read: Reader, listed: SnapshotKind): AsyncGenerator<{ kind: string }> {
  const { kind, group, resource, part } = listed;
  for (const apiVersion of await versionsOf(read, listed)) {
    let served = false;
    for await (const page of pagesOf<object>(read, `/${group ? "apis" : "api"}/${apiVersion}/${resource}`, LISTINGS[kind])) {
      served = true;
      yield* page.map((item) => ({ ...item, apiVersion, kind }));
    }
    if (served) return;
  }
  if (part !== "flux" && part !== "crds") throw new Error("the API does not serve them");
}

/**
 * Lists the cluster, and projects each object as it comes, to keep little in memory. Holdup takes what a snapshot lacks
 * for deleted, so one failed list fails it all, unless the snapshot can say that it was not allowed.
 * `outcome` tells the user what follows from that.
 */
export async function readCluster(read: Reader, outcome: string, options: SnapshotOptions = {}): Promise<Snapshot> {
  const observedAt = iso(Date.now());
  const parts = emptyParts();
  const unread: Unread[] = [];
  const excerpts = new Excerpts(options.logs ?? false);
  for (const listed of SNAPSHOT_KINDS) {
    try {
      for await (const item of itemsOf(read, listed)) {
        addItem(parts, item, `A ${item.kind} cannot be read`);
        excerpts.note(item);
      }
    } catch (error) {
      if (!(error instanceof Forbidden) || isRequired(listed))
        throw new Problem(`Cannot list ${listed.resource}, so ${outcome}: ${(error as Error).message}`);
      unread.push({ verb: "list", group: listed.group, resource: listed.resource, kind: listed.kind });
    }
  }
  const reads = new Reads(read);
  const snapshot = snapshotOf(observedAt, parts);
  const [custom] = await Promise.all([readCustom(reads, parts.flux), excerpts.addTo(snapshot, reads)]);
  unread.push(...reads.unread);
  for (const { verb, resource, namespace } of unread)
    console.error(
      `Warning: ${resource}${namespace ? ` in ${namespace}` : ""} are left out, since the role does not allow \`${verb}\` on them.`,
    );
  return {
    ...snapshot,
    custom,
    agentVersion: version,
    unread: unread.slice(0, MAX_UNREAD),
  };
}

export async function takeSnapshot(read: Reader, options?: SnapshotOptions): Promise<string> {
  return JSON.stringify(snapshotBody(await readCluster(read, "nothing is sent", options)));
}

export async function sendSnapshot(body: string, url: string, cluster: string, key: string): Promise<string> {
  const bytes = Buffer.byteLength(body);
  if (bytes > MAX_SNAPSHOT_BYTES) throw new Problem(`The snapshot has ${bytes} bytes, and Holdup takes at most 16 MiB`);
  const headers = { "content-type": "application/json", "x-signature": signatureOf(key, body) };
  await request(`${url.replace(/\/+$/, "")}/v1/clusters/${encodeURIComponent(cluster)}/snapshots`, {
    method: "POST",
    headers,
    body,
  });
  return `Sent a snapshot of ${cluster}: ${Math.ceil(bytes / 1024)} KiB.`;
}
