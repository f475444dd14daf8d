import type { Incident } from "../incident/incident.ts";
import { isKustomization } from "../incident/ref.ts";
import { type Rows, Table } from "../rows/rows.ts";

const MAX_NAMED = 10;

/** An incident as it last stood while it was blamed on a commit. A comment outlasts the Hub's own record. */
export interface Fault {
  incident: Incident;
  /** It is told of only if it lasts until this receipt time. */
  settlesAt: number;
  endedAt?: number;
}

/** Leaves out the long lists, and what changes often and is no news to an author. */
function trimmed(incident: Incident): Incident {
  const { affected, episodes, evidence } = incident;
  return {
    ...incident,
    affected: [
      ...affected.filter(isKustomization).slice(0, MAX_NAMED),
      ...affected.filter((each) => !isKustomization(each)).slice(0, MAX_NAMED),
    ],
    episodes: episodes.slice(-1),
    evidence: { ...evidence, laterCommits: undefined },
    advice: [],
    keptCommits: undefined,
    acknowledged: undefined,
  };
}

/** The incidents that are blamed on each commit of one repository. */
export class Faults {
  readonly #rows: Rows;
  readonly #prefix: string;
  /** The commit that each incident was last blamed on. */
  readonly #shas: Table<string>;

  constructor(rows: Rows, prefix: string) {
    this.#rows = rows;
    this.#prefix = prefix;
    this.#shas = new Table(rows, `${prefix}blamed`);
  }

  #table(sha: string): Table<Fault> {
    return new Table(this.#rows, `${this.#prefix}faults:${sha}`);
  }

  of(sha: string): Fault[] {
    return this.#table(sha).values();
  }

  /** A commit keeps the episode that it brought when the incident reopens for another reason. Any other blame that ends was wrong. */
  #release(sha: string, { id, episodes, episodeCount }: Incident, now: number): void {
    const fault = this.#table(sha).get(id);
    const episode =
      fault && fault.incident.episodeCount < episodeCount && episodes.at(fault.incident.episodeCount - episodeCount - 1);
    this.#shas.delete(id);
    if (!episode) this.#table(sha).delete(id);
    else if (!fault.endedAt) {
      const { resolvedAt, recovery } = episode;
      this.#table(sha).put(id, {
        ...fault,
        endedAt: now,
        incident: { ...fault.incident, status: "resolved", resolvedAt, recovery },
      });
    }
  }

  /** `sha` is the commit of this repository that the incident is blamed on now. Gives the commits that have news, and whether that is a turn. */
  observe(incident: Incident, sha: string | undefined, settleMs: number, now: number): { sha: string; isTurn: boolean }[] {
    const { id, status, openedAt, updatedAt } = incident;
    const former = this.#shas.get(id);
    const released = former !== undefined && former !== sha ? [{ sha: former, isTurn: true }] : [];
    for (const each of released) this.#release(each.sha, incident, now);
    if (!sha) return released;
    const before = this.#table(sha).get(id);
    const hasSettled = before && before.settlesAt <= (before.endedAt ?? now);
    this.#shas.put(id, sha);
    this.#table(sha).put(id, {
      incident: trimmed(incident),
      settlesAt: hasSettled ? before.settlesAt : Date.parse(openedAt) + settleMs,
      endedAt: status === "open" ? undefined : (before?.endedAt ?? Date.parse(updatedAt)),
    });
    return [...released, { sha, isTurn: before?.incident.status !== status }];
  }

  drop(sha: string): void {
    for (const id of this.#table(sha).keys()) if (this.#shas.get(id) === sha) this.#shas.delete(id);
    this.#table(sha).clear();
  }
}
