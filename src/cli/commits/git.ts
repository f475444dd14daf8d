import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { HOUR_MS, MINUTE_MS, SECOND_MS } from "../../incident/time.ts";

const GIT_TIMEOUT_MS = 30 * SECOND_MS;
const FETCH_AGAIN_AFTER_MS = MINUTE_MS;

/** What git printed, or nothing if it failed or is not installed. */
function git(...args: string[]): Promise<string | undefined> {
  const options = { timeout: GIT_TIMEOUT_MS, env: { ...process.env, GIT_TERMINAL_PROMPT: "0" } };
  return promisify(execFile)("git", args, options).then(
    ({ stdout }) => stdout.trim(),
    () => undefined,
  );
}

/** A commit of the Git checkout in the current folder, which can tell whether later commits contain it. */
export class LocalCommit {
  /** The commits that `origin` did not give: they are of another repository, or the checkout has no credentials. */
  readonly unfetched = new Set<string>();
  readonly #sha: string;
  readonly #madeAt: number;
  readonly #answers = new Map<string, boolean>();
  readonly #fetchedAt = new Map<string, number>();

  private constructor(sha: string, madeAt: number) {
    this.#sha = sha;
    this.#madeAt = madeAt;
  }

  /** Nothing, outside a checkout that has the commit. */
  static async find(sha: string): Promise<LocalCommit | undefined> {
    const [whole, seconds] =
      (await git("log", "-1", "--no-show-signature", "--format=%H %ct", `${sha}^{commit}`, "--"))?.split(" ") ?? [];
    return whole ? new LocalCommit(whole, Number(seconds) * SECOND_MS) : undefined;
  }

  /** A pipeline's checkout lacks what was pushed after it began. A commit that Flux had long before this one is not worth fetching. */
  async #has(sha: string, arrivedAt: number): Promise<boolean> {
    if ((await git("cat-file", "-e", `${sha}^{commit}`)) !== undefined) return true;
    if (arrivedAt < this.#madeAt - HOUR_MS || Date.now() < (this.#fetchedAt.get(sha) ?? 0) + FETCH_AGAIN_AFTER_MS) return false;
    this.#fetchedAt.set(sha, Date.now());
    const isFetched = (await git("fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "origin", sha)) !== undefined;
    if (isFetched) this.unfetched.delete(sha);
    else this.unfetched.add(sha);
    return isFetched;
  }

  /** Whether the commit with these hex digits, which Flux fetched at `arrivedAt`, contains this one. */
  async isIn(sha: string, arrivedAt: number): Promise<boolean> {
    if (!this.#answers.has(sha) && (await this.#has(sha, arrivedAt)))
      this.#answers.set(sha, (await git("merge-base", "--is-ancestor", this.#sha, sha)) !== undefined);
    return this.#answers.get(sha) ?? false;
  }
}
