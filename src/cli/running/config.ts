import * as z from "zod";
import { policySchema, readConfig } from "../../config.ts";
import { counted } from "../../incident/words.ts";
import { policyFile } from "../settings.ts";
import { say } from "../terminal.ts";

export function checkConfig(name: string | undefined): void {
  const file = policyFile(name);
  const { routes, ignore, destinations } = readConfig(process.env, file).policy;
  const others = Object.keys(destinations).length;
  say(
    `${file?.name ?? "The default policy"} and the environment's settings are valid: ${counted(routes.length, "route")}, ${counted(ignore.rules.length, "ignore rule")}${others > 0 ? `, ${counted(others, "destination")} besides Slack` : ""}.`,
  );
}

export function policyJsonSchema(): string {
  return JSON.stringify(z.toJSONSchema(policySchema, { io: "input" }), null, 2);
}
