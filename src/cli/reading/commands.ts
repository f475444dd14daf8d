import { type Command, Option } from "commander";
import { calling, clientOf } from "../options.ts";
import { listIncidents, showDigest, showIncident } from "./readers.ts";

const CLUSTERS_HELP = "only these clusters: names or patterns, such as 'prod-*', with commas between";

export function addReading(program: Command): void {
  program.commandsGroup("Read:");
  calling(program, "incidents", "list incidents, newest first", "json")
    .option("--cluster <names>", CLUSTERS_HELP)
    .option(
      "--search <words>",
      "find these words in the title, the cluster, the cause, the why, the error, the commit, the blockers or what was held",
    )
    .option("--status <status>", "open, resolved or merged")
    .option("--cause <cause>", "only this cause")
    .option("--root <pattern>", "a name, namespace/name or Kind/namespace/name; * stands for any text")
    .option("--since <time>", "active at or after this date or time, or this long ago, such as 7d")
    .option("--until <time>", "begun before this date or time")
    .option("--limit <number>", "at most this many, up to 100")
    .option("--cursor <cursor>", "go on from an earlier page")
    .action((options) => listIncidents(clientOf(options), options));
  calling(program, "show <id>", "print an incident and its timeline", "json")
    .addOption(new Option("--markdown", "write it up for a postmortem").conflicts("json"))
    .action((id, options) => showIncident(clientOf(options), id, options));
  calling(program, "digest", "print a week's flakiness digest", "json")
    .option("--week <week>", "such as 2026-W52 (default: the last complete one)")
    .option("--cluster <names>", CLUSTERS_HELP)
    .option("--team <name>", "a team of the policy's digest.teams: what it caused, and what it suffered")
    .action((options) => showDigest(clientOf(options), options));
}
