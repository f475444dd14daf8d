// What `holdup doctor` and /metrics say of the Git hosts.

import { variableOf } from "../git-hosts/settings.ts";
import { type Check, error, ok, warning } from "../incident/check.ts";
import { Table } from "../rows/rows.ts";
import { asRefusal } from "./destination-job.ts";
import { family, type Sample } from "./metrics.ts";
import type { HubParts } from "./parts.ts";
import { type Connected, OUTBOXES } from "./repositories.ts";
import { pausesOf } from "./repository-jobs.ts";

/** A try can take three of the 50 requests that one call may make, and the destinations need theirs. */
const MAX_TRIED = 4;

/** Fewer failures in a row than this can be a passing fault. */
const FAILURES_OF_AN_OUTAGE = 3;

const titleOf = ({ type, name }: Connected): string => `${type.title} (${name})`;

function cureFor({ name, type, credentials }: Connected, code: string): string {
  const secret = credentials.app ? `${variableOf(name, "APP_ID")} and ${variableOf(name, "APP_KEY")}` : variableOf(name, "TOKEN");
  if (code === "app_not_installed") return "Install the App on the repository.";
  if (code === "http_401") return `Check ${secret}. A token can expire.`;
  if (code === "http_403") return `Check ${secret}. Holdup needs ${type.needs}.`;
  if (/^http_(404|422)$/.test(code))
    return `Check repositories.${name}.url, and that its sources follow that repository. Holdup needs ${type.needs}.`;
  if (/^http_3|^unexpected_answer$/.test(code))
    return `Check repositories.${name}.url and its type. The repository may have moved.`;
  return "Holdup tries again by itself.";
}

async function tryRepository(repository: Connected): Promise<Check> {
  const title = titleOf(repository);
  try {
    const { isPrivate, mayWrite } = await repository.host.repository();
    if (mayWrite === false) return error(`${title} lets Holdup read, but not set statuses.`, cureFor(repository, "http_403"));
    return ok(
      `${title} can be read. It is ${isPrivate ? "private, so comments quote errors" : "public, so comments have only names and causes"}.`,
    );
  } catch (thrown) {
    const code = asRefusal(thrown).message;
    if (code === "no_answer") return error(`${title} cannot be reached.`, `Check repositories.${repository.name}.url.`);
    return error(`${title} refuses (${code}).`, cureFor(repository, code));
  }
}

/** What the real calls have shown. */
function pauseChecks({ rows }: HubParts, repository: Connected): Check[] {
  return pausesOf(rows, repository)
    .entries()
    .map(([method, { failures, error: code }]) => {
      const calls = failures > 1 ? `${failures} calls` : "call";
      const check = failures >= FAILURES_OF_AN_OUTAGE ? error : warning;
      return check(`The last ${calls} to ${titleOf(repository)} for ${method} failed (${code}).`, cureFor(repository, code));
    });
}

/** Each run tries the repositories that have gone longest without a try. */
export async function repositoryChecks(parts: HubParts): Promise<Check[]> {
  const { all } = parts.repositories;
  const turns = new Table<number>(parts.rows, "repository-checks");
  const first = (turns.get("next") ?? 0) % Math.max(1, all.length);
  const isPart = all.length > MAX_TRIED;
  if (isPart) turns.put("next", first + MAX_TRIED);
  const tried = isPart ? [...all, ...all].slice(first, first + MAX_TRIED) : all;
  return [
    ...(await Promise.all(tried.map(tryRepository))),
    ...(isPart ? [ok(`${MAX_TRIED} of ${all.length} repositories were tried. The next run tries the next ones.`)] : []),
    ...all.flatMap((repository) => pauseChecks(parts, repository)),
  ];
}

export function repositoryGauges({ rows, repositories: { all } }: HubParts): string {
  const samples = (value: (repository: Connected, method: (typeof OUTBOXES)[number]) => number): Sample[] =>
    all.flatMap((repository) =>
      OUTBOXES.map((method): Sample => [{ repository: repository.name, method }, value(repository, method)]),
    );
  const failures = samples((repository, method) => pausesOf(rows, repository).get(method)?.failures ?? 0);
  const backlog = samples((repository, method) => repository[method].backlog());
  return [
    family("holdup_repository_failures", "gauge", "Calls to each repository's host that have failed in a row", failures),
    family("holdup_repository_backlog", "gauge", "Statuses and comments that each repository is owed", backlog),
  ].join("");
}
