import { execFile } from "node:child_process";
import { copyFileSync, existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { HOUR_MS, MINUTE_MS, SECOND_MS } from "../../incident/time.ts";

const GIT_TIMEOUT_MS = 30 * SECOND_MS;
const FETCH_AGAIN_AFTER_MS = MINUTE_MS;

/** How many commits may lie between the one that is waited for and a later one that counts in its place. */
const MAX_DEPTH = 1000;

/** Commits alone, with no trees and no files. Given as settings of this one call, they leave the checkout's own as they are. */
const COMMITS_ONLY = ["-c", "remote.origin.promisor=true", "-c", "remote.origin.partialCloneFilter=tree:0"];

/** What git printed, or nothing if it failed or is not installed. */
function git(args: string[], variables: Record<string, string> = {}): Promise<string | undefined> {
  const env = { ...process.env, GIT_TERMINAL_PROMPT: "0", GIT_NO_LAZY_FETCH: "1", ...variables };
  return promisify(execFile)("git", args, { timeout: GIT_TIMEOUT_MS, env }).then(
    ({ stdout }) => stdout.trim(),
    () => undefined,
  );
}

/** Has git put what it fetches into a folder that ends with this process: commits without their files would spoil the checkout. */
async function scratchObjects(): Promise<Record<string, string>> {
  const [objects = "", shallow = ""] =
    (await git(["rev-parse", "--git-path", "objects", "--git-path", "shallow"]))?.split("\n") ?? [];
  const folder = mkdtempSync(join(tmpdir(), "holdup-"));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  if (existsSync(shallow)) copyFileSync(shallow, join(folder, "shallow"));
  return {
    GIT_OBJECT_DIRECTORY: folder,
    GIT_ALTERNATE_OBJECT_DIRECTORIES: resolve(objects),
    GIT_SHALLOW_FILE: join(folder, "shallow"),
  };
}

/** A commit of the Git checkout in the current folder, which can tell whether later commits contain it. */
export class LocalCommit {
  /** The commits that `origin` did not give: they are of another repository, or the checkout has no credentials. */
  readonly unfetched = new Set<string>();
  readonly #sha: string;
  readonly #madeAt: number;
  readonly #answers = new Map<string, boolean>();
  readonly #fetchedAt = new Map<string, number>();

  readonly #scratch: Record<string, string>;
  /** Several clusters ask at once, and git fetches into one folder one at a time. */
  #queue: Promise<unknown> = Promise.resolve();

  private constructor(sha: string, madeAt: number, scratch: Record<string, string>) {
    this.#sha = sha;
    this.#madeAt = madeAt;
    this.#scratch = scratch;
  }

  /** Nothing, outside a checkout that has the commit. */
  static async find(sha: string): Promise<LocalCommit | undefined> {
    const [whole, seconds] =
      (await git(["log", "-1", "--no-show-signature", "--format=%H %ct", `${sha}^{commit}`, "--"]))?.split(" ") ?? [];
    return whole ? new LocalCommit(whole, Number(seconds) * SECOND_MS, await scratchObjects()) : undefined;
  }

  /** A pipeline's checkout lacks what was pushed after it began. A commit that Flux had long before this one is not worth fetching. */
  async #has(sha: string, arrivedAt: number): Promise<boolean> {
    if ((await git(["cat-file", "-e", `${sha}^{commit}`], this.#scratch)) !== undefined) return true;
    if (arrivedAt < this.#madeAt - HOUR_MS || Date.now() < (this.#fetchedAt.get(sha) ?? 0) + FETCH_AGAIN_AFTER_MS) return false;
    this.#fetchedAt.set(sha, Date.now());
    const flags = [
      "--quiet",
      "--no-tags",
      "--no-write-fetch-head",
      "--no-auto-gc",
      "--no-recurse-submodules",
      `--depth=${MAX_DEPTH}`,
    ];
    const isFetched = (await git([...COMMITS_ONLY, "fetch", ...flags, "origin", sha], this.#scratch)) !== undefined;
    if (isFetched) this.unfetched.delete(sha);
    else this.unfetched.add(sha);
    return isFetched;
  }

  /** Whether the commit with these hex digits, which Flux fetched at `arrivedAt`, contains this one. */
  isIn(sha: string, arrivedAt: number): Promise<boolean> {
    const answer = this.#queue.then(async () => {
      if (!this.#answers.has(sha) && (await this.#has(sha, arrivedAt)))
        this.#answers.set(sha, (await git(["merge-base", "--is-ancestor", this.#sha, sha], this.#scratch)) !== undefined);
      return this.#answers.get(sha) ?? false;
    });
    this.#queue = answer;
    return answer;
  }
}
