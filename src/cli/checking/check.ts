import { statSync } from "node:fs";
import { findHazards } from "../../advice/check.ts";
import { type Access, kubernetesReader } from "../../agent/kubernetes.ts";
import { readCluster } from "../../agent/snapshot.ts";
import { ACCEPT, doubtsOf, type Hazard, type HazardReport } from "../../incident/hazard.ts";
import { Problem } from "../../incident/problem.ts";
import { refKey, refLabel } from "../../incident/ref.ts";
import { capitalized, counted } from "../../incident/words.ts";
import { annotate, indented, say, sayJson } from "../terminal.ts";
import { piecesOf } from "../text.ts";
import { type Manifests, readManifests } from "./check-input.ts";

const MAX_FILE_LENGTH = 128 * 1024 * 1024;

/** GitHub shows only so many of each level for a step, and drops the rest without a word. */
const MAX_ANNOTATIONS = 10;
const WHAT_IT_TAKES = "Give the output of `flux build kustomization --recursive`, a List or a snapshot.";

async function readFile(file: string, label: string): Promise<Manifests> {
  let text = "";
  if (file !== "-" && statSync(file).isDirectory()) throw new Problem(`${file} is a folder. ${WHAT_IT_TAKES}`);
  for await (const piece of piecesOf(file)) {
    text += piece;
    if (text.length > MAX_FILE_LENGTH) throw new Problem(`${label} has over 128 MiB`);
  }
  return readManifests(text, label);
}

function hazardText({ severity, id, summary, cure, detail, target, patch }: Hazard): string {
  const change = patch && target ? [`Merge this into ${refLabel(target)}:`, indented(patch)] : [];
  const body = [summary, `To prevent it: ${cure}`, detail, ...change];
  return `${severity}: ${id}\n${indented(body.join("\n"))}\n`;
}

function reportText(report: HazardReport, objects: number): string {
  const { hazards, hazardCount, acceptedCount } = report;
  const errors = hazards.filter(({ severity }) => severity === "error").length;
  const listed = `${counted(errors, "error")} and ${counted(hazards.length - errors, "warning")}`;
  const found = hazardCount > hazards.length ? `${counted(hazardCount, "hazard")} (the worst ${listed} are shown)` : listed;
  const doubts = doubtsOf(report).map((doubt) => indented(doubt));
  return [
    ...hazards.map(hazardText),
    ...(doubts.length > 0 ? ["Not judged:", ...doubts, ""] : []),
    `${capitalized(hazardCount > 0 ? found : "no hazards found")} in ${counted(objects, "Flux object")}${acceptedCount > 0 ? `, and ${acceptedCount} accepted` : ""}.`,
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

/** Finds the hazards of a cluster, or of a file. It exits with 2 if one of them is an error. */
export async function check(file: string | undefined, options: Access & { json?: boolean }): Promise<void> {
  const label = file === "-" ? "Standard input" : (file ?? "The cluster");
  const { snapshot, rendering, lines }: Manifests =
    file === undefined
      ? { snapshot: await readCluster(kubernetesReader(options), "nothing is checked") }
      : await readFile(file, label);
  if (snapshot.flux.length === 0) throw new Problem(`${label} has no Flux object.${file ? ` ${WHAT_IT_TAKES}` : ""}`);

  const report = findHazards(snapshot, rendering);
  if (options.json) sayJson(report);
  else say(reportText(report, snapshot.flux.length));
  const placeOf = ({ object }: Hazard): object => (file === "-" ? {} : { file, line: lines?.get(refKey(object)) });
  if (process.env.GITHUB_ACTIONS === "true") annotateWorst(report, placeOf, options.json ? process.stderr : process.stdout);
  if (report.hazards.some(({ severity }) => severity === "error")) process.exitCode = 2;
}
