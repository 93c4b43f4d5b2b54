import { failedCall, HowsureError } from "../core/errors.js";
import { decoded, withinLimit } from "../models/remote/endpoint.js";
import { withDeadline } from "../util/async.js";

const PASSED_HEADERS =
  /^(?:content-type|retry-after(?:-ms)?|(?:x-)?request-id|x-should-retry|anthropic-workspace-id|(?:x|anthropic)-ratelimit-.*)$/;

/** The upstream's reply to a client's request. It gives up whenever the upstream is silent for `timeoutMs`. */
export async function relayed(
  send: (signal: AbortSignal) => Promise<Response>,
  signal: AbortSignal,
  timeoutMs: number,
  passesThrough = false,
) {
  const stall = new AbortController();
  signal.addEventListener("abort", () => stall.abort());
  const late = () => new DOMException(`The upstream sent nothing for ${timeoutMs / 1000} s.`, "TimeoutError");
  const inTime = <T>(work: Promise<T>) =>
    withDeadline({ ms: timeoutMs, late }, () => work).catch((error) => {
      stall.abort();
      throw error;
    });
  const response = await inTime(send(stall.signal));
  async function* parts() {
    // The limit is on what must be held in memory.
    const chunks = withinLimit(response, passesThrough && response.status === 200 ? Infinity : undefined);
    for (let next = await inTime(chunks.next()); !next.done; next = await inTime(chunks.next())) yield next.value;
  }
  const [{ ok, status }, body] = [response, parts()];
  const headers = new Headers([...response.headers].filter(([name]) => PASSED_HEADERS.test(name)));
  const isStream = Boolean(ok && response.body && headers.get("content-type")?.includes("text/event-stream"));
  if (isStream) headers.set("cache-control", "no-cache");
  const text = () =>
    decoded(body).catch((error) => {
      throw error instanceof HowsureError || error.name === "TimeoutError"
        ? error
        : failedCall("The upstream's reply broke off.");
    });
  return { ok, init: { status, headers }, isStream, body, text };
}
