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
  const anyFinishes = () =>
    new Promise<void>((resolve) => {
      wake = resolve;
    });
  function* finished(): Generator<R> {
    while (queue[0]?.done) yield queue.shift()?.result as R;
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
    for (yield* finished(); active >= width || queue.length >= MAX_AHEAD + width; yield* finished())
      await anyFinishes();
  }
  for (yield* finished(); queue.length > 0; yield* finished()) await anyFinishes();
}
