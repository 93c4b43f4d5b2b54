import { allFinished } from "../../core/async.js";
import type { CallOptions } from "../../core/model.js";

/** A batch as separate calls. Each is reported as it arrives, and a failure waits for those already paid for. */
export function callEach<R, T>(
  requests: R[],
  { onResult }: CallOptions<T>,
  call: (request: R) => Promise<T>,
): Promise<T[]> {
  return allFinished(
    requests.map(async (request, index) => {
      const result = await call(request);
      onResult?.(index, result);
      return result;
    }),
  );
}
