import { type ClusterChoice, isChosen } from "../history/history.ts";
import type { Incident } from "../incident/incident.ts";
import { incidentWithin } from "../incident/team-view.ts";
import { EARLIEST_TIME, iso, SECOND_MS } from "../incident/time.ts";
import { type Change, type Entry, entryKey } from "../incident/timeline.ts";
import { upgraded } from "../incident/upgrade.ts";
import { type Rows, Table } from "../rows/rows.ts";

/** What the Hub adds to an incident. Each addition is a version of its own. */
interface Notes extends Pick<Incident, "posted" | "acknowledged" | "silenced"> {
  edits: number;
}

interface IncidentRecord {
  /** As its cluster last published it. */
  incident: Incident;
  notes: Notes;
  /** It was imported, or changed by the Hub alone, and no cluster has published it since. */
  adopted?: true;
}

interface StoreMark {
  id: string;
  /** The edits with which a new record starts. */
  firstEdits: number;
}

function merged({ incident, notes: { edits, ...notes } }: IncidentRecord): Incident {
  return { ...upgraded(incident), silenced: undefined, ...notes, version: incident.version + edits };
}

/** The incidents that may still change, and the outbox towards history: marks of those whose latest version it lacks. */
export class Records {
  readonly #rows: Rows;
  readonly #records: Table<IncidentRecord>;
  readonly #open: Table<1>;
  readonly #unsaved: Table<1>;
  readonly #marks: Table<StoreMark>;
  readonly #silenceOf: (incident: Incident) => Incident["silenced"];

  constructor(rows: Rows, silenceOf: (incident: Incident) => Incident["silenced"]) {
    this.#silenceOf = silenceOf;
    this.#rows = rows;
    this.#records = new Table(rows, "records");
    this.#open = new Table(rows, "open");
    this.#unsaved = new Table(rows, "unsaved");
    this.#marks = new Table(rows, "store");
  }

  #entries(id: string): Table<Entry> {
    return new Table(this.#rows, `unsaved:${id}`);
  }

  /** An incident that has ended keeps the silence under which it did, for the digest. */
  #store({ incident, notes, adopted }: IncidentRecord, entries: Entry[]): Incident {
    const { id, status } = incident;
    const ended = status !== "open" && !this.#open.get(id) && this.#records.get(id) !== undefined;
    const record = { incident, adopted, notes: ended ? notes : { ...notes, silenced: this.#silenceOf(incident) } };
    this.#records.put(id, record);
    this.#unsaved.put(id, 1);
    if (status === "open") this.#open.put(id, 1);
    else this.#open.delete(id);
    for (const entry of entries) this.#entries(id).put(entry.key, entry);
    return merged(record);
  }

  get(id: string): Incident | undefined {
    const record = this.#records.get(id);
    return record && merged(record);
  }

  /** As a caller with this choice sees them. */
  open(choice: ClusterChoice = {}): Incident[] {
    const all = this.#open.keys().flatMap((id) => this.get(id) ?? []);
    return all.flatMap((incident) => (isChosen(choice, incident.cluster) && incidentWithin(choice.namespaces, incident)) || []);
  }

  /**
   * Gives this store's id to a cluster. One that knew another id shows that the store was started afresh. DynamoDB then still has
   * versions that count the lost edits, so from now on each version starts above any such count.
   */
  meet(knownId: string | undefined, now: number): string {
    const { id = crypto.randomUUID(), firstEdits = 0 } = this.#marks.get("records") ?? {};
    const isAfresh = firstEdits === 0 && knownId !== undefined && knownId !== id;
    this.#marks.put("records", { id, firstEdits: isAfresh ? Math.floor((now - EARLIEST_TIME) / SECOND_MS) : firstEdits });
    return id;
  }

  /** Takes a cluster's change, unless a later one is here. An acknowledgement lasts for one episode. */
  accept({ incident, entries }: Change): Incident | undefined {
    const before = this.#records.get(incident.id);
    if (before && !before.adopted && before.incident.version >= incident.version) return undefined;
    const notes = before?.notes ?? { edits: this.#marks.get("records")?.firstEdits ?? 0 };
    // The cluster's word outranks an adopted copy, whose version counts another Hub's edits.
    const edits = before?.adopted ? Math.max(0, merged(before).version + 1 - incident.version) : notes.edits;
    const reopened = before && before.incident.episodeCount !== incident.episodeCount;
    return this.#store({ incident, notes: { ...notes, edits, ...(reopened && { acknowledged: undefined }) } }, entries);
  }

  /** Keeps an incident that no cluster has published in this version. */
  adopt({ incident, entries }: Change): Incident {
    const { posted, acknowledged } = incident;
    return this.#store({ incident, notes: { edits: 0, posted, acknowledged }, adopted: true }, entries);
  }

  isAdopted(id: string): boolean {
    return this.#records.get(id)?.adopted === true;
  }

  annotate(id: string, entry: Entry, notes: Omit<Notes, "edits"> = {}): Incident | undefined {
    const record = this.#records.get(id);
    return record && this.#store({ ...record, notes: { ...record.notes, ...notes, edits: record.notes.edits + 1 } }, [entry]);
  }

  /** Brings each open incident's `silenced` up to date. */
  reviewSilences(): void {
    for (const { incident, notes, adopted } of this.#open.keys().flatMap((id) => this.#records.get(id) ?? []))
      if (JSON.stringify(notes.silenced) !== JSON.stringify(this.#silenceOf(incident)))
        this.#store({ incident, adopted, notes: { ...notes, edits: notes.edits + 1 } }, []);
  }

  unsaved(limit?: number): string[] {
    return this.#unsaved.keys(limit);
  }

  changeOf(id: string, mostEntries?: number): Change {
    return { incident: this.get(id) as Incident, entries: this.#entries(id).values(mostEntries) };
  }

  /** History has this change. Whatever came while it was being written stays marked. */
  markSaved({ incident: { id, version }, entries }: Change): void {
    const marked = this.#entries(id);
    for (const { key, count } of entries) if (marked.get(key)?.count === count) marked.delete(key);
    if (this.get(id)?.version === version && marked.keys(1).length === 0) this.#unsaved.delete(id);
  }

  /** Lets go of incidents that history has, and that ended before a time. */
  dropEnded(before: number): void {
    for (const id of this.#records.keys()) {
      const live = this.#open.get(id) || this.#unsaved.get(id);
      if (!live && Date.parse(this.get(id)?.updatedAt ?? "") < before) this.#records.delete(id);
    }
  }
}

export function entryAt(now: number, type: Entry["type"], text: string, suffix = "hub"): Entry {
  return { key: entryKey(iso(now), type, suffix), at: iso(now), type, text };
}
