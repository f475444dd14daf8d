import policyFile from "../../holdup.yaml";
import { type Config, readConfig } from "../config.ts";

export interface Env {
  CLUSTERS: DurableObjectNamespace;
  HUB: DurableObjectNamespace;
  /** `holdup serve` gives the text of its policy file here, in place of the bundled one. */
  POLICY?: string;
  /** `holdup serve --record` takes a copy of each accepted body here. */
  RECORDER?: Fetcher;
}

const configs = new WeakMap<Env, Config>();

export function configOf(env: Env): Config {
  const config = configs.get(env) ?? readConfig(env, { name: "holdup.yaml", text: env.POLICY ?? policyFile });
  configs.set(env, config);
  return config;
}
