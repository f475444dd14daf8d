import { awaitedCustom, type CustomItem, customSchema } from "../flux/custom-resources.ts";
import { groupOf } from "../flux/items.ts";
import type { FluxItem } from "../flux/snapshot.ts";
import type { Reads } from "./reads.ts";

const MAX_OBJECTS = 100;

/** A health check's names go into a path, and must not lead out of it. */
const API_VERSION = /^[a-z\d][a-z\d-]*(\.[a-z\d-]+)+\/v[a-z\d]+$/;
const NAME = /^[a-z\d][\w.:-]*$/i;

type Discovery = { resources?: { name: string; kind: string; namespaced: boolean }[] } | undefined;

/** Gets each custom resource that a health check may be waiting for. */
export async function readCustom(reads: Reads, flux: FluxItem[]): Promise<CustomItem[]> {
  const checks = awaitedCustom(flux).filter(
    ({ apiVersion = "", namespace = "none", name }) => API_VERSION.test(apiVersion) && NAME.test(namespace) && NAME.test(name),
  );
  const discoveries = new Map<string, Promise<unknown>>();
  const found: CustomItem[] = [];
  await reads.each(checks.slice(0, MAX_OBJECTS), async ({ apiVersion = "", kind, namespace, name }) => {
    if (!discoveries.has(apiVersion)) discoveries.set(apiVersion, reads.get(`/apis/${apiVersion}`));
    const discovery = (await discoveries.get(apiVersion)) as Discovery;
    const served = discovery?.resources?.find((each) => each.kind === kind && !each.name.includes("/"));
    if (!served) return;
    const path = `/apis/${apiVersion}${served.namespaced ? `/namespaces/${namespace}` : ""}/${served.name}/${name}`;
    const object = await reads.get(path, { needs: { verb: "get", group: groupOf(apiVersion), resource: served.name, kind } });
    const { data } = customSchema.safeParse(object);
    if (data) found.push(data);
  });
  return found;
}
