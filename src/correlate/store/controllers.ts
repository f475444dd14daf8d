import { type ControllerName, DEFAULT_WORKERS } from "../../flux/controllers.ts";
import type { Ref } from "../../incident/ref.ts";
import type { Store } from "./store.ts";

/** A controller's Deployment and its number of workers, as a snapshot has shown them, or else as Flux installs them. */
export function fluxController({ state }: Store, name: ControllerName): { ref: Ref; workers: number; isSeen: boolean } {
  const shards = state.controllers?.filter((controller) => controller.name === name) ?? [];
  const { ref = { kind: "Deployment", namespace: "flux-system", name }, workers } = shards[0] ?? {};
  return { ref, workers: workers ?? DEFAULT_WORKERS[name], isSeen: workers !== undefined };
}
