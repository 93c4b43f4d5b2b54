import type { Token } from "node-llama-cpp";
import { at } from "../../util/lists.js";
import type { Sequence, Sequences } from "./sequences.js";

export interface Job<T> {
  prompt: Token[];
  /** The tokens to make room for, the prompt's included. */
  size: number;
  /** It takes one step. That runs at once, so that the next job can rewind its sequence and need not copy it. */
  isBrief: boolean;
  signal?: AbortSignal;
  /** Feeds the sequence what it lacks of the prompt, then yields after each token. `reused` tokens were there already. */
  steps(sequence: Sequence, reused: number): Steps<T>;
}

export type Steps<T> = Pick<AsyncIterator<void, T>, "next">;

interface Ticket extends Job<unknown> {
  resolve(value: unknown): void;
  reject(error: unknown): void;
}

/**
 * Starts jobs in the order given. The replies being written each advance by one token in one batch, and one that ends
 * makes way for the next, whichever question that belongs to. Left to the runtime's own queue, they drift out of step.
 */
export class Batcher {
  readonly #waiting: Ticket[] = [];
  readonly #started = new Map<Sequence, { ticket: Ticket; steps: Steps<unknown> }>();
  #isRunning = false;

  constructor(private readonly sequences: Sequences) {}

  submit<T>(job: Job<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      this.#waiting.push({ ...job, resolve, reject });
      if (!this.#isRunning) void this.#run();
    });
  }

  async #run(): Promise<void> {
    this.#isRunning = true;
    while (this.#waiting.length > 0 || this.#started.size > 0) {
      // Only jobs that already wait are started. Otherwise a stream of brief jobs would hold the replies up.
      for (let left = this.#waiting.length; left > 0 && this.#canStart(at(this.#waiting, 0)); left--) {
        const ticket = this.#waiting.shift() as Ticket;
        await this.#start(ticket).catch(ticket.reject);
      }
      await Promise.all(this.sequences.all.map((sequence) => this.#step(sequence)));
    }
    this.#isRunning = false;
  }

  #canStart({ size }: Ticket): boolean {
    return this.#started.size === 0 || (this.sequences.holds(size) && this.#free().length > 0);
  }

  #free(): Sequence[] {
    return this.sequences.all.filter((sequence) => !this.#started.has(sequence));
  }

  async #start(ticket: Ticket): Promise<void> {
    const { prompt, size, isBrief, signal } = ticket;
    signal?.throwIfAborted();
    await this.sequences.makeRoom(size, this.#started.size === 0);
    const lead = prompt.slice(0, -1);
    // Replies take the first free place, which keeps them next to each other.
    const sequence = isBrief ? this.sequences.choose(lead, this.#free()) : at(this.#free(), 0);
    await this.sequences.reuse(sequence, lead);
    const reused = sequence.nextTokenIndex;
    await feed(sequence, lead, isBrief, signal);
    this.#started.set(sequence, { ticket, steps: ticket.steps(sequence, reused) });
    if (isBrief) await this.#step(sequence);
  }

  async #step(sequence: Sequence): Promise<void> {
    const started = this.#started.get(sequence);
    if (!started) return;
    try {
      const { done, value } = await started.steps.next();
      if (!done) return;
      started.ticket.resolve(value);
    } catch (error) {
      started.ticket.reject(error);
    }
    this.#started.delete(sequence);
  }
}

/** Feeds a prompt in parts of about two seconds, since one can't be interrupted. The job feeds the last, to save a pass. */
async function feed(sequence: Sequence, tokens: Token[], leaveLast: boolean, signal?: AbortSignal): Promise<void> {
  const part = sequence.model.llama.gpu ? 512 : 64;
  for (let start = sequence.nextTokenIndex; start + (leaveLast ? part : 0) < tokens.length; start += part) {
    signal?.throwIfAborted();
    await sequence.evaluateWithoutGeneratingNewTokens(tokens.slice(start, start + part));
  }
}
