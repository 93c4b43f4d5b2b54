import { inputError, option } from "../core/errors.js";
import { UNASKED } from "../core/result.js";
import { withSpending } from "../models/spending.js";
import type { RaterOptions } from "./options.js";

/** The options of a job, with their budget built in. An entailment model that only checks given answers needs no other model, and similar rows need none. */
export function withBudget<T extends RaterOptions & { similar?: boolean }>(options: T): Promise<T> {
  const { model, judge, similar, profile } = options;
  if (model !== undefined || similar || profile?.pins?.model === UNASKED) return withSpending(options);
  if (typeof judge === "object" && judge.capabilities?.entailment) return withSpending({ ...options, model: judge });
  throw inputError(`Give a ${option("model")}: a function, or an object with version 1, an id and generate().`);
}
