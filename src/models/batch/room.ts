import { abortable } from "../../util/async.js";
import type { Results } from "./client.js";

/** Fewer than a request's JSON takes for a token. */
const BYTES_PER_TOKEN = 3;

/** Whether the provider ran none of a batch, because the account may not have so many tokens waiting. */
export function isTooLarge({ outcomes, problem = "" }: Results): boolean {
  return outcomes.size === 0 && /token_limit_exceeded|enqueued.token/i.test(problem);
}

/** How much may wait at the provider at once. Only a refusal shows that. */
export class Room {
  /** The last refusal of a single request. The account's other batches then fill the queue, and no size would do. */
  refusal?: { problem: string };
  #bytes = Infinity;
  #used = 0;
  #emptied?: Promise<void>;
  #onEmpty = () => {};

  /** Resolves, once there is room, to the function that gives it back. */
  async enter(bytes: number, signal?: AbortSignal): Promise<() => void> {
    while (this.#used > 0 && this.#used + bytes > this.#bytes) {
      this.#emptied ??= new Promise((resolve) => {
        this.#onEmpty = resolve;
      });
      await abortable(this.#emptied, signal);
    }
    this.#used += bytes;
    return () => {
      this.#used -= bytes;
      if (this.#used > 0) return;
      this.#emptied = undefined;
      this.#onEmpty();
    };
  }

  shrink({ size, bytes, problem }: { size: number; bytes: number; problem: string }): void {
    const stated = Number(/Limit: ([\d,]+)/.exec(problem)?.[1]?.replaceAll(",", "")) * BYTES_PER_TOKEN || Infinity;
    // A small batch may be refused only because this run's others are still waiting.
    const isAlone = bytes >= this.#used;
    if (size === 1 && isAlone) [this.refusal, this.#bytes] = [{ problem }, Infinity];
    else this.#bytes = Math.min(this.#bytes, Math.max(bytes, this.#used) / 2, stated);
  }
}
