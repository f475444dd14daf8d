import { createReadStream, statSync } from "node:fs";
import { findHazards } from "../../advice/check.ts";
import { type Access, kubernetesReader } from "../../agent/kubernetes.ts";
import { readCluster } from "../../agent/snapshot.ts";
import { ACCEPT, doubtsOf, type Hazard, type HazardReport } from "../../incident/hazard.ts";
import { Problem } from "../../incident/problem.ts";
import { refKey, refLabel } from "../../incident/ref.ts";
import { capitalized, counted } from "../../incident/words.ts";
import { indented, say, sayJson, warn } from "../terminal.ts";
import { type Manifests, readManifests } from "./check-input.ts";

const MAX_FILE_LENGTH = 128 * 1024 * 1024;
const WHAT_IT_TAKES = "Give the output of `flux build kustomization --recursive`, a List or a snapshot.";

async function readFile(file: string, label: string): Promise<Manifests> {
  let text = "";
  if (file !== "-" && statSync(file).isDirectory()) throw new Problem(`${file} is a folder. ${WHAT_IT_TAKES}`);
  for await (const piece of (file === "-" ? process.stdin : createReadStream(file)).setEncoding("utf8")) {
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

/** A workflow command of GitHub Actions, which shows a finding on the run and on the pull request. */
function annotationOf({ severity, id, summary, cure }: Hazard, place: { file?: string; line?: number }): string {
  const escaped = (text: string, special: RegExp): string => text.replace(special, encodeURIComponent);
  const properties = Object.entries({ ...place, title: id }).flatMap(([key, value]) =>
    value === undefined ? [] : [`${key}=${escaped(String(value), /[%\r\n:,]/g)}`],
  );
  return `::${severity} ${properties.join(",")}::${escaped(`${summary}\nTo prevent it: ${cure}`, /[%\r\n]/g)}`;
}

/** GitHub's runner obeys a line that starts with `::` or holds `##[`, and a manifest's text must not give it orders. */
function withoutCommands(text: string): string {
  return text.replace(/^([^\S\n]*):(?=:)/gm, "$1: ").replaceAll("##[", "## [");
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
  const onGitHub = process.env.GITHUB_ACTIONS === "true";
  const text = reportText(report, snapshot.flux.length);
  if (options.json) sayJson(report);
  else say(onGitHub ? withoutCommands(text) : text);
  // The runner reads both streams, and standard output must stay JSON.
  for (const hazard of onGitHub ? report.hazards : []) {
    const place = file === "-" ? {} : { file, line: lines?.get(refKey(hazard.object)) };
    (options.json ? warn : say)(annotationOf(hazard, place));
  }
  if (report.hazards.some(({ severity }) => severity === "error")) process.exitCode = 2;
}
