import type { Address } from "./remote.ts";

/** The Worker's bindings, beside its settings. */
export interface Env {
  CLUSTERS: DurableObjectNamespace;
  HUB: DurableObjectNamespace;
  /** `holdup serve` gives the text of its policy file here, in place of the bundled one. */
  POLICY?: string;
  /** `holdup serve --record` takes a copy of each accepted body here. */
  RECORDER?: Fetcher;
  /** `holdup serve` moves the files of an object's store aside when it is given the object's id here. */
  SET_ASIDE?: Fetcher;
}

export function hubAddress(env: Env): Address {
  return { namespace: env.HUB, name: "hub", title: "the Hub's store" };
}

export function clusterAddress(env: Env, name: string): Address {
  return { namespace: env.CLUSTERS, name, title: `the store of cluster ${name}` };
}
