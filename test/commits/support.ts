import { Replayer } from "../../src/cli/diagnosing/replayer.ts";
import { Engine } from "../../src/correlate/engine.ts";
import { parseInput } from "../../src/flux/recording.ts";
import { MapRows } from "../../src/rows/rows.ts";
import * as f from "../support/flux.ts";
import { at, policy } from "../support/timetable.ts";

export const hex = (name) => f.sha(name).split(":")[1];
export const beats = (revision, ...names) => names.map((name) => f.heartbeat(name, revision));

/** The first commit of a cluster of three Kustomizations, after which Holdup knows them. */
export const KNOWN = [["0:00", f.commit("a", "First"), beats("a", "infra", "web", "api")]];

/** Commit b breaks infra, which web waits for. */
export const BROKEN = [
  ...KNOWN,
  [
    "2:00",
    f.commit("b", "Break <b>it</b>"),
    f.applies("infra", "b", "Deployment/infra/dns configured"),
    f.waits("web", "b"),
    beats("b", "api"),
  ],
  ["4:00", f.timesOut("infra", "b", 2 * f.MINUTE, "Deployment/infra/dns")],
];

export const mended = (revision) => [f.passes("infra", revision), ...beats(revision, "infra", "web", "api")];

/** An engine that can be asked about its commits at any time of a timetable. */
export function follow(timetable = [], rows = new MapRows()) {
  const replayer = new Replayer(policy(), { rows });
  let now = f.START;
  const cluster = {
    replayer,
    reader: () => new Engine({ rows, cluster: "prod", settings: policy() }).commits(now),
    play(more) {
      for (const [time, ...bodies] of more) {
        now = at(time);
        replayer.advance(now);
        for (const { sentAt = time, ...body } of bodies.flat(2)) {
          const line = body.items ? { observedAt: new Date(now).toISOString(), ...body } : f.stamped(body, at(sentAt));
          replayer.take(parseInput(JSON.stringify(line)), now);
        }
      }
      return cluster;
    },
    /** A commit as it stands at a time. */
    at: (time, name, only?, changed?) =>
      cluster
        .play([[time]])
        .reader()
        .find(hex(name), only, changed),
    incidents: () => [...replayer.incidents.values()],
  };
  return cluster.play(timetable);
}

export const liveAt = (time) => ({
  status: "live",
  liveAt: new Date(at(time)).toISOString().replace(".000", ""),
  pendingCount: 0,
});

export const waitsFor = (status, pending) => ({
  status,
  liveAt: null,
  pending: Object.entries(pending).map(([name, why]) => ({ name, why })),
});
