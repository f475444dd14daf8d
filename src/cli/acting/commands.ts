import type { Command } from "commander";
import { calling, clientOf, command } from "../options.ts";
import { act, addSilence, endSilence, forget, listSilences, resetHub } from "./acts.ts";

export function addActing(program: Command): void {
  program.commandsGroup("Act:");
  calling(program, "acknowledge <id>", "end an incident's reminders", "by").action((id, options) =>
    act(clientOf(options), "acknowledge", id, options),
  );
  calling(program, "resolve <id>", "close an incident whose end Holdup cannot see", "by")
    .option("--reason <text>", "why, for the timeline")
    .action((id, options) => act(clientOf(options), "resolve", id, options));
  calling(program, "reopen <id>", "undo a resolve", "by").action((id, options) => act(clientOf(options), "reopen", id, options));
  calling(program, "forget <cluster>", "close all of a cluster that was taken down, and expect nothing more of it", "by").action(
    (cluster, options) => forget(clientOf(options), cluster, options),
  );
  calling(program, "reset-hub", "start the Hub's store afresh, if `doctor` finds it damaged").action((options) =>
    resetHub(clientOf(options)),
  );
  const silence = command(program, "silence", "add, list and end silences");
  calling(silence, "add", "silence the incidents whose blockers all match; * stands for any text", "by", "json")
    .option("--cluster <pattern>", "the cluster")
    .option("--kind <pattern>", "the blocker's kind")
    .option("--namespace <pattern>", "its namespace")
    .option("--name <pattern>", "its name")
    .option("--for <duration>", "how long", "2h")
    .requiredOption("--reason <text>", "why")
    .action((options) => addSilence(clientOf(options), options));
  calling(silence, "list", "list the silences that are on", "json").action((options) => listSilences(clientOf(options), options));
  calling(silence, "end <id>", "end a silence", "by").action((id, options) => endSilence(clientOf(options), id, options));
}
