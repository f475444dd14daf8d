import { signatureOf } from "../flux/signature.ts";
import { MAX_SNAPSHOT_BYTES, projectSnapshot, SNAPSHOT_KINDS, snapshotBody } from "../flux/snapshot.ts";
import { Problem } from "../incident/problem.ts";
import { iso } from "../incident/time.ts";
import { request } from "./client.ts";
import { pagesOf, type Reader } from "./kubernetes.ts";

const SELECTORS: Record<string, string> = { Pod: "status.phase!=Succeeded", Event: "type=Warning,involvedObject.kind=Pod" };

/** Flux's kinds have moved between versions one by one, so each is looked for in every version of its group. */
async function versionsOf(read: Reader, group: string, optional: boolean): Promise<string[]> {
  if (!optional) return [group ? `${group}/v1` : "v1"];
  const found = (await read(`/apis/${group}`)) as { versions: { groupVersion: string }[] } | undefined;
  return found?.versions.map(({ groupVersion }) => groupVersion) ?? [];
}

async function* itemsOf(
  read: Reader,
  { kind, group, resource, part }: (typeof SNAPSHOT_KINDS)[number],
): AsyncGenerator<object[]> {
  for (const apiVersion of await versionsOf(read, group, part === "flux")) {
    let listed = false;
    for await (const page of pagesOf<object>(read, `/${group ? "apis" : "api"}/${apiVersion}/${resource}`, SELECTORS[kind])) {
      listed = true;
      yield page.map((item) => ({ ...item, apiVersion, kind }));
    }
    if (listed) return;
  }
  if (part !== "flux") throw new Error("the API does not serve them");
}

/** Lists the cluster and projects it. Holdup takes what a snapshot lacks for deleted, so one failed list fails it all. */
export async function takeSnapshot(read: Reader): Promise<string> {
  const observedAt = iso(Date.now());
  const items: object[] = [];
  for (const listed of SNAPSHOT_KINDS) {
    try {
      // Each page is projected as it comes, to keep little in memory. A warning is judged with its pod, at the end.
      for await (const page of itemsOf(read, listed))
        items.push(...(listed.part === "warnings" ? page : snapshotBody(projectSnapshot({ observedAt, items: page })).items));
    } catch (error) {
      throw new Problem(`Cannot list ${listed.resource}, so nothing is sent: ${(error as Error).message}`);
    }
  }
  return JSON.stringify(snapshotBody(projectSnapshot({ observedAt, items })));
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
