// Runs many seeds, or shows one. `npm run simulate -- --help` says how.
import { randomInt } from "node:crypto";
import { Command, Option } from "commander";
import { refKey } from "../../src/incident/ref.ts";
import { seeded } from "../support/random.ts";
import { DELIVERIES } from "./deliveries.ts";
import { nameOf } from "./faults/index.ts";
import { commitsOf, hashOf } from "./invariants/commits.ts";
import { INVARIANTS } from "./invariants/index.ts";
import { SCENARIOS } from "./scenarios.ts";
import { judge, stage } from "./simulate.ts";

const headline = (text = "") => text.split("\n")[0];
const time = (at) => (at ? new Date(at).toISOString().slice(5, 19) : "never");

/** `weeks` takes as long as a hundred other runs, so it is played only when it is named. */
const USUAL_SCENARIOS = Object.keys(SCENARIOS).filter((name) => name !== "weeks");
/** Each as often as it is to be drawn. */
const USUAL_DELIVERIES = [...Array(6).fill("noisy"), "snapshots", "snapshots", "clean", "lossy", "no-heartbeat", "errors-only"];

/** The scenarios take turns, and the seed draws the delivery. */
function runOf(seed, scenarios, deliveries) {
  return [scenarios[seed % scenarios.length], seeded(-seed).pick(deliveries), seed];
}

function sweep({ seeds, from, scenario, delivery, invariant, examples }) {
  const names = Object.keys(INVARIANTS).filter((name) => name.includes(invariant));
  const failed = new Map(names.map((name) => [name, []]));
  console.log(`Seeds ${from} to ${from + seeds - 1}`);
  for (let seed = from; seed < from + seeds; seed++) {
    const run = runOf(seed, scenario, delivery);
    try {
      const staged = stage(...run);
      for (const [name, [{ at, text }]] of Map.groupBy(judge(staged, names).breaches, (breach) => breach.invariant))
        failed.get(name).push({ size: staged.arrivals.length, line: `${run.join(" ")}: ${time(at)} ${text}` });
    } catch (cause) {
      throw new Error(`The run ${run.join(" ")} did not end`, { cause });
    }
  }
  for (const [name, cases] of failed) {
    console.log(`${cases.length === 0 ? "holds" : `FAILS in ${cases.length} of ${seeds} runs`}: ${name}`);
    for (const { line } of cases.sort((a, b) => a.size - b.size).slice(0, examples)) console.log(`    ${line}`);
    if (cases.length > 0) process.exitCode = 1;
  }
}

/** Leaves out an edit that keeps the first line. */
const isNews = ({ method, text, incidents }, index, all) =>
  method !== "update" ||
  headline(all.slice(0, index).findLast((each) => each.incidents[0] === incidents[0])?.text) !== headline(text);

function commitLine(commit, reader) {
  const { status = "unknown", liveAt, firstLiveAt = liveAt } = reader.find(hashOf(commit)) ?? {};
  const changes = commit.changes.map(({ part, manifest }) => `${part.key ?? "a file"} (well ${time(manifest.wellAt)})`);
  return `commit ${hashOf(commit)} [${changes.join(", ")}] ends ${status}, first live ${time(firstLiveAt)}`;
}

function show(scenario, delivery, seed) {
  const staged = stage(scenario, delivery, Number(seed));
  const { breaches, view } = judge(staged);
  for (const { path, spec, source } of staged.world.cluster.kustomizations) {
    const timing = [spec.intervalMs, spec.retryMs, spec.timeoutMs].map((ms) => ms / 60_000).join("/");
    const extras = ["database", ...(spec.type === "release" ? ["retries", "chartRef", "values", "testMs"] : [])];
    const more = extras.filter((name) => spec[name]).map((name) => ` ${name}=${spec[name]}`);
    const checks = spec.wait ? "" : ` checks [${spec.healthChecks ?? ""}]`;
    console.log(`${path} ← [${spec.dependsOn}] ${spec.type} ${source.name} ${timing}${checks}${more.join("")}`);
  }
  const story = [
    ...staged.world.faults.flatMap((fault) => [
      [fault.startedAt, `BEGINS ${nameOf(fault)}, first error ${time(fault.errors[0]?.at)}`],
      [fault.repairedAt, `${fault.wasReset ? "RESET" : "REPAIRED"} ${nameOf(fault)}, felt until ${time(fault.feltAt)}`],
    ]),
    ...commitsOf(staged.world).map((commit) => [commit.fetchedAt, commitLine(commit, view.readCommits(view.now))]),
    ...view.replayer.slack
      .filter(isNews)
      .map(({ at, method, reason, text }) => [Date.parse(at), `${method} (${reason}) ${headline(text)}`]),
    ...breaches.map(({ at, invariant, text }) => [Date.parse(at), `BREACH of "${invariant}": ${text}`]),
  ];
  for (const [at, text] of story.sort(([a], [b]) => a - b)) console.log(time(at), text);
  for (const { root, cause, status, recovery, affected } of view.replayer.incidents.values())
    console.log(refKey(root), cause, status, recovery, affected.map(({ namespace, name }) => `${namespace}/${name}`).join(" "));
}

function record(scenario, delivery, seed) {
  for (const { line } of stage(scenario, delivery, Number(seed)).arrivals) console.log(JSON.stringify(line));
}

const several = (flags, table, chosen) => new Option(flags).choices(Object.keys(table)).default(chosen);
const program = new Command("npm run simulate --");
program
  .command("sweep", { isDefault: true })
  .description("check the invariants for many seeds, and list the smallest runs that break each")
  .option("--seeds <count>", "how many seeds, with one run each", Number, 200)
  .option("--from <seed>", "the first seed, a new one each time by default", Number, randomInt(1e6))
  .option("--invariant <words>", "only those with these words in their name", "")
  .option("--examples <count>", "how many runs to list", Number, 4)
  .addOption(several("--scenario <names...>", SCENARIOS, USUAL_SCENARIOS))
  .addOption(several("--delivery <names...>", DELIVERIES, USUAL_DELIVERIES))
  .action(sweep);
program
  .command("show <scenario> <delivery> <seed>")
  .description("print the layout, the commits, the faults and the messages")
  .action(show);
program.command("record <scenario> <delivery> <seed>").description("print the input, for holdup replay").action(record);
program.parse();
