import type { CallOptions } from "../core/model.js";
import { allFinished } from "../util/async.js";

/** A batch as separate calls. Each is reported as it arrives, and a failure waits for those already paid for. */
export function reportEach<T>(calls: Promise<T>[], { onResult }: CallOptions<T>): Promise<T[]> {
  return allFinished(
    calls.map(async (call, index) => {
      const result = await call;
      onResult?.(index, result);
      return result;
    }),
  );
}
