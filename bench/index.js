// Runs every benchmark, or those that are named. It fails if a figure misses its target. All traffic is on loopback.
import { cpus } from "node:os";
import { cascades } from "./cascade.js";
import { check } from "./check.js";
import { commits } from "./commits.js";
import { day } from "./day.js";
import { destinations } from "./destinations.js";
import { fleet } from "./fleet.js";
import { newSources, openIncidents, previews } from "./growth.js";
import { hubYear } from "./hub-year.js";
import { ingest, messages } from "./ingest.js";
import { placing } from "./placing.js";
import { history, snapshots } from "./reads.js";
import { reopenings, year } from "./year.js";

const BENCHMARKS = {
  ingest,
  messages,
  snapshots,
  check,
  cascades,
  commits,
  fleet,
  destinations,
  history,
  day,
  year,
  hubYear,
  reopenings,
  previews,
  newSources,
  openIncidents,
  placing,
};
const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(BENCHMARKS);
const unknown = names.find((name) => !BENCHMARKS[name]);
if (unknown) throw new Error(`There is no benchmark ${unknown}. There are: ${Object.keys(BENCHMARKS).join(", ")}`);

console.log(`${cpus().length} cores, ${cpus()[0].model}, Node ${process.versions.node}`);
for (const name of names) await BENCHMARKS[name]();
