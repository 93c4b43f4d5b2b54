import { NO_MODEL } from "../calls/no-model.js";
import { withSpending } from "../models/spending.js";
import type { AskSettings } from "./options.js";

/** The options of a job, with their budget built in. An entailment model that only checks given answers needs no other model, and similar rows need none. */
export function withBudget<T extends AskSettings & { similar?: boolean }>(options: T): Promise<T> {
  const { model, judge, similar, profile } = options;
  if (model === undefined && (similar || profile?.pins?.model === NO_MODEL.id))
    return withSpending({ ...options, model: NO_MODEL });
  const judgesAlone = model === undefined && typeof judge === "object" && judge.capabilities?.entailment;
  return withSpending(judgesAlone ? { ...options, model: judge } : options);
}
