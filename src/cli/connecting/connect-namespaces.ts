// Which namespaces `holdup connect` covers.
import * as z from "zod";
import { type Access, kubernetesReader, pagesOf } from "../../agent/kubernetes.ts";
import { checked } from "../../incident/problem.ts";
import { listed } from "../../incident/words.ts";
import { warn } from "../terminal.ts";

export const namespaceSchema = z.string().regex(/^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/, "must be a namespace's name");

/** Those that `--namespace` names, or else all that the cluster lists. */
export async function namespacesOf(options: Access & { namespace?: string[]; fluxNamespace: string }): Promise<string[]> {
  if (options.namespace)
    return options.namespace
      .flatMap((list) => list.split(","))
      .map((name) => checked(namespaceSchema, name.trim(), "--namespace"));
  try {
    const pages = await Array.fromAsync(pagesOf<{ metadata: { name: string } }>(kubernetesReader(options), "/api/v1/namespaces"));
    return pages.flat().map(({ metadata }) => metadata.name);
  } catch (error) {
    warn(
      `Warning: only ${options.fluxNamespace} is covered, since the cluster's namespaces could not be listed (${(error as Error).message}). Name them with --namespace.`,
    );
    return [];
  }
}

/** Up to Flux 2.5, an Alert cannot name a namespace of over 53 characters. Its own it need not name. */
export function nameable(namespaces: string[], home: string, maxLength: number = Number.POSITIVE_INFINITY): string[] {
  const tooLong = namespaces.filter((name) => name !== home && name.length > maxLength);
  if (tooLong.length > 0)
    warn(
      `Warning: this Flux's Alert takes a namespace of at most ${maxLength} characters, which leaves out ${listed(tooLong, 5)}. Upgrade Flux to 2.6 or later.`,
    );
  return namespaces.filter((name) => !tooLong.includes(name));
}
