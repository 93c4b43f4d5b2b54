import { setMaxListeners } from "node:events";
import { seededRandom } from "../util/random.js";

/** Ratings that run at once, and those that may wait. Each holds its request in memory. */
export const BACKLOG = { running: 16, waiting: 128 };

export interface Background {
  /** Draws whether the next reply is among those that are rated. */
  draws(): boolean;
  /** False if the backlog is full, and the work is dropped. It must never reject. */
  add(work: (signal: AbortSignal) => Promise<unknown>): boolean;
  size(): number;
  /** Resolves when the backlog is done. What is left when `signal` fires is cancelled. */
  drain(signal: AbortSignal): Promise<void>;
}

/** Rates a random share of the replies after they have gone out. */
export function createBackground(share: number, seed = 0): Background {
  const random = seededRandom("background", seed);
  const stop = new AbortController();
  // Every running rating listens to it, which Node.js would take for a leak.
  setMaxListeners(0, stop.signal);
  const waiting: Parameters<Background["add"]>[0][] = [];
  const running = new Set<Promise<unknown>>();

  function startNext(): void {
    const work = running.size < BACKLOG.running ? waiting.shift() : undefined;
    if (!work) return;
    const done: Promise<unknown> = work(stop.signal).finally(() => {
      running.delete(done);
      startNext();
    });
    running.add(done);
  }

  return {
    draws: () => random() < share,
    add(work) {
      if (waiting.length >= BACKLOG.waiting) return false;
      waiting.push(work);
      startNext();
      return true;
    },
    size: () => running.size + waiting.length,
    async drain(signal) {
      signal.addEventListener("abort", () => stop.abort(new Error("The server stopped first.")));
      while (running.size > 0) await Promise.all(running);
    },
  };
}
