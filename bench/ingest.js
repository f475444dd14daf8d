import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import * as f from "../test/support/flux.ts";
import { load, median, report, scratch, signed, start, until, whole } from "./rig.js";

const OBJECTS = 5000;
const ROUNDS = 7;
const ALERTMANAGER = "127.0.0.1:19093";

const each = (make) => Array.from({ length: OBJECTS }, (_, index) => make(`team-${index % 50}/app-${index}`));
const heartbeats = (round) => each((name) => signed(f.stamped(f.heartbeat(name, "a", 1000 + round), Date.now(), round + 1)));

/** Alertmanager keeps its alerts in memory and checks no signature, so it does less for each. */
async function startAlertmanager() {
  const folder = scratch();
  writeFileSync(join(folder, "config.yaml"), "route: { receiver: none, group_by: [alertname] }\nreceivers: [{ name: none }]\n");
  const flags = [
    `--config.file=${folder}/config.yaml`,
    `--storage.path=${folder}`,
    "--cluster.listen-address=",
    `--web.listen-address=${ALERTMANAGER}`,
  ];
  const child = spawn("prometheus-alertmanager", flags, { stdio: "ignore" });
  if (!(await once(child, "spawn").catch(() => false))) return undefined;
  const url = `http://${ALERTMANAGER}`;
  await until(
    () =>
      fetch(`${url}/-/ready`).then(
        ({ ok }) => ok,
        () => false,
      ),
    "Alertmanager",
  );
  return { url, [Symbol.dispose]: () => child.kill() };
}

export async function ingest() {
  await using holdup = await start();
  await using floor = await start("bench/floor-worker.ts");
  using alertmanager = await startAlertmanager();
  const alerts = each((name) => ({
    path: "/api/v2/alerts",
    headers: { "content-type": "application/json" },
    body: JSON.stringify([{ labels: { alertname: "Flux", name } }]),
  }));
  const rounds = [];
  for (let round = 0; round <= ROUNDS; round++) {
    const requests = heartbeats(round);
    const rate = async (target, sent) => target && (await load(target.url, sent)).perSecond;
    rounds.push({
      floor: await rate(floor, requests),
      holdup: await rate(holdup, requests),
      alertmanager: await rate(alertmanager, alerts),
    });
  }
  // The first round warms up.
  const typical = (pick) => median(rounds.slice(1).map(pick));
  const ratio = typical((round) => round.holdup / round.floor);
  report(
    "Ingest over 5,000 objects",
    `${whole(typical((round) => round.holdup))}/s, ${ratio.toFixed(2)} of the floor's ${whole(typical((round) => round.floor))}/s`,
    ratio >= 0.8,
  );
  report(
    "Alertmanager, in memory and unsigned",
    alertmanager ? `${whole(typical((round) => round.alertmanager))}/s` : "not installed",
  );
}

/** Messages that are made to be slow to read, each near the limit of 3 MiB. */
export async function messages() {
  await using holdup = await start();
  const pieces = [
    "Deployment/a/b status: 'In, ",
    ", A/",
    "[",
    "://",
    "://a:",
    "?a",
    "Bearer ",
    "dry-run failed ",
    "job ",
    'admission webhook "',
    "a",
    "\n",
    "Last Helm logs:",
    "lookup ",
    "server APIs: ",
    'no matches for kind "A" in version "',
    "Helm uninstall ",
    "CEL expression '",
  ];
  const prefixes = {
    Kustomization: "health check failed after 1m0s: timeout waiting for: [",
    HelmRelease: "Helm upgrade failed: ",
    GitRepository: "",
  };
  const requests = Object.entries(prefixes).flatMap(([kind, prefix]) =>
    pieces.map((piece, index) =>
      signed(
        f.stamped(
          f.event(
            kind,
            `app-${index}`,
            "error",
            "Failed",
            prefix + piece.repeat(2_400_000 / JSON.stringify(piece).slice(1, -1).length),
          ),
          Date.now(),
        ),
      ),
    ),
  );
  const slowest = Math.max(...(await load(holdup.url, requests, 1)).times);
  report(`The slowest of ${requests.length} broken messages of 2.4 MB`, `${whole(slowest)} ms`, slowest < 2000);
}
