import type { Command } from "commander";
import { calling, clientOf } from "../options.ts";
import { showCommits } from "./commits.ts";
import { waitForCommit } from "./wait.ts";

function names(text: string, earlier: string[] = []): string[] {
  return [...earlier, ...text.split(",").map((name) => name.trim())];
}

export function addCommits(program: Command): void {
  program.commandsGroup("Follow a commit:");
  calling(program, "commits [sha]", "list a cluster's commits and how far each has come, or tell of one in each cluster", "json")
    .option("--cluster <name>", "the cluster (default: the only one); with a SHA, names or patterns (default: all)")
    .option("--limit <number>", "at most this many, up to 100")
    .option("--cursor <cursor>", "go on from an earlier page")
    .action((sha, options) => showCommits(clientOf(options), sha, options));
  calling(
    program,
    "wait <sha>",
    "wait for a commit; exit with 0 if it is live, 2 if it is held, and at the timeout 3, or 4 if unverified",
    "json",
  )
    .requiredOption("--cluster <names>", "names or patterns such as prod-*, with commas between; can be repeated", names)
    .option(
      "--only <kustomizations>",
      "count only these: names or namespace/names, with commas between and * for any text",
      names,
    )
    .option("--changed", "count only what the commit changed, and not what another fault holds")
    .option("--timeout <duration>", "how long to wait", "15m")
    // A request that is still under way must not keep the command from ending.
    .action(async (sha, options) => process.exit(await waitForCommit(clientOf(options), sha, options)));
}
