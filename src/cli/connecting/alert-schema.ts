import * as z from "zod";
import { type Access, kubernetesReader, type Reader } from "../../agent/kubernetes.ts";
import { FLUX_KINDS } from "../../flux/flux-kinds.ts";
import { warn } from "../terminal.ts";

const ALERT_CRD = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/alerts.notification.toolkit.fluxcd.io";

/** What an Alert's `eventSources` may name. One entry that the cluster refuses invalidates the whole Alert. */
export interface AlertLimits {
  kinds: string[];
  maxNamespaceLength?: number;
}

const withProperties = <T extends z.ZodRawShape>(shape: T) => z.object({ properties: z.object(shape) });
const sourceSchema = withProperties({
  kind: z.object({ enum: z.array(z.string()) }),
  namespace: z.object({ maxLength: z.number().optional() }).optional(),
});
const versionSchema = z.object({
  openAPIV3Schema: withProperties({ spec: withProperties({ eventSources: z.object({ items: sourceSchema }) }) }),
});

async function limitsIn(read: Reader): Promise<AlertLimits> {
  const crd = (await read(ALERT_CRD)) as { spec?: { versions?: { name: string; schema: unknown }[] } } | undefined;
  const { data } = versionSchema.safeParse(crd?.spec?.versions?.find(({ name }) => name === "v1beta3")?.schema);
  if (!data) throw new Error("it has no Alert of v1beta3, which takes Flux 2.2 or later");
  const { kind, namespace } = data.openAPIV3Schema.properties.spec.properties.eventSources.items.properties;
  const kinds = FLUX_KINDS.map((facts) => facts.kind).filter((name) => kind.enum.includes(name));
  return { kinds, maxNamespaceLength: namespace?.maxLength };
}

/** Reads the limits from the cluster's own CRD, which Flux Operator extends. Failing that, gives the kinds that every Flux takes. */
export async function alertLimitsOf(access: Access): Promise<AlertLimits> {
  try {
    return await limitsIn(kubernetesReader(access));
  } catch (error) {
    warn(
      `Warning: ExternalArtifact, ArtifactGenerator and Flux Operator's kinds are not covered, since the cluster did not say whether its Alert takes them (${(error as Error).message}).`,
    );
    return { kinds: FLUX_KINDS.filter(({ alertNeeds }) => !alertNeeds).map(({ kind }) => kind) };
  }
}
