import type { AskOptions } from "../rater/options.js";
import { createRater } from "../rater/rater.js";

/** Like `ask`, and the result also says how it was made. */
export async function askTraced(options: AskOptions) {
  const { result, setup, readings } = await createRater(options).rate(options);
  return { ...result, setup, readings };
}
