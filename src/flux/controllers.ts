import type { Ref } from "../incident/ref.ts";

/** Each of Flux's controllers, with the workers that it has where `--concurrent` is not given. */
export const DEFAULT_WORKERS = {
  "kustomize-controller": 4,
  "helm-controller": 4,
  "source-controller": 2,
  "notification-controller": 4,
  "image-reflector-controller": 4,
  "image-automation-controller": 4,
} as const;

export type ControllerName = keyof typeof DEFAULT_WORKERS;

/** A Deployment of one of Flux's controllers. A sharded controller has several. */
export interface Controller {
  name: ControllerName;
  ref: Ref;
  /** At least one of its pods is ready. */
  up: boolean;
  /** The pods that it is meant to have. None, if somebody has scaled it down. */
  replicas: number;
  /** How many objects it works on at once. Absent where the input shows neither its arguments nor its image. */
  workers?: number;
}

interface Container {
  name: string;
  image?: string;
  args?: string[] | null;
}

/** Flux calls each controller's container `manager`, and a shard's Deployment `kustomize-controller-shard1` or the like. */
export function controllerNameOf(kind: string, deployment: string, container: Container): ControllerName | undefined {
  if (kind !== "Deployment" || container.name !== "manager") return undefined;
  const image = container.image?.split("/").at(-1)?.split(/[:@]/)[0];
  return (Object.keys(DEFAULT_WORKERS) as ControllerName[]).find(
    (name) => deployment === name || (deployment.includes(name) && image === name),
  );
}

/** The one argument that leaves the cluster, in one spelling. Where a flag is given twice, the last counts. */
export function concurrentArgument(args: string[]): string[] {
  const given = [...args.join(" ").matchAll(/(?:^| )--concurrent[= ](\S*)/g)];
  return given.slice(-1).map(([, workers = ""]) => `--concurrent=${/^\d{1,6}$/.test(workers) ? workers : "?"}`);
}

export function workersOf(name: ControllerName, { args, image }: Container): number | undefined {
  const [argument] = concurrentArgument(args ?? []);
  if (argument) return Number(argument.split("=")[1]) || undefined;
  return args || image ? DEFAULT_WORKERS[name] : undefined;
}
