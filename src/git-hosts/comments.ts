import { fingerprint } from "../incident/fingerprint.ts";
import type { Incident } from "../incident/incident.ts";
import { gitShaOf } from "../incident/repository.ts";
import { earliest, HOUR_MS, MINUTE_MS, SECOND_MS } from "../incident/time.ts";
import { Refusal } from "../notify/destination.ts";
import { Table } from "../rows/rows.ts";
import type { Blamed } from "./comment.ts";
import { type Fault, Faults } from "./faults.ts";
import { isRefusal } from "./http.ts";
import { noneIfRefused, type Origin, originOf } from "./origin.ts";
import { Agenda, KEPT_MS, type Outbox, retryAt, type Surroundings, UNSURE_MS } from "./outbox.ts";

/** The least time between two edits, and the same where a cluster has joined or a fault has ended. */
const EDIT_GAP_MS = MINUTE_MS;
const TURN_GAP_MS = 5 * SECOND_MS;

/** A commit that some incident is, or was, blamed on. */
interface Suspect {
  sha: string;
  origin?: Origin;
  dueAt?: number;
  tries: number;
  changedAt: number;
}

/** The one comment of a pull request, and the mark of what it shows. */
interface Comment {
  shas: string[];
  /** It is hidden in the text, so that a comment which may have arrived can be found. */
  key: string;
  id?: number;
  /** When it was first tried. */
  triedAt?: number;
  shown?: string;
  writtenAt?: number;
  /** A person has deleted it, and it is not written again. */
  isGone?: true;
}

/** A `draft` has no link, since a signed one differs each time. */
export type Writer = (blamed: Blamed[], reader: "private" | "public" | "draft") => string;

/** One repository's comments. */
export class Comments implements Outbox {
  readonly #with: Surroundings;
  readonly #write: Writer;
  readonly #faults: Faults;
  readonly #suspects: Table<Suspect>;
  readonly #comments: Table<Comment>;
  readonly #agenda: Agenda;

  constructor(surroundings: Surroundings, write: Writer) {
    const { rows, prefix } = surroundings;
    this.#with = surroundings;
    this.#write = write;
    this.#faults = new Faults(rows, prefix);
    this.#suspects = new Table(rows, `${prefix}suspects`);
    this.#comments = new Table(rows, `${prefix}comments`);
    this.#agenda = new Agenda(rows, `${prefix}owed-comments`);
  }

