// The names that `holdup connect` and the chart take.
import * as z from "zod";

export const namespaceSchema = z.string().regex(/^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/, "must be a namespace's name");

/** The dot keeps out a wildcard, and the core group with its Secrets. */
export const groupSchema = z
  .string()
  .regex(/^[a-z0-9-]+(\.[a-z0-9-]+)+$/, "must be a custom resource's API group, such as cert-manager.io");

/** Some container runtimes refuse a name with no registry. */
export const imageSchema = z
  .string()
  .regex(/^(localhost|[\w-]+[.:][\w.:-]+)\/[\w./:@-]+$/, "must start with its registry, as in registry.example.com/holdup");
