#!/usr/bin/env node
// Runs the command on this machine's Node. Only `serve` and `demo` need more: a newer Node, and workerd.
import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { serviceRuntime } from "./service-runtime.js";

const cli = new URL("../dist/cli.js", import.meta.url);
const args = process.argv.slice(2);

function stop(message) {
  console.error(`holdup: ${message}`);
  process.exit(1);
}

function runService({ node, modules }) {
  // The child watches the IPC channel, so that it stops even if this process is killed outright.
  const child = spawn(node, [fileURLToPath(cli), ...args], {
    stdio: ["inherit", "inherit", "inherit", "ipc"],
    env: { ...process.env, NODE_PATH: modules },
  });
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => child.kill(signal));
  // A child that is killed outright cannot stop workerd, which would keep the port and the data folder.
  let workerd;
  child.on("message", (message) => {
    workerd = message.workerd;
  });
  child.on("exit", (code, signal) => {
    if (signal && workerd) process.kill(workerd, "SIGKILL");
    process.exit(code ?? 1);
  });
}

const [major, minor] = process.versions.node.split(".").map(Number);
if (major < 20 || (major === 20 && minor < 18)) stop(`it needs Node 20.18 or later, and this is ${process.version}.`);
if (!existsSync(cli)) stop("it has not been built. Run `npm ci`, without --ignore-scripts.");

if (["serve", "demo"].includes(args[0]) && !args.includes("--help") && !args.includes("-h")) {
  try {
    runService(serviceRuntime());
  } catch (error) {
    stop(error.message);
  }
} else {
  if (major < 24) await import("../dist/polyfills.js");
  await import(cli);
}
