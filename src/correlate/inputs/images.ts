import type { ImageChange, Workload } from "../../flux/workloads.ts";
import { imagesTable } from "../store/images.ts";
import type { Store } from "../store/store.ts";

const MAX_CHANGES = 5;

function partsOf(image: string): { repository: string; tag: string; digest: string } {
  const [, repository = image, tag = "", digest = ""] = /^([^@]+?)(?::([^:/@]+))?(?:@\w+:(\w{1,12})\w*)?$/.exec(image) ?? [];
  return { repository, tag, digest };
}

/** As little of two images as tells them apart. */
function difference(before: string, now: string): ImageChange["images"][number] {
  const [a, b] = [partsOf(before), partsOf(now)];
  const [from = "", to = ""] = [a, b].map(({ repository, tag, digest }) => {
    const version = (a.tag === b.tag ? [tag, digest].filter(Boolean).join("@") : tag || digest) || "latest";
    return a.repository === b.repository ? version : `${repository}:${version}`;
  });
  return { name: b.repository.split("/").at(-1) ?? "", from, to };
}

function differences(before: Record<string, string>, now: Record<string, string>): ImageChange["images"] {
  const pairs = Object.entries(now).flatMap(([container, image]) => {
    const old = Object.hasOwn(before, container) ? before[container] : undefined;
    return old && old !== image ? [[image, difference(old, image)] as const] : [];
  });
  return [...new Map(pairs).values()].slice(0, MAX_CHANGES);
}

/** Keeps each workload's images, and tells it which of them its latest change replaced. */
export function noteImages(store: Store, workloads: Map<string, Workload>): void {
  const table = imagesTable(store);
  const known = new Map(table.entries());
  for (const [key, workload] of workloads) {
    const { images: now, owner, generation } = workload;
    if (!now || !owner) continue;
    let row = known.get(key);
    known.delete(key);
    if (JSON.stringify(row?.now) !== JSON.stringify(now)) {
      const images = differences(row?.now ?? {}, now);
      row = { now, generation, change: images.length > 0 ? { at: store.now, images } : undefined };
      table.put(key, row);
    }
    if (row?.generation === generation) workload.imageChange = row?.change;
  }
  for (const key of known.keys()) table.delete(key);
}
