import { Command } from "commander";
import { Problem } from "../incident/problem.ts";
import { VERSION } from "../incident/version.ts";
import { addActing } from "./acting/commands.ts";
import { addChecking } from "./checking/commands.ts";
import { addCommits } from "./commits/commands.ts";
import { addConnecting } from "./connecting/commands.ts";
import { addDiagnosing } from "./diagnosing/commands.ts";
import { addReading } from "./reading/commands.ts";
import { addRunning } from "./running/commands.ts";
import { warn } from "./terminal.ts";

const program = new Command("holdup")
  .description("Tells you what is holding your Flux deploys up.")
  .version(VERSION)
  .showHelpAfterError("(--help says more)");

for (const add of [addRunning, addConnecting, addChecking, addReading, addCommits, addActing, addDiagnosing]) add(program);

process.stdout.on("error", ({ code, message }: NodeJS.ErrnoException) => {
  // A closed pipe, as after `| head`, is no error.
  if (code === "EPIPE") process.exit();
  // A full disk must fail an export, and must not stop the service whose log is on it.
  if (!process.exitCode) warn(`holdup: Cannot write to standard output: ${message}`);
  process.exitCode = 1;
});
try {
  await program.parseAsync();
} catch (error) {
  // A file that cannot be opened or written says so well enough in Node's own words.
  if (!(error instanceof Problem || (error as NodeJS.ErrnoException).syscall)) throw error;
  warn(`holdup: ${(error as Error).message}`);
  process.exitCode = 1;
}
// The launcher's channel must not keep a finished command alive.
process.channel?.unref();
