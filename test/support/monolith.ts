import { applies, commit, heartbeat, MINUTE, passes, timesOut, waits } from "./flux.ts";

export const APPS = ["authentik", "bazarr", ...Array.from({ length: 26 }, (_, index) => `shop-${index}`)];
export const AGENT = "DaemonSet/crowdsec/crowdsec-agent";

const allWait = (revision) => APPS.map((name) => waits(name, revision));

/** 28 Kustomizations depend on one with `wait: true` and a 15 minute timeout, whose DaemonSet crash-loops. */
export const CRASH_LOOP = [
  ["0:00", heartbeat("infrastructure", "old"), APPS.map((name) => heartbeat(name, "old"))],
  ["2:00", commit("d52f5f8", "chore(deps): update crowdsec to 1.7.0"), allWait("d52f5f8")],
  ["2:01", applies("infrastructure", "d52f5f8", `${AGENT} configured`)],
  ["7:00", allWait("d52f5f8")],
  ["12:00", allWait("d52f5f8")],
  ["17:01", timesOut("infrastructure", "d52f5f8", 15 * MINUTE, AGENT), allWait("d52f5f8")],
  ["20:00", commit("later", "feat(bazarr): add a provider"), allWait("later")],
  ["25:00", allWait("later")],
  ["30:00", allWait("later")],
  ["35:00", timesOut("infrastructure", "later", 15 * MINUTE, AGENT), allWait("later")],
];

export const FIX = [
  ["40:00", commit("fix", "fix(crowdsec): pin the agent"), allWait("fix")],
  ["40:01", applies("infrastructure", "fix", `${AGENT} configured`)],
  ["40:21", passes("infrastructure", "fix"), heartbeat("infrastructure", "fix")],
  ["40:30", APPS.map((name) => heartbeat(name, "fix"))],
];
