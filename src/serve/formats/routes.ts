import { CHAT } from "./chat.js";
import type { Format } from "./format.js";
import { anthropicError, MESSAGES } from "./messages.js";
import { RESPONSES } from "./responses.js";

/** The proxy's routes. Each goes to the same route of the upstream. */
export const PROXIED: Record<string, Format> = {
  "/v1/chat/completions": CHAT,
  "/v1/responses": RESPONSES,
  "/v1/messages": MESSAGES,
};

/** An error in the form that the clients of this path know how to raise. */
export function errorBody(path: string, status: number, code: string, message: string): object {
  if (path.startsWith("/v1/messages")) return anthropicError(status, code, message);
  return { error: { message, type: status < 500 ? "invalid_request_error" : "server_error", code } };
}
