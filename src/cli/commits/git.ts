import { execFile } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { HOUR_MS, MINUTE_MS, SECOND_MS } from "../../incident/time.ts";

const GIT_TIMEOUT_MS = 30 * SECOND_MS;
const FETCH_AGAIN_AFTER_MS = MINUTE_MS;

/** How many commits may lie between the one that is waited for and a later one that counts in its place. */
const MAX_DEPTH = 1000;

/** The settings of a checkout that say where `origin` is, and how to sign in there. */
const REMOTE_SETTINGS = "^(remote\\.origin\\.url$|url\\.|http\\.|credential\\.|core\\.sshcommand$)";

/** What git printed, or nothing if it failed or is not installed. */
function git(args: string[], variables: Record<string, string> = {}): Promise<string | undefined> {
  const env = { ...process.env, GIT_TERMINAL_PROMPT: "0", GIT_NO_LAZY_FETCH: "1", ...variables };
  return promisify(execFile)("git", args, { timeout: GIT_TIMEOUT_MS, maxBuffer: 2 ** 26, env }).then(
    ({ stdout }) => stdout.trim(),
    () => undefined,
  );
}

/**
 * The variables under which git works in an empty repository with the checkout's `origin`, which ends with this process.
 * Commits that are fetched without their files would spoil the checkout. A credential stays out of files and arguments.
 */
async function scratchRepository(): Promise<Record<string, string>> {
  const found = await git(["config", "--local", "--includes", "--null", "--get-regexp", REMOTE_SETTINGS]);
  const folder = mkdtempSync(join(tmpdir(), "holdup-"));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  const variables: Record<string, string> = { GIT_DIR: folder };
  await git(["init", "--quiet", "--bare"], variables);
  let count = Number(process.env.GIT_CONFIG_COUNT ?? 0);
  for (const [, key = "", value = ""] of found?.matchAll(/([^\n\0]+)\n([^\0]*)\0/g) ?? []) {
    Object.assign(variables, { [`GIT_CONFIG_KEY_${count}`]: key, [`GIT_CONFIG_VALUE_${count}`]: value });
    count++;
  }
  return { ...variables, GIT_CONFIG_COUNT: String(count) };
}

/** A commit of the Git checkout in the current folder, which can tell whether later commits contain it. */
export class LocalCommit {
  /** The commits that `origin` did not give: they are of another repository, or the checkout has no credentials. */
  readonly unfetched = new Set<string>();
  readonly #sha: string;
  readonly #madeAt: number;
  readonly #answers = new Map<string, boolean | undefined>();
  readonly #fetchedAt = new Map<string, number>();

  #scratch: Record<string, string> | undefined;
  /** Several clusters ask at once, and git fetches into one folder one at a time. */
  #queue: Promise<unknown> = Promise.resolve();

  private constructor(sha: string, madeAt: number) {
    this.#sha = sha;
    this.#madeAt = madeAt;
  }

  /** Nothing, outside a checkout that has the commit. */
  static async find(sha: string): Promise<LocalCommit | undefined> {
    const [whole, seconds] =
      (await git(["log", "-1", "--no-show-signature", "--format=%H %ct", `${sha}^{commit}`, "--"]))?.split(" ") ?? [];
    return whole ? new LocalCommit(whole, Number(seconds) * SECOND_MS) : undefined;
  }

  /** A pipeline's checkout lacks what was pushed after it began. A commit that Flux had long before this one is not worth fetching. */
  async #find(sha: string, arrivedAt: number): Promise<boolean | undefined> {
    if ((await git(["merge-base", "--is-ancestor", this.#sha, sha])) !== undefined) return true;
    if (arrivedAt < this.#madeAt - HOUR_MS || (await git(["merge-base", "--is-ancestor", sha, this.#sha])) !== undefined)
      return false;
    if (Date.now() < (this.#fetchedAt.get(sha) ?? 0) + FETCH_AGAIN_AFTER_MS) return undefined;
    this.#fetchedAt.set(sha, Date.now());
    this.#scratch ??= await scratchRepository();
    const fetch = ["fetch", "--quiet", "--no-tags", "--no-auto-gc", "--filter=tree:0", `--depth=${MAX_DEPTH}`, "origin", sha];
    const history = (await git(fetch, this.#scratch)) === undefined ? undefined : await git(["rev-list", sha], this.#scratch);
    if (history) this.unfetched.delete(sha);
    else this.unfetched.add(sha);
    return history?.includes(this.#sha);
  }

  /** Whether the commit with these hex digits, which Flux fetched at `arrivedAt`, contains this one. */
  isIn(sha: string, arrivedAt: number): Promise<boolean> {
    const answer = this.#queue.then(async () => {
      this.#answers.set(sha, this.#answers.get(sha) ?? (await this.#find(sha, arrivedAt)));
      return this.#answers.get(sha) ?? false;
    });
    this.#queue = answer;
    return answer;
  }
}
