import { request } from "../../agent/request.ts";
import type { Check, ClusterReport, RuleUse } from "../../api/schemas.ts";
import { matchLabel } from "../../incident/match.ts";
import { Problem } from "../../incident/problem.ts";
import type { Client } from "../client.ts";
import { say, sayJson, when } from "../terminal.ts";

const MARKS = { ok: "ok     ", warning: "warning", error: "ERROR  " };

interface Section {
  title: string;
  checks: Check[];
}

async function examine(client: Client, sendTest: boolean): Promise<Section[]> {
  await request(`${client.url}/healthz`, {});
  const { checks } = await client.send<{ checks: Check[] }>("GET", "/v1/checks");
  const { rules } = await client.send<{ rules: RuleUse[] }>("GET", "/v1/ignore-rules");
  const clusters = await Array.fromAsync(client.all<ClusterReport>("/v1/clusters", "clusters"));
  const tests = sendTest ? await client.send<{ checks: Check[] }>("POST", "/v1/test-messages") : undefined;
  const unused = rules
    .filter(({ unused }) => unused)
    .map(({ rule }): Check => ({ level: "ok", text: `The ignore rule ${matchLabel(rule)} is unused so far.` }));
  const none: Check = {
    level: "warning",
    text: "No cluster has spoken yet.",
    cure: "Run: holdup connect CLUSTER | kubectl apply -f -",
  };
  return [
    {
      title: `The service at ${client.url}`,
      checks: [
        { level: "ok", text: "It answers, and accepts the token." },
        ...checks,
        ...unused,
        ...(clusters.length > 0 ? [] : [none]),
      ],
    },
    ...(tests ? [{ title: "Test messages", checks: tests.checks }] : []),
    ...clusters.map(({ name, lastHeardAt, checks }) => ({
      title: `Cluster ${name}${lastHeardAt ? `, last heard ${when(lastHeardAt)}` : ""}`,
      checks,
    })),
  ];
}

/** Checks the service, the store, the destinations and what each cluster sends. Fails if anything is broken; a warning is no failure. */
export async function doctor(client: Client, { json, sendTest = false }: { json?: boolean; sendTest?: boolean }): Promise<void> {
  const sections = await examine(client, sendTest).catch((error): Section[] => {
    if (!(error instanceof Problem)) throw error;
    return [{ title: `The service at ${client.url}`, checks: [{ level: "error", text: error.message }] }];
  });
  const lines = ({ level, text, cure }: Check): string[] => [
    `  ${MARKS[level]}  ${text}`,
    ...(cure ? [`           → ${cure}`] : []),
  ];
  if (json) sayJson({ sections });
  else say(sections.map(({ title, checks }) => [title, ...checks.flatMap(lines)].join("\n")).join("\n\n"));
  if (sections.some(({ checks }) => checks.some(({ level }) => level === "error"))) process.exitCode = 1;
}
