import { abortable } from "../../util/async.js";

/** Work that several callers wait for. It is stopped when the last of them has left. */
export class SharedWork<T> {
  readonly #stop = new AbortController();
  readonly #work: Promise<T>;
  #waiting = 0;
  #isDone = false;

  constructor(work: (signal: AbortSignal) => Promise<T>) {
    this.#work = work(this.#stop.signal).then((result) => {
      this.#isDone = true;
      return result;
    });
  }

  /** Whether it ended without a result, so that a later caller must start anew. */
  get isAbandoned(): boolean {
    return this.#stop.signal.aborted && !this.#isDone;
  }

  wait(signal?: AbortSignal): Promise<T> {
    this.#waiting++;
    return abortable(this.#work, signal).finally(() => --this.#waiting === 0 && this.#stop.abort());
  }
}
