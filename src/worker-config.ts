import policyFile from "../holdup.yaml";
import { type Config, readVariables } from "./config.ts";
import type { Env } from "./durable/env.ts";
import { Problem } from "./incident/problem.ts";

const configs = new WeakMap<Env, Config>();

/** The settings of a running Worker. A bad one is the service's fault and not the caller's, so it is a 503, which Flux tries again. */
export function configOf(env: Env): Config {
  try {
    const config = configs.get(env) ?? readVariables(env, { name: "holdup.yaml", text: env.POLICY ?? policyFile });
    configs.set(env, config);
    return config;
  } catch (error) {
    throw error instanceof Problem ? new Problem(error.message, 503) : error;
  }
}
