// The objects of other projects that a health check waits for, such as a Certificate. Only their conditions are kept.
import * as z from "zod";
import { refKey } from "../incident/ref.ts";
import { clippedInside } from "../incident/words.ts";
import { type Check, groupOf, healthChecksOf, inventoryOf, isNamesake, itemRef, ownersOf } from "./items.ts";
import { isBuiltInGroup, isFluxObject } from "./kinds.ts";
import { base, conditionOf, conditions, extra, name } from "./snapshot-fields.ts";
import type { FluxItem } from "./snapshot-items.ts";

const MAX_REASON_LENGTH = 280;

export const customSchema = z.object({ ...base, status: z.object({ conditions, phase: extra(name) }).optional() });

export type CustomItem = z.output<typeof customSchema>;

export function isCustom({ kind, apiVersion = "" }: Pick<Check, "kind" | "apiVersion">): boolean {
  const group = groupOf(apiVersion);
  const isFlux = group.endsWith(".toolkit.fluxcd.io") || (isFluxObject({ kind, name: "" }) && !isNamesake({ kind, apiVersion }));
  return !isBuiltInGroup(group) && !isFlux;
}

/** Whether it may be waiting for objects of this cluster to become healthy, or has failed on them. */
function mayWait(item: FluxItem): boolean {
  const { status, reason } = conditionOf(item, "Ready") ?? {};
  return status !== "True" && reason !== "DependencyNotReady" && !item.spec?.kubeConfig;
}

/** The custom resources that Flux objects which are not ready check. Those that an error names come first. */
export function awaitedCustom(flux: FluxItem[]): Check[] {
  const all = flux.filter(mayWait).flatMap((item) => {
    const checks = item.spec?.wait || item.kind === "HelmRelease" ? inventoryOf(item) : healthChecksOf(item);
    const error = conditionOf(item, "Ready")?.message ?? "";
    const byKind = Map.groupBy(checks.filter(isCustom), ({ kind }) => kind);
    // The one database of a Kustomization is more likely to be waited for than one of its hundred dashboards.
    return [...byKind.values()].flatMap((same) =>
      same.map((check) => ({
        check: { namespace: item.metadata.namespace, ...check },
        rank: error.includes(`${refKey(check)} `) ? 0 : same.length,
      })),
    );
  });
  const ranked = all.sort((a, b) => a.rank - b.rank).map(({ check }) => check);
  return [...new Map(ranked.map((check) => [`${check.apiVersion}/${refKey(check)}`, check])).values()];
}

/** Those of `items` that a Flux object which is not ready checks or has applied. */
export function keepAwaited(items: CustomItem[], flux: FluxItem[]): CustomItem[] {
  if (items.length === 0) return items;
  const names = new Set(awaitedCustom(flux).map(({ kind, name }) => `${kind}/${name}`));
  const waiting = new Set(flux.filter(mayWait).map((item) => refKey(itemRef(item))));
  return items.filter(
    (item) => names.has(`${item.kind}/${item.metadata.name}`) || ownersOf(item).some((owner) => waiting.has(refKey(owner))),
  );
}

const BAD_IF_TRUE = /^(Stalled|Failed|Failure|Error|Degraded)$/;
const BAD_IF_FALSE = /Ready$|^(Synced|Available|Healthy|Accepted|Programmed|Reconciled|Installed|Issuing)$/;

/** Why it is not ready, where its own status says that it is not. `Ready` is often vaguer than the condition beside it. */
export function complaintOf(item: CustomItem): string | undefined {
  const ready = conditionOf(item, "Ready");
  if (ready?.status === "True" && conditionOf(item, "Stalled")?.status !== "True") return undefined;
  const bad = (item.status?.conditions ?? []).filter(
    (each) =>
      each === ready ||
      (each.status === "True" ? BAD_IF_TRUE.test(each.type) : each.status === "False" && BAD_IF_FALSE.test(each.type)),
  );
  const rank = (each: (typeof bad)[number]): number =>
    (each.message ? 4 : 0) + (/fail|error/i.test(each.reason ?? "") ? 2 : 0) + Number(each === ready);
  const [worst] = bad.sort((a, b) => rank(b) - rank(a));
  const phase = item.status?.phase;
  if (!worst) return phase && /fail|error|pending/i.test(phase) ? `its phase is ${phase}` : undefined;
  const { type, status, reason, message } = worst;
  const said = clippedInside(
    message?.replace(/\s+/g, " ").trim() || `its condition ${type} is ${status}`,
    MAX_REASON_LENGTH - (reason?.length ?? 0),
  );
  return reason ? `${said} (${reason})` : said;
}
