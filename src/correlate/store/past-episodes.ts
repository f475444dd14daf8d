import type { Episode } from "../../incident/incident.ts";
import type { Rows } from "../../rows/rows.ts";

const BUCKET = "past-episodes";

/** An incident that flaps is published several times between two changes to its hundreds of past episodes. So the last row stays parsed. */
let last: { text: string; episodes: readonly Episode[] } = { text: "[]", episodes: [] };

/** Each incident's episodes before its latest. They are kept apart, so that an event costs the same however many there are. */
export class PastEpisodes {
  readonly #rows: Rows;

  constructor(rows: Rows) {
    this.#rows = rows;
  }

  get(id: string): readonly Episode[] {
    const text = this.#rows.get(BUCKET, id);
    if (text === undefined) return [];
    if (text !== last.text) last = { text, episodes: JSON.parse(text) };
    return last.episodes;
  }

  put(id: string, episodes: readonly Episode[]): void {
    last = { text: JSON.stringify(episodes), episodes };
    this.#rows.put(BUCKET, id, last.text);
  }

  delete(id: string): void {
    this.#rows.delete(BUCKET, id);
  }
}
