import { HowsureError, inputError } from "../../core/errors.js";
import type { Meter, Try } from "../../core/meter.js";
import { type Billed, DEFAULT_CONCURRENCY, DEFAULT_TIMEOUT_MS } from "../../core/model.js";
import { sleep, withDeadline } from "../../util/async.js";
import { endingAfter } from "./billing.js";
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

/** What a call takes from whoever makes it. */
export interface Sending extends Pick<Try, "copies"> {
  signal?: AbortSignal;
  meter?: Meter;
  /** A passing fault is not tried again, though a rate limit or a server that can't be reached is. */
  once?: boolean;
}

/** One try. It calls `bill` as soon as it knows what the server counted, even if it then rejects the reply. */
type PaidAttempt<T> = (signal: AbortSignal, bill: (usage: Billed | undefined) => void) => Promise<T>;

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
  call<T>(attempt: (signal: AbortSignal) => Promise<T>, signal?: AbortSignal): Promise<T> {
    return this.#retried(() => this.#timed(attempt, signal), signal);
  }

  /** Like `call`, for one that costs money. The wait for money comes after that for a place, and is not timed. */
  paid<T>(most: Try["most"], attempt: PaidAttempt<T>, { signal, meter, once, copies }: Sending): Promise<T> {
    return this.#retried(
      async () => {
        const settle = await meter?.open({ most, copies }, signal);
        let [isSent, billed] = [false, undefined as Billed | undefined];
        try {
          const result = await this.#timed((timed) => {
            isSent = true;
            return attempt(timed, (usage) => {
              billed = usage;
            });
          }, signal);
          settle?.(billed ?? "uncounted");
          return result;
        } catch (error) {
          settle?.(billed ?? (isSent ? endingAfter(error) : "free"));
          throw error;
        }
      },
      signal,
      once,
    );
  }

  async #retried<T>(task: () => Promise<T>, signal?: AbortSignal, once = false): Promise<T> {
    const spent = { retry: 0, "slow-down": 0 };
    for (;;) {
      try {
        const result = await this.#limiter.run(task, signal);
        this.#everReached = true;
        return result;
      } catch (failure) {
        signal?.throwIfAborted();
        if (!(failure instanceof Failure)) throw failure;
        const verdict = verdictOn(failure);
        if (verdict !== "retry" && verdict !== "slow-down") throw this.errorFor(failure);
        if (once && verdict === "retry" && !failure.details.unreachable) throw this.#error(failure);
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
