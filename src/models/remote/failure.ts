/** One try that went wrong, before anyone has decided what to do about it. */
export class Failure extends Error {
  constructor(
    message: string,
    readonly details: { status?: number; body?: string; headers?: Record<string, string>; unreachable?: boolean } = {},
  ) {
    super(message);
  }
}

export type Verdict =
  "retry" | "slow-down" | "bad-key" | "no-quota" | "long-wait" | "no-model" | "blocked" | "rejected";

const SPENT =
  /insufficient_quota|credit_balance_exhausted|enforced_spend_limit_reached|credit balance is too low|specified (?:workspace )?API usage limits|"quotaId":\s*"\w*PerDay/i;
/** By the error's code, since its message may quote the prompt. The last is OpenRouter's mark of moderation. */
const BLOCKED = /"code":\s*"(?:content_filter|content_policy_violation|invalid_prompt)"|"flagged_input":/;
/** A run would look hung during a longer wait, so it stops instead. */
const LONGEST_WAIT_MS = 15 * 60_000;

export function verdictOn(failure: Failure): Verdict {
  const { status, body = "" } = failure.details;
  if (status === undefined) return "retry";
  if (status === 402 || SPENT.test(body)) return "no-quota";
  if ((status === 400 || status === 403) && BLOCKED.test(body)) return "blocked";
  // Some of OpenAI's reasoning models refuse log-probabilities with a 403, which is no fault of the key.
  if (status === 403 && /logprobs/.test(failure.message)) return "rejected";
  // Gemini answers a bad key with 400.
  if (status === 401 || status === 403 || /API_KEY_INVALID|API key not valid|valid API key/i.test(body))
    return "bad-key";
  if (status === 404 || status === 405 || (status >= 300 && status < 400)) return "no-model";
  const isLimit = status === 429 || status === 529;
  if (!isLimit && status !== 408 && status !== 409 && status < 500) return "rejected";
  return (retryAfterMs(failure) ?? 0) > LONGEST_WAIT_MS ? "long-wait" : isLimit ? "slow-down" : "retry";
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
