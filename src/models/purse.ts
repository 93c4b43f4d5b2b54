import { inputError, limitError, option } from "../core/errors.js";
import { abortable } from "../util/async.js";
import { dollars } from "../util/format.js";

/** What a call must be able to pay, and what it may cost at worst. Both change as bills come in. */
type Needs = () => { likely: number; worst: number };

interface Waiter {
  needs: Needs;
  turn: number;
  signal?: AbortSignal;
  admit(held: number): void;
  refuse(error: Error): void;
}

/** Sums of prices carry binary noise. */
const SLACK = 1 + 1e-9;

/** Money that calls set aside before they are sent, so that what is spent and what is held never pass `maxCost`. */
export class Purse {
  #spent = 0;
  #held = 0;
  #holders = 0;
  #waiting: Waiter[] = [];
  #timer?: ReturnType<typeof setTimeout>;

  constructor(private readonly maxCost: number) {
    if (typeof maxCost !== "number" || !(maxCost >= 0))
      throw inputError(`${option("maxCost")} must be 0 or more dollars.`);
  }

  /** A call whose worst is more than is left goes alone. */
  #hasRoom({ likely, worst }: ReturnType<Needs>): boolean {
    return this.#spent + (this.#holders === 0 ? likely : this.#held + worst) <= this.maxCost * SLACK;
  }

  /**
   * Waits until the calls in flight have left enough, and resolves to what it holds. The lowest `turn` is served first.
   * A call that `isSent` can't be held back.
   */
  async reserve(needs: Needs, turn: number, signal?: AbortSignal, isSent = false): Promise<number> {
    if (!isSent) signal?.throwIfAborted();
    if (isSent || (this.#waiting.length === 0 && this.#hasRoom(needs()))) return this.#hold(needs);
    let held: number | undefined;
    const served = new Promise<number>((resolve, refuse) => {
      const admit = (amount: number) => {
        held = amount;
        resolve(amount);
      };
      this.#waiting.push({ needs, turn, signal, admit, refuse });
    });
    this.#serveSoon();
    return abortable(served, signal).catch((error) => {
      if (held !== undefined) this.settle(held, 0);
      this.#serveSoon();
      throw error;
    });
  }

  #hold(needs: Needs): number {
    const amount = Math.min(needs().worst, this.maxCost);
    this.#holders++;
    this.#held += amount;
    return amount;
  }

  settle(held: number, cost: number): void {
    this.#held = --this.#holders === 0 ? 0 : this.#held - held;
    this.#spent += cost;
    this.#serveSoon();
  }

  /** Not at once, so that a question whose calls have just ended can get in line with its next ones. */
  #serveSoon(): void {
    if (this.#waiting.length > 0) this.#timer ??= setTimeout(() => this.#serve());
  }

  #serve(): void {
    this.#timer = undefined;
    const line = this.#waiting.sort((a, b) => a.turn - b.turn);
    this.#waiting = [];
    for (const waiter of line) {
      const { needs, signal } = waiter;
      if (signal?.aborted) continue;
      if (!(this.#spent + needs().likely <= this.maxCost * SLACK)) waiter.refuse(this.#shortOf(needs().likely));
      else if (this.#waiting.length > 0 || !this.#hasRoom(needs())) this.#waiting.push(waiter);
      else waiter.admit(this.#hold(needs));
    }
  }

  #shortOf(amount: number): Error {
    const left = dollars(Math.max(0, Number((this.maxCost - this.#spent).toFixed(9))));
    return limitError(
      `The next call could pass the budget of $${this.maxCost}: it may cost ${dollars(amount)}, and ${left} is left. Raise ${option("maxCost")} to go on.`,
    );
  }
}
