import { isRelease } from "../flux/kinds.ts";
import { sameRef } from "../incident/ref.ts";
import { type Cure, type Facts, prose } from "./facts.ts";
import { PROBED_KINDS } from "./startup-probe.ts";
import { placed, podPatch } from "./workload-patch.ts";

/** Twice a quantity, in the unit that it was written in. */
function doubled(quantity: string): string | undefined {
  const [, amount, unit] = /^(\d+(?:\.\d+)?)([A-Za-z]{0,2}|e\d+)$/.exec(quantity) ?? [];
  return amount && `${2 * Number(amount)}${unit}`;
}

export function raiseMemoryLimit({ root, reporter, pods }: Facts): Cure | undefined {
  const kill = pods?.memoryKill;
  const memory = kill && doubled(kill.limit);
  if (!kill || !memory) return undefined;
  // What waits for a workload need not be what applies it.
  const owner = !pods.owner || sameRef(pods.owner, reporter?.ref) ? reporter : { ref: pods.owner };
  const containers = [{ name: kill.container, resources: { limits: { memory } } }];
  const change = podPatch(root, { [kill.init ? "initContainers" : "containers"]: containers });
  const patch = owner && PROBED_KINDS.includes(root.kind) ? placed(owner, root, change) : undefined;
  return {
    summary: `raise the memory limit of container ${kill.container} from ${kill.limit} to ${memory}.`,
    detail: prose(
      `Container ${kill.container} was killed at its limit of ${kill.limit}. Holdup cannot see how much it needs, so ${memory} is a first try.`,
      "If it is killed there too, look for a leak, or for a heap or a cache that is set larger than the limit.",
      "Raise its request with it, or the node may not have that memory free.",
      patch && "The change replaces the pods.",
      patch &&
        owner &&
        isRelease(owner.ref) &&
        `Use the chart's own value if it has one, and keep any postRenderers that ${owner.ref.name} already has.`,
    ),
    ...patch,
  };
}
