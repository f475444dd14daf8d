// Miniflare runs workerd as a child process, which would keep the port and the data folder if its parent were killed outright.

import type { ChildProcess } from "node:child_process";
import { subscribe } from "node:diagnostics_channel";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** Gives workerd's process id when it starts, and none when it ends. Miniflare starts no other process, and hides this one. */
export function followWorkerd(tell: (pid?: number) => void): void {
  subscribe("child_process", (message) => {
    const { process: child } = message as { process: ChildProcess };
    child.on("spawn", () => tell(child.pid)).on("exit", () => tell());
  });
}

/** A process's id, name and start time, which tell it from a later one with that id. Nothing if it has ended, or outside Linux. */
function identityOf(pid: number | undefined): string | undefined {
  try {
    const fields = readFileSync(`/proc/${pid}/stat`, "utf8").split(" ");
    return `${pid} ${fields[1]} ${fields[21]}`;
  } catch {
    return undefined;
  }
}

/** Stops the workerd that an earlier `serve` left on this folder, and notes the next one. The caller must hold the folder's lock. */
export function replaceWorkerd(data: string): void {
  const file = join(data, "workerd");
  const noted = existsSync(file) ? readFileSync(file, "utf8") : "";
  const pid = Number.parseInt(noted, 10);
  if (identityOf(pid) === noted) process.kill(pid, "SIGKILL");
  followWorkerd((started) => started && writeFileSync(file, identityOf(started) ?? ""));
}
