/** How far the work may run ahead of one slow item before it waits for it. */
const MAX_AHEAD = 2000;

/** Works on up to `width` items at once, and yields the results in the items' order. `work` must not reject. */
export async function* inOrder<T, R>(
  items: Iterable<T> | AsyncIterable<T>,
  width: number,
  work: (item: T, index: number) => Promise<R>,
  shouldStop: () => boolean,
): AsyncGenerator<R> {
  const queue: { result?: R; done: boolean }[] = [];
  let active = 0;
  let index = 0;
  let wake = () => {};

  // No await may come between a check and the wait that follows it, or a wake-up could be missed.
  async function* yieldFinished(mustWait: () => boolean): AsyncGenerator<R> {
    for (;;) {
      if (queue[0]?.done) yield queue.shift()?.result as R;
      else if (!mustWait()) return;
      else {
        await new Promise<void>((resolve) => {
          wake = resolve;
        });
      }
    }
  }

  for await (const item of items) {
    if (shouldStop()) break;
    const slot: (typeof queue)[number] = { done: false };
    queue.push(slot);
    active++;
    work(item, index++).then((result) => {
      Object.assign(slot, { result, done: true });
      active--;
      wake();
    });
    yield* yieldFinished(() => active >= width || queue.length >= MAX_AHEAD + width);
  }
  yield* yieldFinished(() => queue.length > 0);
}
