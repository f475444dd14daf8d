import { ErrorCode, type WebAPICallError } from "@slack/web-api";
import { SECOND_MS } from "../../incident/time.ts";
import { Refusal, type Remedy } from "../../notify/destination.ts";
import { MAX_RETRY_AFTER_MS } from "../http.ts";

/** Slack's error codes. One that is not here costs only its own message. */
const REMEDIES: [Remedy, RegExp][] = [
  ["unsure", /^(fatal_error|internal_error|request_timeout|service_unavailable)$/],
  ["limited", /^(ratelimited|rate_limited)$/],
  ["later", /^(invalid_auth|not_authed|token_revoked|token_expired|account_inactive|missing_scope)$/],
  ["locked", /^(cannot_reply_to_message|(restricted_action_)?thread_locked|restricted_action_non_threadable_channel)$/],
  [
    "channel",
    /^(not_in_channel|channel_not_found|is_archived|is_inactive|no_permission|ekm_access_denied|restricted_action\w*)$/,
  ],
  ["gone", /^(message_not_found|thread_not_found)$/],
  ["frozen", /^(cant_update_message|edit_window_closed)$/],
  ["payload", /^(invalid_blocks|invalid_blocks_format|msg_blocks_too_long|msg_too_long)$/],
];

export function refusalOf(thrown: unknown): Refusal {
  const error = thrown as WebAPICallError;
  if (error.code === ErrorCode.RateLimitedError)
    return new Refusal("ratelimited", "limited", Math.min(error.retryAfter * SECOND_MS, MAX_RETRY_AFTER_MS));
  if (error.code !== ErrorCode.PlatformError) return new Refusal("no_answer", "unsure");
  const code = String(error.data.error).slice(0, 60);
  return new Refusal(code, REMEDIES.find(([, codes]) => codes.test(code))?.[0] ?? "message");
}
