import { isSource } from "../flux/kinds.ts";
import { API_SERVER } from "../flux/network.ts";
import { refLabel, sameRef } from "../incident/ref.ts";
import { listed } from "../incident/words.ts";
import { type Case, isShared } from "./case.ts";
import { type Command, inspect } from "./commands.ts";
import { rootOf } from "./workloads.ts";

export function inspectReporter(incident: Case): Command {
  return inspect(isShared(incident) ? incident.reporter : rootOf(incident));
}

/** What a source's fault means for the cluster. */
export function fetchFails({ root, affected, affectedCount, heldCount, status, label, say }: Case, because: string = ""): string {
  // An ImagePolicy fetches nothing. It only lacks the tags that its ImageRepository could not fetch.
  const sources = affected.filter((member) => isSource(member) && member.kind !== "ImagePolicy");
  const count = sources.length === affected.length ? affectedCount : sources.length;
  const what = root.kind === "Host" && count > 0 ? listed(sources.map(refLabel), 3, count) : label;
  const verb = [root, ...sources].some(({ kind }) => kind === "ImageUpdateAutomation") ? "run" : "fetch";
  const effect = heldCount > 0 || status !== "open" ? "" : ". What is deployed stays, but nothing new arrives";
  return say`Flux [cannot|could not] ${verb} ${what}${because}${effect}`;
}

export function serverOf({ root, name }: Case): string {
  if (root.kind !== "Host") return name;
  return sameRef(root, API_SERVER) ? `the API server (${name})` : `the API server at ${name}`;
}
