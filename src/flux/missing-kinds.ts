import { uniqueRefs } from "../incident/ref.ts";
import type { Blocker } from "./fault.ts";
import { isBuiltInGroup } from "./kinds.ts";

const MAX_KINDS = 50;

const NO_MATCH = /no matches for kind \\?"(\w{1,63})\\?" in (version|group)s? \[?\\?"([^"\\]{0,300})/g;
const NO_GROUP = /([a-z0-9.-]{1,253})\/v\w{1,20}(?:: the server could not find the requested resource|, Resource=)/;

function crd(kind: string, group: string): Blocker[] {
  return isBuiltInGroup(group) ? [] : [{ kind: "CustomResourceDefinition", name: kind, group }];
}

/** The CRDs that an error says are absent. A version that Kubernetes removed is no CRD, and is left out. */
export function missingKinds(text: string): Blocker[] {
  const found: Blocker[] = [];
  for (const [, kind = "", field, value = ""] of text.matchAll(NO_MATCH)) {
    const group = field === "group" ? value : value.slice(0, Math.max(0, value.indexOf("/")));
    if (found.push(...crd(kind, group)) >= MAX_KINDS) break;
  }
  if (found.length > 0) return uniqueRefs(found);
  // Discovery names only the group. The kind is that of the object whose apply failed.
  const kind = /^([A-Z]\w{0,62})\//.exec(text)?.[1];
  const group = NO_GROUP.exec(text.slice(0, 2000))?.[1];
  return kind && group ? crd(kind, group) : [];
}
