/** A timer set for longer fires at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Rejects as soon as the signal fires, even if the work ignores it. */
export function abortable<T>(work: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  if (!signal) return work;
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal.reason);
    if (signal.aborted) abort();
    signal.addEventListener("abort", abort, { once: true });
    work.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
  });
}

/** Runs the task with a signal that fires with the outer one, or with `late()` as its reason when the time is up. */
export async function withDeadline<T>(
  { ms, late, signal }: { ms: number; late: () => Error; signal?: AbortSignal },
  task: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  signal?.throwIfAborted();
  const controller = new AbortController();
  const timer = setTimeout(() => controller.abort(late()), Math.min(ms, LONGEST_TIMER_MS));
  const cancel = () => controller.abort(signal?.reason);
  signal?.addEventListener("abort", cancel);
  try {
    return await abortable(task(controller.signal), controller.signal);
  } catch (error) {
    // Whatever else the task started is of no use now.
    controller.abort();
    throw error;
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", cancel);
  }
}

export function sleep(milliseconds: number, signal?: AbortSignal): Promise<void> {
  let timer: ReturnType<typeof setTimeout>;
  const wait = new Promise<void>((resolve) => {
    timer = setTimeout(resolve, milliseconds);
  });
  return abortable(wait, signal).finally(() => clearTimeout(timer));
}

/** Like `Promise.all`, but it lets the rest finish before it rejects, so that no work is left running. */
export async function allFinished<T>(work: Promise<T>[]): Promise<T[]> {
  await Promise.allSettled(work);
  return Promise.all(work);
}

/** Runs the tasks given to it one after another. */
export function createSerialQueue(): <T>(task: () => Promise<T>) => Promise<T> {
  let tail: Promise<unknown> = Promise.resolve();
  return (task) => {
    const result = tail.then(task);
    tail = result.catch(() => undefined);
    return result;
  };
}

/** Resolves when the work has ended in any way, or when the time is up. */
export async function settledOrLate(work: Promise<unknown>, milliseconds: number): Promise<void> {
  const done = new AbortController();
  await Promise.race([work, sleep(milliseconds, done.signal)]).catch(() => undefined);
  done.abort();
}
