import { readFileSync } from "node:fs";
import { entryKey } from "../../src/incident/timeline.ts";
import { SECOND, START } from "./flux.ts";

/** The lines that the first release exported. */
export const exportOf = () =>
  readFileSync("test/stored/3a6a241/export.jsonl", "utf8")
    .match(/.+/g)
    .map((line) => JSON.parse(line));

const ENDED = exportOf().find(({ incident }) => incident.root.name === "shop");

/** A line of an export under an id of its own. Higher numbers are newer. */
export const copyOf = (number, fields = {}) => ({
  ...ENDED,
  incident: { ...ENDED.incident, id: `copy${String(number).padStart(6, "0")}`, ...fields },
});

export const timelineOf = (length) =>
  Array.from({ length }, (_, index) => {
    const at = new Date(START + index * SECOND).toISOString();
    return { key: entryKey(at, "reopened", "test"), at, type: "reopened", text: `It failed again (${index}).` };
  });
