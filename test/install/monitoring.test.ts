import { readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { scratch, startService } from "../support/service.ts";
import { onPath, run } from "./support.ts";

const RULES = "infra/chart/files/rules.yaml";
const rules = parse(readFileSync(RULES, "utf8")).groups.flatMap((group) => group.rules);
const queries = JSON.parse(readFileSync("infra/chart/files/dashboard.json", "utf8")).panels.flatMap(({ targets }) => targets);

test("the dashboard and the rules name only metrics that the service has, and Prometheus's token can read them", async () => {
  const token = "p".repeat(48);
  const service = await startService({
    policy: { tokens: { prometheus: { access: "read" } } },
    variables: { HOLDUP_TOKEN_PROMETHEUS: token },
  });
  const text = await (await fetch(`${service.url}/metrics`, { headers: { authorization: `Bearer ${token}` } })).text();
  const offered = [...text.matchAll(/^# TYPE (\w+) (\w+)/gm)].map(([, name, type]) =>
    type === "histogram" ? `${name}_bucket` : name,
  );
  const used = [...rules, ...queries].flatMap(({ expr }) => expr.match(/holdup_\w+/g) ?? []);
  expect(used.length).toBeGreaterThan(10);
  expect(used.filter((name) => !offered.includes(name))).toEqual([]);
});

test.runIf(onPath("promtool"))("Prometheus takes every query, and each rule fires for its fault and not in health", async () => {
  const folder = scratch();
  const recorded = queries.map(({ expr }, index) => ({ record: `panel_${index}`, expr: expr.replaceAll("$cluster", ".*") }));
  writeFileSync(join(folder, "panels.yaml"), JSON.stringify({ groups: [{ name: "panels", rules: recorded }] }));
  const faults = {
    HoldupDown: ["up", "1x60", "0x60"],
    HoldupUnwell: ["holdup_well", "1x60", "0x60"],
    HoldupDestinationFails: ["holdup_destination_failures", "0x50 1x10", "3x60"],
    HoldupClusterFails: ["holdup_cluster_faults", "0x60", "1x60"],
    HoldupRefusesInput: ["holdup_refused_events_total", "0x45 7x15", "0+1x60"],
    HoldupHistoryBehind: ["holdup_history_backlog", "0x50 1x10", "2x60"],
  };
  expect(Object.keys(faults)).toEqual(rules.map(({ alert }) => alert));
  const tests = [undefined, ...Object.keys(faults)].map((firing) => ({
    interval: "1m",
    input_series: Object.entries(faults).map(([alert, [name, well, ill]]) => ({
      series: `${name}{job="holdup"}`,
      values: alert === firing ? ill : well,
    })),
    promql_expr_test: [
      {
        expr: 'count by (alertname) (ALERTS{alertstate="firing"})',
        eval_time: "1h",
        exp_samples: firing ? [{ labels: `{alertname="${firing}"}`, value: 1 }] : [],
      },
    ],
  }));
  writeFileSync(join(folder, "tests.yaml"), JSON.stringify({ rule_files: [resolve(RULES), "panels.yaml"], tests }));
  expect(await run("promtool", ["test", "rules", join(folder, "tests.yaml")])).toContain("SUCCESS");
});
