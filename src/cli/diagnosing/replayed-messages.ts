import { type Message as SlackMessage, toMessage } from "../../destinations/slack/message.ts";
import { plainText } from "../../destinations/text.ts";
import { iso } from "../../incident/time.ts";
import type { Message, Profile } from "../../notify/destination.ts";

/** A call that a destination would get. */
export interface Sent {
  at: string;
  method: Message["method"];
  reason: string;
  incidents: string[];
  text: string;
}

/** Without a channel, it is for the default one. */
export interface SentToSlack extends Sent, SlackMessage {
  channel?: string;
  /** A reply that also goes to the channel. */
  broadcast: boolean;
}

export interface SentElsewhere extends Sent {
  /** The destination's name. */
  to: string;
}

function callOf({ method, reason, incidents }: Message, now: number): Omit<Sent, "text"> {
  return { at: iso(now), method, reason, incidents: incidents.map(({ id }) => id) };
}

export function sentToSlack(message: Message, now: number): SentToSlack {
  const { channel, content, mentions, broadcast } = message;
  return {
    ...callOf(message, now),
    channel: channel || undefined,
    broadcast,
    ...toMessage({ ...content, actions: undefined }, mentions),
  };
}

export function sentElsewhere({ name }: Profile, message: Message, now: number): SentElsewhere {
  return { ...callOf(message, now), to: name, text: `${message.content.headline}\n${plainText(message.content)}` };
}
