import { inputError, limitError, option } from "../core/errors.js";
import { abortable } from "../util/async.js";
import { dollars } from "../util/format.js";

interface Waiter {
  amount: number;
  turn: number;
  signal?: AbortSignal;
  admit(): void;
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

  #hasFree(amount: number): boolean {
    return this.#spent + this.#held + amount <= this.maxCost * SLACK;
  }

  /** Waits until the calls in flight have left this much, and holds it. The lowest `turn` is served first. */
  async reserve(amount: number, turn: number, signal?: AbortSignal): Promise<void> {
    signal?.throwIfAborted();
    if (amount === 0 || (this.#waiting.length === 0 && this.#hasFree(amount))) return this.hold(amount);
    let isHeld = false;
    const served = new Promise<void>((resolve, refuse) => {
      const admit = () => {
        isHeld = true;
        resolve();
      };
      this.#waiting.push({ amount, turn, signal, admit, refuse });
    });
    this.#serveSoon();
    await abortable(served, signal).catch((error) => {
      if (isHeld) this.settle(amount, 0);
      this.#serveSoon();
      throw error;
    });
  }

  hold(amount: number): void {
    this.#holders++;
    this.#held += amount;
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
      const { amount, signal } = waiter;
      if (signal?.aborted) continue;
      if (!(this.#spent + amount <= this.maxCost * SLACK)) waiter.refuse(this.#shortOf(amount));
      else if (this.#waiting.length > 0 || !this.#hasFree(amount)) this.#waiting.push(waiter);
      else {
        this.hold(amount);
        waiter.admit();
      }
    }
  }

  #shortOf(amount: number): Error {
    const left = dollars(Math.max(0, Number((this.maxCost - this.#spent).toFixed(9))));
    return limitError(
      `The next call could pass the budget of $${this.maxCost}: it may cost ${dollars(amount)}, and ${left} is left. Raise ${option("maxCost")} to go on.`,
    );
  }
}
