import type { Incident } from "../incident/incident.ts";
import { type Silence, silencedUntil, silenceOf } from "../incident/silence.ts";
import type { Profile } from "./destination.ts";
import { markOf, type News } from "./news.ts";
import type { NotifySettings } from "./settings.ts";
import { isOpen, leadOf, type Thread, type Tracked } from "./thread.ts";
import type { Threads } from "./threads.ts";

/** What all the threads of one destination are judged by. */
export interface Context {
  threads: Threads;
  profile: Profile;
  silences: Silence[];
  settingsFor: (cluster: string) => NotifySettings;
  /** The address of an incident's page, or without an id that of the list. */
  linkTo?: (id: string | undefined, now: number) => string;
  now: number;
}

/** The incident is `silenced` here if a silence covers what the news is about. */
export type IncidentNews = News & { incident: Incident };

/** One thread as it stands now: all that its decisions and its words depend on. */
export interface Situation extends Context, Pick<Tracked, "timesThisWeek" | "blocked"> {
  thread: Thread;
  /** The incident that speaks for the thread, and the settings of its cluster. */
  lead: Incident;
  settings: NotifySettings;
  /** Those that the message shows, each with its present silence. The lead comes first. */
  incidents: Incident[];
  /** The open incidents that a route still sends here. */
  routed: Pick<Tracked, "incident" | "severity">[];
  /** Their news that no notification has named, and the marks of the news that one has. */
  news: IncidentNews[];
  named: string[];
  /** A message is silenced only while all of its open incidents are. This is 0 if it is not. */
  silencedUntil: number;
}

/** A thread with no incidents has none. */
export function situationOf(thread: Thread, context: Context): Situation | undefined {
  const members = context.threads.membersOf(thread);
  const speaker = leadOf(members);
  if (!speaker) return undefined;
  const withSilence = ({ incident }: Tracked): Incident => ({ ...incident, silenced: silenceOf(context.silences, incident) });
  // The message leaves out a cluster whose incident was over before it was posted.
  const isShown = ({ incident }: Tracked): boolean =>
    isOpen(incident) ||
    (incident.status === "resolved" &&
      thread.told !== undefined &&
      Date.parse(incident.updatedAt) >= (thread.posted?.at ?? context.now));
  const lead = withSilence(speaker);
  const incidents = [lead, ...members.filter((member) => member !== speaker && isShown(member)).map(withSilence)];
  const routed = members
    .filter(({ incident, unrouted }) => isOpen(incident) && !unrouted)
    .map((member) => ({ ...member, incident: withSilence(member) }));
  const named = new Set(thread.told?.named);
  const news = routed.flatMap(({ incident, news = [] }) =>
    news.map((each) => {
      const about = each.kind === "blocker" && each.ref ? { ...incident, blockers: [each.ref] } : incident;
      return { ...each, incident: { ...incident, silenced: silenceOf(context.silences, about) } };
    }),
  );
  return {
    ...context,
    thread,
    lead,
    settings: context.settingsFor(lead.cluster),
    incidents,
    timesThisWeek: speaker.timesThisWeek,
    blocked: speaker.blocked,
    routed,
    news: news.filter((each) => !named.has(markOf(each.incident, each))),
    named: news.map((each) => markOf(each.incident, each)).filter((mark) => named.has(mark)),
    silencedUntil: Math.min(...(isOpen(lead) ? incidents.filter(isOpen) : [lead]).map(silencedUntil)),
  };
}

/** The news that a notification names, if one is sent now. */
export function unsilencedNews({ news }: Situation): IncidentNews[] {
  return news.filter(({ incident }) => !incident.silenced);
}
