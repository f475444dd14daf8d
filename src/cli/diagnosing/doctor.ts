import { request } from "../../agent/request.ts";
import type { Check, ClusterReport, RuleUse } from "../../api/schemas.ts";
import { ok, warning } from "../../incident/check.ts";
import { matchLabel } from "../../incident/match.ts";
import { Problem } from "../../incident/problem.ts";
import { VERSION } from "../../incident/version.ts";
import type { Client } from "../client.ts";
import { say, sayJson, when } from "../terminal.ts";

const MARKS = { ok: "ok     ", warning: "warning", error: "ERROR  " };

interface Section {
  title: string;
  checks: Check[];
}

/** One part's failure is a finding, and does not hide the others. */
async function orFailure(title: string, examine: () => Promise<Section[]>): Promise<Section[]> {
  return examine().catch((error): Section[] => {
    if (!(error instanceof Problem)) throw error;
    return [{ title, checks: [{ level: "error", text: error.message }] }];
  });
}

async function unusedRules(client: Client): Promise<Section[]> {
  const { rules } = await client.send<{ rules: RuleUse[] }>("GET", "/v1/ignore-rules");
  const checks = rules
    .filter(({ unused }) => unused)
    .map(({ rule }) => ok(`The ignore rule ${matchLabel(rule)} is unused so far.`));
  return checks.length > 0 ? [{ title: "Ignore rules", checks }] : [];
}

async function clusters(client: Client): Promise<Section[]> {
  const reports = await Array.fromAsync(client.all<ClusterReport>("/v1/clusters", "clusters"));
  const none = warning(
    "No cluster has spoken yet.",
    "Install the chart's agent in one, or run: holdup connect CLUSTER | kubectl apply -f -",
  );
  if (reports.length === 0) return [{ title: "Clusters", checks: [none] }];
  return reports.map(({ name, lastHeardAt, checks }) => ({
    title: `Cluster ${name}${lastHeardAt ? `, last heard ${when(lastHeardAt)}` : ""}`,
    checks,
  }));
}

async function testMessages(client: Client): Promise<Section[]> {
  return [{ title: "Test messages", ...(await client.send<{ checks: Check[] }>("POST", "/v1/test-messages")) }];
}

function examine(client: Client, sendTest: boolean): Promise<Section[]> {
  const title = `The service at ${client.url}`;
  return orFailure(title, async () => {
    await request(`${client.url}/healthz`, {});
    const { version, checks } = await client.send<{ version?: string; checks: Check[] }>("GET", "/v1/checks");
    const answers =
      version === VERSION
        ? ok(`It runs Holdup ${version}, and accepts the token.`)
        : warning(
            `It runs ${version ? `Holdup ${version}` : "an earlier Holdup"}, and this command is ${VERSION}.`,
            "Upgrade the older of the two.",
          );
    const rest = await orFailure("Clusters", async () => [...(await unusedRules(client)), ...(await clusters(client))]);
    return [
      { title, checks: [answers, ...checks] },
      ...(sendTest ? await orFailure("Test messages", () => testMessages(client)) : []),
      ...rest,
    ];
  });
}

/** Checks the service, the store, the destinations and what each cluster sends. Fails if anything is broken; a warning is no failure. */
export async function doctor(client: Client, { json, sendTest = false }: { json?: boolean; sendTest?: boolean }): Promise<void> {
  const sections = await examine(client, sendTest);
  const lines = ({ level, text, cure }: Check): string[] => [
    `  ${MARKS[level]}  ${text}`,
    ...(cure ? [`           → ${cure}`] : []),
  ];
  if (json) sayJson({ sections });
  else say(sections.map(({ title, checks }) => [title, ...checks.flatMap(lines)].join("\n")).join("\n\n"));
  if (sections.some(({ checks }) => checks.some(({ level }) => level === "error"))) process.exitCode = 1;
}
