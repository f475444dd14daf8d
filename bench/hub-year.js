import { globSync } from "node:fs";
import { DatabaseSync } from "node:sqlite";
import * as f from "../test/support/flux.ts";
import { load, median, report, signed, start, timed, whole } from "./rig.js";

const DAY = 24 * f.HOUR;
const DAYS = 365;
const MOST_GROWTH = 1.25;

/** Short enough that by the third month as much expires as is added. */
const POLICY = { retention: "30d", reopenWithin: "12h", silentAfter: "2d" };

/** The rows in the Hub's storage, history included, by table or bucket. */
function hubRows(data) {
  using database = new DatabaseSync(globSync(`${data}/state/do/*HubObject/????????????????*.sqlite`)[0], { readOnly: true });
  const tables = ["summaries", "documents", "entries"].map((name) => `SELECT '${name}' AS name, count(*) AS count FROM ${name}`);
  const query = ["SELECT bucket AS name, count(*) AS count FROM all_rows GROUP BY bucket", ...tables].join(" UNION ALL ");
  return Object.fromEntries(
    database
      .prepare(query)
      .all()
      .map(({ name, count }) => [name, count]),
  );
}

/** The real objects for a year: one app stays broken, one flaps three times a day, and as often a new one fails and is fixed. */
export async function hubYear() {
  await using holdup = await start("src/driven-worker.ts", POLICY);
  const send = async (at, ...events) => {
    await holdup.call("/clock", { to: at });
    await load(
      holdup.url,
      events.map((event) => signed(f.stamped(event, at))),
      1,
    );
  };
  const days = [];
  for (let day = 0; day < DAYS; day++) {
    const ms = await timed(async () => {
      for (const turn of [0, 1, 2]) {
        const [at, app] = [f.START + day * DAY + turn * 8 * f.HOUR, `app-${day}-${turn}`];
        const flap = f.timesOut("web", "a", f.MINUTE + day * 3 + turn, "Deployment/apps/web");
        await send(at, flap, f.buildFails(app, "a"), f.buildFails("broken", "a"));
        await send(at + 10 * f.MINUTE, f.heartbeat("web", "a"), f.heartbeat(app, "b"));
      }
    });
    days.push({ ms, rows: hubRows(holdup.data) });
  }
  const [early, late] = [days.slice(60, 90), days.slice(-30)];
  const rowsOf = ({ rows }) => Object.values(rows).reduce((sum, count) => sum + count, 0);
  for (const [name, figure] of [
    ["ms for a day", ({ ms }) => ms],
    ["rows in the Hub and history", rowsOf],
  ]) {
    const [before, after] = [early, late].map((month) => median(month.map(figure)));
    report(
      `A year of the service, ${name}, in the third and the last month`,
      `${whole(before)}, ${whole(after)}`,
      after <= before * MOST_GROWTH,
    );
  }
  const [before, after] = [early, late].map((month) => month.at(-1).rows);
  const grown = Object.keys(after).filter((name) => after[name] > (before[name] ?? 0) * MOST_GROWTH + 10);
  report(
    "Tables that grew",
    grown.map((name) => `${name} (${before[name] ?? 0} to ${after[name]})`).join(", ") || "none",
    grown.length === 0,
  );
}
