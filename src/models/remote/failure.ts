import { isObject, type Json, tryParseJson } from "../../util/json.js";

interface Details {
  status?: number;
  body?: string;
  headers?: Record<string, string>;
  unreachable?: boolean;
  /** The request, which an error may quote. It is behind a function, so that logging an error shows no prompt. */
  sent?: () => string;
}

/** One try that went wrong, before anyone has decided what to do about it. */
export class Failure extends Error {
  constructor(
    message: string,
    readonly details: Details = {},
  ) {
    super(message);
  }
}

/** Reads a server's complaint, in any of the usual shapes, about the request `sent`. */
export function failureOf(
  reply: { status: number; body: string; headers?: Record<string, string> },
  sent = "",
): Failure {
  const error = errorIn(reply.body);
  // OpenRouter can put an error, with its real status, inside a 200.
  const inner = isObject(error) && typeof error.code === "number" && error.code >= 400 ? error.code : undefined;
  const status = reply.status < 300 ? inner : reply.status;
  const lead = status ? `status ${status}` : error ? "an error" : "a reply that is not JSON";
  return new Failure(`${lead}: ${complaintIn(reply.body)}`, { ...reply, status, sent: () => sent });
}

function errorIn(body: string): Json | undefined {
  const parsed = tryParseJson(body);
  const json = Array.isArray(parsed) ? parsed[0] : parsed;
  return isObject(json) ? (json.error ?? json) : undefined;
}

/** Servers that validate with Pydantic quote the request from here on. */
const QUOTED_INPUT = /(?:, )?(?:'input':|\binput_value=).*/s;

/** What the server says for itself, without what it quotes of the request. */
export function complaintIn(body: string): string {
  const error = errorIn(body);
  const { message, detail, param, metadata } = isObject(error) ? error : ({} as Record<string, undefined>);
  const said = message ?? detail ?? error ?? body;
  const text =
    typeof said === "string" ? said : JSON.stringify(said, (key, value) => (key === "input" ? undefined : value));
  // OpenRouter's own message says only that its upstream failed.
  const raw = isObject(metadata) && metadata.raw;
  const cause = raw ? `: ${complaintIn(typeof raw === "string" ? raw : JSON.stringify(raw))}` : "";
  const whole = (text.replace(QUOTED_INPUT, "") + cause).replace(/\s+/g, " ").slice(0, 400);
  return typeof param === "string" && !whole.includes(param) ? `${whole} (${param})` : whole;
}

export type Verdict =
  "retry" | "slow-down" | "bad-key" | "no-quota" | "long-wait" | "no-model" | "blocked" | "rejected";

const SPENT =
  /insufficient_quota|credit_balance_exhausted|(?:spend|usage)_limit_(?:reached|exceeded)|billing_(?:hard_limit_reached|not_active|unavailable)|credit balance is too low|specified (?:workspace )?API usage limits|free-models-per-day|"quotaId":\s*"\w*PerDay/gi;
/** Gemini answers a bad key with 400. */
const BAD_KEY = /API_KEY_INVALID|API key not valid|valid API key/gi;
/** By the error's code, since its message may quote the prompt. The last is OpenRouter's mark of moderation. */
const BLOCKED = /"code":\s*"(?:content_filter|content_policy_violation|invalid_prompt)"|"flagged_input":/;
/** Limits that this request is over all by itself, so that no wait can help. The last two are a batch's. */
const TOO_LARGE = /Request too large|token_limit_exceeded|Enqueued token limit/gi;
/** A run would look hung during a longer wait, so it stops instead. */
const LONGEST_WAIT_MS = 15 * 60_000;

export function verdictOn(failure: Failure): Verdict {
  const { status, body = "" } = failure.details;
  if (status === undefined) return "retry";
  if (status === 402 || says(failure, SPENT)) return "no-quota";
  if ((status === 400 || status === 403) && BLOCKED.test(body)) return "blocked";
  // Some of OpenAI's reasoning models refuse log-probabilities with a 403, which is no fault of the key.
  if (status === 403 && /logprobs/.test(failure.message)) return "rejected";
  if (status === 401 || status === 403 || says(failure, BAD_KEY)) return "bad-key";
  if (status === 404 || status === 405 || (status >= 300 && status < 400)) return "no-model";
  if (status === 429 && says(failure, TOO_LARGE)) return "rejected";
  const isLimit = status === 429 || status === 529;
  if (!isLimit && status !== 408 && status !== 409 && status < 500) return "rejected";
  return (retryAfterMs(failure) ?? 0) > LONGEST_WAIT_MS ? "long-wait" : isLimit ? "slow-down" : "retry";
}

/** Whether these words are the server's own. Words that the request holds too may be a quotation, except in a 429. */
function says({ message, details: { status, body = "", sent } }: Failure, words: RegExp): boolean {
  const { code, type, details, metadata } = Object(errorIn(body));
  const found = [...`${message} ${JSON.stringify([code, type, details, metadata])}`.matchAll(words)];
  return found.some(([phrase]) => status === 429 || !sent?.().toLowerCase().includes(phrase.toLowerCase()));
}

/** When a spent quota is renewed, if the server says. OpenRouter gives it in milliseconds. */
export function resetTime({ details: { headers = {}, body = "" } }: Failure): string | undefined {
  const reset = /"x-ratelimit-reset":\s*"?(\d+)/i.exec(body)?.[1] ?? headers["x-ratelimit-reset"] ?? "";
  return /^\d{13}$/.test(reset)
    ? `${new Date(Number(reset)).toISOString().slice(0, 16).replace("T", " ")} UTC`
    : undefined;
}

export function retryAfterMs({ details: { headers = {}, body = "" } }: Failure): number | undefined {
  const after = headers["retry-after"] ?? "";
  const waits = [
    Number.parseFloat(headers["retry-after-ms"] ?? ""),
    /^[\d.]+$/.test(after) ? Number(after) * 1000 : Date.parse(after) - Date.now(),
    // Gemini puts it in the body.
    Number(/"retryDelay":\s*"([\d.]+)s"/.exec(body)?.[1]) * 1000,
  ];
  return waits.find((wait) => wait >= 0);
}
