import { withSpending } from "../models/spending.js";
import type { AskSettings } from "./options.js";

/** The options of a job, with their budget built in. An entailment model that only checks given answers needs no other model. */
export function withBudget<T extends AskSettings>(options: T): Promise<T> {
  const { model, judge } = options;
  const judgesAlone = model === undefined && typeof judge === "object" && judge.capabilities?.entailment;
  return withSpending(judgesAlone ? { ...options, model: judge } : options);
}
