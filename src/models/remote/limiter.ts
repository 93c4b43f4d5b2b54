import { abortable } from "../../util/async.js";

/** Bounds the calls in flight. A rate limit halves the bound, and successes raise it again. */
export class Limiter {
  #limit: number;
  #active = 0;
  #pausedUntil = 0;
  #lastCut = 0;
  #timer?: ReturnType<typeof setTimeout>;
  readonly #waiting = new Set<() => void>();

  constructor(private readonly most: number) {
    this.#limit = most;
  }

  async run<T>(task: () => Promise<T>, signal?: AbortSignal): Promise<T> {
    signal?.throwIfAborted();
    let admit = () => {};
    const turn = new Promise<void>((resolve) => {
      admit = resolve;
    });
    this.#waiting.add(admit);
    this.#admit();
    try {
      await abortable(turn, signal);
      const result = await task();
      this.#limit = Math.min(this.most, this.#limit + 0.25);
      return result;
    } finally {
      if (!this.#waiting.delete(admit)) this.#active--;
      this.#admit();
    }
  }

  slowDown(pauseMs: number): void {
    const now = Date.now();
    this.#pausedUntil = Math.max(this.#pausedUntil, now + pauseMs);
    // The calls in flight all hit one limit together, and that is one reason to slow down, not many.
    if (now - this.#lastCut < 1000) return;
    this.#lastCut = now;
    this.#limit = Math.max(1, this.#limit / 2);
  }

  #admit(): void {
    clearTimeout(this.#timer);
    const pause = this.#pausedUntil - Date.now();
    if (pause > 0) {
      if (this.#waiting.size > 0) this.#timer = setTimeout(() => this.#admit(), pause);
      return;
    }
    for (const admit of this.#waiting) {
      if (this.#active >= Math.floor(this.#limit)) return;
      this.#waiting.delete(admit);
      this.#active++;
      admit();
    }
  }
}
