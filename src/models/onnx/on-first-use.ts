import { HowsureError, messageOf, unavailable } from "../../core/errors.js";
import { abortable, createSerialQueue } from "../../util/async.js";

/** A small model that loads when it is first used. One input takes every core, so its tasks take turns. */
export function onFirstUse<Loaded extends { close(): Promise<void> }>(
  name: string,
  open: (signal?: AbortSignal) => Promise<Loaded>,
) {
  const inTurn = createSerialQueue();
  let loaded: Loaded | undefined;

  function use<T>(signal: AbortSignal | undefined, task: (model: Loaded) => T | Promise<T>): Promise<T> {
    const work = inTurn(async () => {
      signal?.throwIfAborted();
      loaded ??= await open(signal).catch((error) => {
        signal?.throwIfAborted();
        const message = error instanceof HowsureError ? error.message : `Can't load ${name}: ${messageOf(error)}`;
        throw unavailable(message, error);
      });
      return task(loaded);
    });
    return abortable(work, signal);
  }

  return {
    use,
    load: (signal?: AbortSignal) => use(signal, () => {}),
    close: () =>
      inTurn(async () => {
        await loaded?.close();
        loaded = undefined;
      }),
  };
}
