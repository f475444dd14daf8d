import * as z from "zod";
import { changeEvidence } from "./change-evidence.ts";
import { refSchema } from "./ref.ts";
import { timeSchema } from "./time.ts";
import { workloadEvidence } from "./workload-evidence.ts";

const otherIncidentSchema = z.object({ id: z.string(), root: refSchema });

const particularsSchema = z.object({
  nuance: z
    .string()
    .optional()
    .describe("What kind of fault it is within its cause, such as `quota`. Releases add to the values."),
  about: refSchema.optional().describe("What the nuance is about, such as the Secret that is missing"),
  rule: z.string().optional().describe("The admission rule that refuses"),
  refused: refSchema.optional().describe("The object that Flux could not apply"),
  appliedIn: z.string().optional().describe("The namespace in which Flux or Helm was applying"),
  apiVersion: z.string().optional().describe("The API version that the cluster does not serve"),
  user: z.string().optional().describe("The account that lacks a permission"),
  action: z.string().optional().describe("The Helm action that failed"),
  whole: z.string().optional().describe("The whole error, free of credentials, and cut in the middle if it is very long"),
});

/** What is known of an incident beyond its root and its cause. A fact that Holdup was not sent is absent. */
export const evidenceSchema = z.object({
  reporter: refSchema.optional().describe("The Flux object nearest to the root"),
  error: z.string().optional().describe("The line of Flux's error that matters"),
  quote: z.string().optional().describe("The same line, where it says more than the cause and the blockers do"),
  particulars: particularsSchema.optional().describe("What the error says beyond its cause"),
  path: z.string().optional().describe("The `spec.path` of the reporter, where a snapshot has shown it"),
  reporterFault: z.boolean().optional().describe("The error comes from the checked object's own controller"),
  blip: z.boolean().optional().describe("It may pass by itself in a moment, so it must last `blip` before it is posted"),
  early: z.enum(["wait", "pod"]).optional().describe("What opened the incident, while Flux has reported no failure"),
  timeouts: z.object({ of: refSchema, count: z.number(), durationMs: z.number().optional() }).optional(),

  rootGroup: z.string().optional().describe("The root's API group. It is empty where it is only known not to be Flux's."),
  blockerCount: z.number().optional().describe("The count of all blockers, where their list is cut"),
  notFound: z.boolean().optional().describe("The root is named in a health check, and does not exist"),
  missing: z.boolean().optional().describe("The root is named in a `dependsOn`, and does not exist"),
  cycle: z.array(refSchema).optional().describe("The objects of a `dependsOn` cycle. Each depends on the next."),
  readyExpr: refSchema.optional().describe("The waiter whose `readyExpr` on a dependency is false"),
  operatorOf: z.string().optional().describe("The root is the operator of this kind, for which health checks wait"),
  controller: z.string().optional().describe("The root is this controller of Flux's, and it runs nothing"),
  standstill: z
    .object({ holders: z.array(refSchema), holderCount: z.number(), workers: z.number().optional() })
    .optional()
    .describe("The controller is not known to be down: what holds its workers, and how many a snapshot shows that it has"),
  maskedSince: timeSchema.optional().describe("When Flux last spoke of the fault. Its runs have since failed on something else."),
  ...workloadEvidence,

  rolledBack: z.enum(["rollback", "uninstall"]).optional().describe("How Helm undid the action that failed"),
  failedUndo: z
    .object({ how: z.enum(["rollback", "uninstall"]), error: z.string() })
    .optional()
    .describe("Helm tried to undo the action that failed, and that failed too"),
  stalled: z.array(refSchema).optional().describe("The releases that Flux has given up on"),
  outageOver: z.boolean().optional().describe("The shared thing serves again, and only stalled releases remain"),
  rootReady: z
    .boolean()
    .optional()
    .describe("The root is healthy by now, and only the object that waited for it is still failed"),
  suspended: refSchema.optional(),

  ...changeEvidence,
  gate: refSchema.optional().describe("The Kustomization whose health check waits"),
  usualMs: z.number().optional().describe("How long the gate usually takes"),
  undecided: z.number().optional().describe("Kustomizations that wait on this incident or on another"),
  undecidedNames: z.array(z.string()).optional().describe("The names of some of those Kustomizations"),
  undecidedWith: z.array(otherIncidentSchema).optional().describe("The other open incidents that they may wait on"),
  possibleHolders: z
    .array(otherIncidentSchema)
    .optional()
    .describe("On a wait's own incident: the open incidents that could explain it, but are not known to"),

  stillFailing: z.enum(["certain", "likely"]).optional().describe("Deploys flow again, though the root has not recovered"),
  closedBy: z.string().optional(),
  recoveredAt: timeSchema.optional().describe("When what failed was seen to recover, after a person had closed the incident"),
  closedAs: z
    .enum(["silent", "stale"])
    .optional()
    .describe("Why it ended as `unknown`: what failed went silent, or nobody heard of it for `staleAfter`"),
  errorsOnly: z.boolean().optional().describe("The cluster sends only errors, so no recovery will be seen"),
});

export type Evidence = z.infer<typeof evidenceSchema>;
export type Particulars = z.infer<typeof particularsSchema>;
