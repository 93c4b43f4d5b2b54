import { sleep, withDeadline } from "../../core/async.js";
import { HowsureError, inputError } from "../../core/errors.js";
import { DEFAULT_CONCURRENCY, DEFAULT_TIMEOUT_MS } from "../../core/model.js";
import { Failure, resetTime, retryAfterMs, type Verdict, verdictOn } from "./failure.js";
import { Limiter } from "./limiter.js";

export interface CallLimits {
  /** Calls in flight at most. By default, 8. */
  concurrency?: number;
  /** For each try. By default, two minutes. */
  timeoutMs?: number;
  /** Further tries after a passing fault; rate limits get three times as many. By default, 8. */
  retries?: number;
  /** The room that a model which reasons first gets on top of `maxTokens`. By default, 8,192. */
  reasoningTokens?: number;
}

const FIRST_WAIT_MS = 200;
const LONGEST_BACKOFF_MS = 10_000;

const HOPELESS: Partial<Record<Verdict, string>> = {
  "bad-key": "Check the key.",
  "no-quota": "The quota or credit is spent. Run it again when there is more.",
  "long-wait": "It asks for a wait of over 15 minutes. Run it again later.",
  "no-model": "Check the model's name and the base URL.",
};

/** Makes one model's calls: bounded, timed and retried. */
export class Caller {
  readonly #limiter: Limiter;
  readonly #timeoutMs: number;
  readonly #retries: number;
  #everReached = false;

  constructor(
    private readonly name: string,
    { concurrency = DEFAULT_CONCURRENCY, timeoutMs = DEFAULT_TIMEOUT_MS, retries = 8 }: CallLimits,
  ) {
    if (!(concurrency >= 1 && timeoutMs > 0 && retries >= 0))
      throw inputError("Concurrency and the timeout must be above 0, and retries at least 0.");
    this.#limiter = new Limiter(concurrency);
    this.#timeoutMs = timeoutMs;
    this.#retries = retries;
  }

  /** `attempt` reports trouble by throwing a `Failure`. The last one becomes the cause of the error thrown here. */
  async call<T>(attempt: (signal: AbortSignal) => Promise<T>, signal?: AbortSignal): Promise<T> {
    const spent = { retry: 0, "slow-down": 0 };
    for (;;) {
      try {
        const result = await this.#limiter.run(() => this.#timed(attempt, signal), signal);
        this.#everReached = true;
        return result;
      } catch (failure) {
        signal?.throwIfAborted();
        if (!(failure instanceof Failure)) throw failure;
        const verdict = verdictOn(failure);
        if (verdict !== "retry" && verdict !== "slow-down") throw this.errorFor(failure);
        const tries = ++spent[verdict];
        if (failure.details.unreachable && !this.#everReached && tries > Math.min(1, this.#retries)) {
          throw this.#error(failure, "Check the address, and that the server is running.");
        }
        if (tries > this.#retries * (verdict === "retry" ? 1 : 3)) throw this.#error(failure);
        const backoff = Math.min(LONGEST_BACKOFF_MS, FIRST_WAIT_MS * 2 ** (tries - 1)) * (0.5 + Math.random() / 2);
        await sleep(Math.max(backoff, retryAfterMs(failure) ?? 0), signal);
      }
    }
  }

  async #timed<T>(attempt: (signal: AbortSignal) => Promise<T>, signal?: AbortSignal): Promise<T> {
    const late = () => new Failure(`no reply in ${this.#timeoutMs / 1000} s`);
    try {
      return await withDeadline({ ms: this.#timeoutMs, late, signal }, attempt);
    } catch (error) {
      // The limiter must slow down before it gives this call's place to the next one.
      if (error instanceof Failure && verdictOn(error) === "slow-down")
        this.#limiter.slowDown(retryAfterMs(error) ?? 0);
      throw error;
    }
  }

  /** The error for a failure that won't be tried again. */
  errorFor(failure: Failure): HowsureError {
    const verdict = verdictOn(failure);
    const reset = verdict === "no-quota" && resetTime(failure);
    return this.#error(failure, reset ? `The quota is spent. It resets at ${reset}.` : HOPELESS[verdict]);
  }

  /** A failure that comes with a `fix` would hit every other call too, so it stops the run. */
  #error(failure: Failure, fix?: string): HowsureError {
    const message = `${this.name} failed: ${failure.message.replace(/\.$/, "")}.`;
    return new HowsureError(fix ? "model-unavailable" : "call-failed", fix ? `${message} ${fix}` : message, {
      cause: failure,
    });
  }
}

/** The failure behind an error from `Caller.call`, if the server gave this verdict. */
export function failureWith(verdict: Verdict, error: unknown): Failure | undefined {
  const cause = error instanceof HowsureError ? error.cause : undefined;
  return cause instanceof Failure && verdictOn(cause) === verdict ? cause : undefined;
}
