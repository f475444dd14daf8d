// What a snapshot keeps of Flux's own objects, and of CRDs.
import * as z from "zod";
import { base, conditions, count, extra, listOf, name, reference, text, time } from "./snapshot-fields.ts";

const MAX_EXPRESSION_LENGTH = 16_000;
const MAX_HISTORY = 5;

const expression = z.string().max(MAX_EXPRESSION_LENGTH).optional();
const helmAction = z.object({ timeout: name.nullish(), disableWait: z.boolean().nullish() }).nullish();
const inventory = z.object({ entries: listOf(z.object({ id: z.string().max(1000), v: name })) });
const valuesFrom = listOf(z.object({ kind: name.optional(), name }));
const release = z.object({ chartName: name.optional(), chartVersion: name.optional(), status: name.optional() });
const managedFields = listOf(
  z.object({ time, fieldsV1: z.object({ "f:spec": z.object({ "f:suspend": z.unknown().optional() }).optional() }).optional() }),
);

const wholeFluxSchema = z.object({
  ...base,
  metadata: base.metadata.extend({ managedFields }),
  suspendedAt: time,
  spec: z
    .object({
      suspend: z.boolean().optional(),
      interval: name.optional(),
      retryInterval: name.optional(),
      timeout: name.optional(),
      install: helmAction,
      upgrade: helmAction,
      waitStrategy: z.object({ name: name.optional() }).optional(),
      kubeConfig: z.object({}).optional(),
      wait: z.boolean().optional(),
      targetNamespace: name.optional(),
      dependsOn: listOf(reference.extend({ readyExpr: expression })),
      healthChecks: listOf(reference),
      healthCheckExprs: listOf(
        z.object({
          apiVersion: name.optional(),
          kind: name.optional(),
          current: expression,
          inProgress: expression,
          failed: expression,
        }),
      ),
      sourceRef: reference.optional(),
      chartRef: reference.optional(),
      chart: extra(z.object({ spec: z.object({ chart: extra(text), sourceRef: reference.optional() }).optional() })),
      path: extra(z.string().max(1000)),
      type: extra(name),
      test: extra(z.object({ enable: z.boolean().optional(), ignoreFailures: z.boolean().optional() })),
      valuesFrom,
      postBuild: z.object({ substituteFrom: valuesFrom }).nullish(),
      decryption: z.object({}).nullish(),
    })
    .optional(),
  status: z
    .object({
      observedGeneration: count,
      conditions,
      lastAppliedRevision: text.optional(),
      lastAttemptedRevision: text.optional(),
      lastAttemptedConfigDigest: name.optional(),
      history: extra(z.array(release).transform((all) => all.filter(({ chartVersion }) => chartVersion).slice(0, MAX_HISTORY))),
      artifact: z.object({ revision: text.optional() }).optional(),
      // An ArtifactGenerator's inventory is a list, of the artifacts that it made.
      inventory: z.preprocess((value) => (Array.isArray(value) ? undefined : value), inventory.optional()).optional(),
    })
    .optional(),
});

/** Each manager of `suspend` has a time, that of its last change to the object. The suspension is at least as old as any of them. */
export const fluxSchema = wholeFluxSchema.transform(({ metadata: { managedFields, ...metadata }, ...item }) => {
  const times = (managedFields ?? []).flatMap(({ time, fieldsV1 }) =>
    time && fieldsV1?.["f:spec"]?.["f:suspend"] ? [time] : [],
  );
  if (item.spec?.suspend) item.suspendedAt ??= times.sort()[0];
  const { apiVersion, kind, ...rest } = item;
  return { apiVersion, kind, metadata, ...rest };
});

export const crdSchema = z.object({
  ...base,
  metadata: base.metadata.pick({ name: true, labels: true }),
  spec: z.object({ names: z.object({ kind: name.optional() }).optional() }).optional(),
});

export type CrdItem = z.output<typeof crdSchema>;
export type FluxItem = z.output<typeof fluxSchema>;
