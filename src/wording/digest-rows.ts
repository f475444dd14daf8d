// The words for one root in a digest, which its message and its page share.

import { CHECK_BEFORE_MERGING } from "../digest/prevention.ts";
import { type Digest, type DigestRow, type Prevention, WEEKS } from "../digest/schema.ts";
import { MINUTE_MS } from "../incident/time.ts";
import { counted, span } from "../incident/words.ts";

export function minutesLabel(minutes: number): string {
  return minutes > 0 && minutes < 0.5 ? "under 1 min" : `${Math.round(minutes).toLocaleString("en-US")} min`;
}

const failingLabel = (minutes: number): string => span(minutes * MINUTE_MS);

export function trendOf(now: number, before: number, label: (minutes: number) => string = minutesLabel): string {
  if (label(now) === label(before)) return "as much as the week before";
  return `${now > before ? "up" : "down"} from ${label(before)}`;
}

type Cost = Pick<DigestRow, "minutes" | "blockedMinutes" | "previousMinutes" | "previousBlockedMinutes">;

/** What a root cost, against the week before. One that blocked nothing in either week is compared by how long it failed. */
function costLabel({ minutes, blockedMinutes, previousMinutes, previousBlockedMinutes }: Cost): string {
  const failed = `failed for ${failingLabel(minutes)}`;
  const blocked = `${minutesLabel(blockedMinutes)} blocked`;
  if (previousMinutes === null || previousBlockedMinutes === null) return blockedMinutes > 0 ? blocked : failed;
  if (blockedMinutes + previousBlockedMinutes > 0) return `${blocked}, ${trendOf(blockedMinutes, previousBlockedMinutes)}`;
  return `${failed}, ${trendOf(minutes, previousMinutes, failingLabel)}`;
}

const ENDINGS: Record<NonNullable<DigestRow["ending"]>, string> = {
  open: "still open",
  fixed: "fixed",
  "self-healed": "healed by itself",
  removed: "removed",
  unknown: "no recovery seen",
};

export function ownerLabel({ owner }: DigestRow): string | undefined {
  return owner ? `${owner.kind} ${owner.name}` : undefined;
}

export function rowFacts(row: DigestRow): string[] {
  const { episodes, flakes, muted, incidentCount, weeksFailed, ending } = row;
  return [
    costLabel(row),
    `${counted(episodes, "episode")}${incidentCount > 1 ? ` in ${counted(incidentCount, "incident")}` : ""}`,
    flakes > 0 && counted(flakes, "flake"),
    muted && "muted",
    weeksFailed > 1 ? `failed in ${weeksFailed} of ${WEEKS} weeks` : "new",
    ending !== null && ending !== "self-healed" && ENDINGS[ending],
  ].filter((fact) => fact !== false);
}

export function savingSentence({ id, savedMinutes }: Prevention): string | undefined {
  return savedMinutes > 0
    ? `That ${id === CHECK_BEFORE_MERGING ? "could" : "would"} have saved ${minutesLabel(savedMinutes)}.`
    : undefined;
}

/** What one of last week's top rows did this week. */
export function followUpSentence(followUp: Digest["followUps"][number]): string {
  const { episodes, ending } = followUp;
  const ended = ending && ENDINGS[ending];
  const facts = episodes > 0 ? [costLabel(followUp), ended] : [ended, "no incident this week"];
  return `${facts.filter(Boolean).join("; ")}.`;
}
