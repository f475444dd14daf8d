// The Hub's jobs for one repository, without workerd, so that hours of a large fleet take seconds.
import { vi } from "vitest";
import { readConfig } from "../../src/config.ts";
import { Metrics } from "../../src/hub/metrics.ts";
import { Records } from "../../src/hub/records.ts";
import { Repositories } from "../../src/hub/repositories.ts";
import { repositoryJobs } from "../../src/hub/repository-jobs.ts";
import { Runner } from "../../src/hub/runner.ts";
import { MapRows } from "../../src/rows/rows.ts";

const NEVER = Number.POSITIVE_INFINITY;

export function hubOn(host, start) {
  vi.spyOn(console, "log").mockImplementation(() => {});
  const hub = { now: start, alarmAt: NEVER, mostRequests: 0, rows: new MapRows() };
  host.now = () => hub.now;
  const wake = (at = NEVER) => Object.assign(hub, { alarmAt: Math.min(hub.alarmAt, at) });
  const object = { rows: hub.rows, now: host.now, atomically: (work) => work(), wake };
  const policy = JSON.stringify({ repositories: { fleet: host.settings } });
  const config = readConfig({ HOLDUP_CONFIG: policy, HOLDUP_REPOSITORY_FLEET_TOKEN: host.token });
  const records = new Records(hub.rows, () => undefined);
  const repositories = new Repositories(object, config, records);
  const runner = new Runner(object, repositoryJobs({ ...object, repositories, metrics: new Metrics(hub.rows) }));

  async function advance(to) {
    for (runner.arm(); hub.alarmAt <= to; ) {
      Object.assign(hub, { now: Math.max(hub.now, hub.alarmAt), alarmAt: NEVER });
      const before = host.gate.calls.length;
      runner.start();
      await runner.idle();
      hub.mostRequests = Math.max(hub.mostRequests, host.gate.calls.length - before);
    }
    hub.now = to;
  }
  return Object.assign(hub, { policy: config.policy, records, repositories, advance });
}
