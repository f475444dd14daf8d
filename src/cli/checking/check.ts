import * as z from "zod";
import { baselineOf, findHazards } from "../../advice/check.ts";
import { type Access, kubernetesReader } from "../../agent/kubernetes.ts";
import { readCluster } from "../../agent/snapshot.ts";
import { ACCEPT, baselineKey, doubtsOf, type Hazard, type HazardReport, hazardSchema } from "../../incident/hazard.ts";
import { checked, Problem } from "../../incident/problem.ts";
import { refKey, refLabel } from "../../incident/ref.ts";
import { capitalized, counted } from "../../incident/words.ts";
import { annotate, indented, say, sayJson, warn } from "../terminal.ts";
import { labelOf } from "../text.ts";
import { readDocuments } from "./check-files.ts";
import { type Manifests, readManifests } from "./check-input.ts";

/** GitHub shows only so many of each level for a step, and drops the rest without a word. */
const MAX_ANNOTATIONS = 10;
const WHAT_IT_TAKES = "Give the output of `flux build kustomization --recursive`, a folder of manifests, a List or a snapshot.";

interface Options extends Access {
  json?: boolean;
  failOn: Hazard["severity"];
  baseline?: string;
}

const baselineSchema = z.object({
  hazards: z.array(hazardSchema.pick({ id: true, object: true, about: true })),
  hazardCount: z.number().default(0),
  baselineCount: z.number().default(0),
});

/** The hazards of an earlier report, or of earlier manifests. */
async function readBaseline(path: string): Promise<Set<string>> {
  const { documents, isFolder } = await readDocuments(path);
  const label = labelOf(path);
  if (isFolder || !Object(documents[0]?.value).hazards) {
    const { snapshot, rendering } = readManifests(documents, label, isFolder);
    return baselineOf(snapshot, rendering);
  }
  const { hazards, hazardCount, baselineCount } = checked(
    baselineSchema,
    documents[0]?.value,
    `${label} is no report of holdup check`,
  );
  const found = hazardCount + baselineCount;
  if (found > hazards.length)
    throw new Problem(
      `${label} lists only ${hazards.length} of its ${counted(found, "hazard")}. As the baseline, give the manifests that it was made from.`,
    );
  return new Set(hazards.map(baselineKey));
}

async function readInput(path: string | undefined, access: Access): Promise<Manifests> {
  if (path === undefined) return { snapshot: await readCluster(kubernetesReader(access), "nothing is checked") };
  const { documents, isFolder } = await readDocuments(path);
  return readManifests(documents, labelOf(path), isFolder);
}

function hazardText({ severity, id, summary, cure, detail, target, patch }: Hazard): string {
  const change = patch && target ? [`Merge this into ${refLabel(target)}:`, indented(patch)] : [];
  const body = [summary, `To prevent it: ${cure}`, detail, ...change];
  return `${severity}: ${id}\n${indented(body.join("\n"))}\n`;
}

function reportText(report: HazardReport, objects: number): string {
  const { hazards, hazardCount, acceptedCount, baselineCount } = report;
  const errors = hazards.filter(({ severity }) => severity === "error").length;
  const listed = `${counted(errors, "error")} and ${counted(hazards.length - errors, "warning")}`;
  const found = hazardCount > hazards.length ? `${counted(hazardCount, "hazard")} (the worst ${listed} are shown)` : listed;
  const none = baselineCount ? "no new hazards found" : "no hazards found";
  const besides = [
    ...(acceptedCount ? [`${acceptedCount} accepted`] : []),
    ...(baselineCount ? [`${baselineCount} in the baseline`] : []),
  ];
  const doubts = doubtsOf(report).map((doubt) => indented(doubt));
  return [
    ...hazards.map(hazardText),
    ...(doubts.length > 0 ? ["Not judged:", ...doubts, ""] : []),
    `${capitalized(hazardCount > 0 ? found : none)} in ${counted(objects, "Flux object")}${besides.map((each) => `, and ${each}`).join("")}.`,
    ...(hazards[0] ? [`To accept a hazard, annotate its object, as in ${ACCEPT}: ${hazards[0].id}`] : []),
  ].join("\n");
}

function annotateWorst(
  { hazards, hazardCount }: HazardReport,
  placeOf: (hazard: Hazard) => object,
  stream: NodeJS.WriteStream,
): void {
  const shown = [...Map.groupBy(hazards, ({ severity }) => severity).values()].flatMap((same) => same.slice(0, MAX_ANNOTATIONS));
  for (const hazard of shown)
    annotate(
      hazard.severity,
      { ...placeOf(hazard), title: hazard.id },
      `${hazard.summary}\nTo prevent it: ${hazard.cure}`,
      stream,
    );
  const rest = `Holdup found ${counted(hazardCount - shown.length, "more hazard")}. GitHub shows only ${MAX_ANNOTATIONS} errors and ${MAX_ANNOTATIONS} warnings for a step, so read the step's report.`;
  if (hazardCount > shown.length) annotate("notice", { title: "More hazards" }, rest, stream);
}

/** Finds the hazards of a cluster, a file or a folder. It exits with 2 if one of them is as severe as `failOn`. */
export async function check(path: string | undefined, options: Options): Promise<void> {
  if (path === "-" && options.baseline === "-") throw new Problem("Standard input cannot be both the input and the baseline.");
  const baseline = options.baseline === undefined ? undefined : await readBaseline(options.baseline);
  const { snapshot, rendering, places } = await readInput(path, options);
  if (snapshot.flux.length === 0)
    throw new Problem(
      path === undefined ? "The cluster has no Flux object." : `${labelOf(path)} has no Flux object. ${WHAT_IT_TAKES}`,
    );

  const report = findHazards(snapshot, rendering, baseline);
  if (options.json) sayJson(report);
  else say(reportText(report, snapshot.flux.length));
  if (rendering?.unpatchedBy)
    warn(
      `Warning: the objects were judged without patches, such as those of ${rendering.unpatchedBy}. Check the output of \`flux build\` to have them applied.`,
    );
  const placeOf = ({ object }: Hazard): object => {
    const { file = path, line } = places?.get(refKey(object)) ?? {};
    return path === "-" ? {} : { file, line };
  };
  if (process.env.GITHUB_ACTIONS === "true") annotateWorst(report, placeOf, options.json ? process.stderr : process.stdout);
  if (report.hazards.some(({ severity }) => severity === "error" || severity === options.failOn)) process.exitCode = 2;
}