  #update(sha: string, fields: Partial<Suspect>): void {
    const before = this.#suspects.get(sha) ?? { sha, tries: 0, changedAt: this.#with.now() };
    const suspect = { ...before, ...fields };
    if (before.dueAt !== undefined) this.#agenda.delete(sha, before.dueAt);
    if (suspect.dueAt !== undefined) this.#agenda.add(sha, suspect.dueAt);
    this.#suspects.put(sha, suspect);
  }

  #note(pull: number, fields: Partial<Comment>): void {
    this.#comments.put(String(pull), { shas: [], key: crypto.randomUUID(), ...this.#comments.get(String(pull)), ...fields });
  }

  /** `sha` is the commit of this repository that the incident is blamed on, if any. */
  observe(incident: Incident, sha: string | undefined, settleMs: number): void {
    const now = this.#with.now();
    for (const news of this.#faults.observe(incident, sha, settleMs, now)) {
      const { origin, dueAt } = this.#suspects.get(news.sha) ?? {};
      const { id, triedAt, writtenAt = 0 } = this.#comments.get(String(origin?.pull)) ?? {};
      const at = Math.max(now, writtenAt + (news.isTurn ? TURN_GAP_MS : EDIT_GAP_MS));
      const isUnsure = triedAt !== undefined && id === undefined;
      this.#update(news.sha, { changedAt: now, dueAt: (isUnsure && dueAt) || earliest(dueAt, at) });
    }
  }

  dueAt(): number | undefined {
    const first = this.#agenda.first();
    return first && Math.max(first.at, this.#with.budget.freeAt(0));
  }

  #settled(sha: string): Fault[] {
    return this.#faults.of(sha).filter(({ settlesAt, endedAt = this.#with.now() }) => settlesAt <= endedAt);
  }

  #blamed({ shas }: Comment): Blamed[] {
    return shas.flatMap((sha) => {
      const company = this.#suspects.get(sha)?.origin?.company ?? "alone";
      return this.#settled(sha).map(({ incident }) => ({ incident, company }));
    });
  }

  async #findOrigin(sha: string, { evidence: { commit } }: Incident): Promise<void> {
    const origin = await originOf(this.#with.host, sha, gitShaOf(commit?.after, commit?.source));
    this.#with.atomically(() => {
      if (origin.pull) this.#note(origin.pull, { shas: [...(this.#comments.get(String(origin.pull))?.shas ?? []), sha] });
      this.#update(sha, { origin });
    });
  }

  async #send(pull: number, comment: Comment, blamed: Blamed[], shown: string): Promise<void> {
    const { host, budget, atomically, now } = this.#with;
    const { key, triedAt } = comment;
    const note = (fields: Partial<Comment>): void => atomically(() => this.#note(pull, fields));
    atomically(() => budget.spend(now()));
    // It is asked each time, since a repository can be made public.
    const repository = await host.repository().catch(noneIfRefused);
    const marker = `<!-- holdup ${key} -->`;
    const body = `${marker}\n${this.#write(blamed, repository?.isPrivate ? "private" : "public")}`;
    // The hour is for the host's clock.
    const lost = comment.id === undefined && triedAt !== undefined ? await host.comments(pull, triedAt - HOUR_MS) : [];
    let id = comment.id ?? lost.find((each) => each.body.startsWith(marker))?.id;
    note({ id, triedAt: triedAt ?? now(), shown: undefined });
    if (id !== undefined)
      await host.editComment(pull, id, body).catch((thrown) => {
        if (!repository || !isRefusal(thrown, 404)) throw thrown;
        note({ isGone: true });
      });
    else if (blamed.length > 0) id = await host.addComment(pull, body);
    note({ id, shown, writtenAt: now() });
  }

  /** The call that a commit needs now, if any. */
  #callFor({ sha, origin }: Suspect): (() => Promise<void>) | undefined {
    const [first] = this.#settled(sha);
    if (!origin) return first && (() => this.#findOrigin(sha, first.incident));
    const { pull } = origin;
    const comment = this.#comments.get(String(pull));
    if (!pull || !comment || comment.isGone) return undefined;
    const blamed = this.#blamed(comment);
    const shown = fingerprint(this.#write(blamed, "draft"));
    const isOwed = shown !== comment.shown && (blamed.length > 0 || comment.triedAt !== undefined);
    return isOwed ? () => this.#send(pull, comment, blamed, shown) : undefined;
  }

  async step(): Promise<Record<string, unknown> | undefined> {
    const { atomically, now } = this.#with;
    const suspect = this.#suspects.get(this.#agenda.first()?.key ?? "");
    if (!suspect) return undefined;
    const { sha, origin } = suspect;
    const update = (fields: Partial<Suspect>): void => atomically(() => this.#update(sha, fields));
    const [call, triedAt] = [this.#callFor(suspect), now()];
    if (!call) {
      const unsettled = this.#faults.of(sha).filter(({ settlesAt, endedAt }) => !endedAt && settlesAt > triedAt);
      update({ dueAt: earliest(...unsettled.map(({ settlesAt }) => settlesAt)), tries: 0 });
      return undefined;
    }
    // The object may die during the call.
    update({ dueAt: triedAt + UNSURE_MS });
    await call().catch((thrown) => {
      if (thrown instanceof Refusal) update({ tries: suspect.tries + 1, dueAt: retryAt(thrown, suspect.tries + 1, triedAt) });
      throw thrown;
    });
    // It stays due until a look finds nothing to say, since news may have come during the call.
    update({ dueAt: now() + (origin ? TURN_GAP_MS : 0), tries: 0 });
    return { sha, pull: origin?.pull };
  }

  backlog(): number {
    return this.#agenda.size();
  }

  tidy(now: number): void {
    for (const { sha, changedAt } of this.#suspects.values()) {
      if (now - changedAt < KEPT_MS || this.#faults.of(sha).some(({ endedAt }) => !endedAt)) continue;
      this.#update(sha, { dueAt: undefined });
      this.#suspects.delete(sha);
      this.#faults.drop(sha);
    }
    for (const [pull, { shas }] of this.#comments.entries())
      if (!shas.some((sha) => this.#suspects.get(sha))) this.#comments.delete(pull);
  }
}
