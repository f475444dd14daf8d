import { MINUTE_MS } from "../incident/time.ts";
import { NEWS } from "../notify/reasons.ts";
import type { Content, Line, Part } from "../wording/content.ts";
import { deliver, reachCheck } from "./http.ts";
import { linesWithin, oneLine } from "./text.ts";
import type { DestinationType } from "./type.ts";

// A Workflows webhook of Microsoft Teams. It posts a card, and can do nothing with it afterwards.

/** A message can have 28 KB. The rest is left for the headline, the link and the envelope. */
const MAX_LINES_BYTES = 20_000;
const GAP_MS = 600;
/** A workflow takes every request at once, and is throttled only when it posts, where Holdup would not hear of it. */
const AT_MOST = { calls: 25, perMs: 5 * MINUTE_MS };

/** A TextRun, unlike a TextBlock, takes no Markdown. It does expand `{{DATE(…)}}`, so two braces are parted. */
function run(text: string, style: object = {}): object {
  return { type: "TextRun", text: oneLine(text).replace(/\{(?=\{)/g, "{ "), ...style };
}

function runOf(part: Part): object {
  if (typeof part === "string") return run(part);
  if ("code" in part) return run(part.code, { fontType: "Monospace" });
  return run(part.text, "url" in part ? { color: "Accent", selectAction: { type: "Action.OpenUrl", url: part.url } } : {});
}

function cardOf({ headline, lines, link }: Content): object {
  const block = (inlines: object[]): object => ({ type: "RichTextBlock", spacing: "Small", inlines });
  const blockOf = (line: Line): object => block(line.filter((part) => part !== "").map(runOf));
  return {
    $schema: "http://adaptivecards.io/schemas/adaptive-card.json",
    type: "AdaptiveCard",
    version: "1.4",
    body: [
      block([run(headline, { weight: "Bolder", size: "Medium" })]),
      ...linesWithin(lines, MAX_LINES_BYTES, (line) => Buffer.byteLength(JSON.stringify(blockOf(line)))).map(blockOf),
    ],
    actions: link && [{ type: "Action.OpenUrl", title: link.label, url: link.url }],
  };
}

export const teams: DestinationType = {
  title: "Teams",
  needs: ["URL"],
  abilities: {
    hears: [...NEWS, "escalated"],
    editsInPlace: false,
    gathers: true,
    finds: false,
    knowsKeys: false,
    showsText: true,
    rate: () => ({ name: "all", gapMs: GAP_MS, atMost: AT_MOST }),
  },
  connect: ({ title, url, variable }) => ({
    send: async ({ content }) => {
      const attachment = { contentType: "application/vnd.microsoft.card.adaptive", contentUrl: null, content: cardOf(content) };
      await deliver(url, { body: JSON.stringify({ type: "message", attachments: [attachment] }) });
      return undefined;
    },
    check: async () => [await reachCheck(title, url, variable("URL"))],
  }),
};
