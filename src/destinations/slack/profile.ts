import type { Profile } from "../../notify/destination.ts";
import { SLACK } from "../../notify/settings.ts";

/** Slack takes about one post a second in a channel, and 50 edits a minute in the whole workspace. */
const POST_GAP_MS = 1100;
const UPDATE_GAP_MS = 1250;

export function slackProfile(defaultChannel: string): Profile {
  return {
    name: SLACK,
    title: "Slack",
    prefix: "",
    defaultChannel,
    hears: ["mention-added", "root-changed", "new-fault", "cluster-joined", "damage-grew", "facts-changed", "reminder"],
    editsInPlace: true,
    gathers: true,
    finds: true,
    knowsKeys: false,
    showsText: true,
    rate: (method, channel) =>
      method === "update" || method === "find"
        ? { name: method, gapMs: UPDATE_GAP_MS }
        : { name: `channel ${channel}`, gapMs: POST_GAP_MS },
    describe: (method, channel) => {
      const text = { post: "Posted to Slack", reply: "Replied in the thread", update: "Edited the Slack message" }[method];
      return { type: "slack", text: channel ? `${text}, in channel ${channel}` : text };
    },
  };
}
