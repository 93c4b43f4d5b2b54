import { advice, inputError, option } from "../core/errors.js";
import { type Result, UNASKED } from "../core/result.js";
import { pool } from "../pool/mean.js";
import type { Prepared } from "./prepare.js";

/** With no model, a row's own answer and confidence are all that there is. Without a confidence, it starts at one half. */
export function asGiven({ input, method, plan, session }: Prepared): Result {
  const { given } = plan.pool;
  if (given === undefined) {
    const where = advice("Give it as `answer`", "Give it with --answer or --answer-column");
    throw inputError(`With no ${option("model")}, each row needs its own answer. ${where}.`);
  }
  const { confidence = 0.5 } = input;
  if (confidence === null) session.warn("blank-confidence", "Its confidence is empty, so it counts as 0.");
  else if (!(typeof confidence === "number" && confidence >= 0 && confidence <= 1))
    throw inputError("Its confidence is not a number from 0 to 1, or a percentage with its % sign.");
  const { usage, warnings } = session.ledger;
  return {
    ...pool([], given),
    confidence: confidence ?? 0,
    scale: input.confidence === undefined ? "rank" : "raw",
    unanswered: 0,
    stoppedEarly: false,
    evidence: [],
    steps: [],
    method: { ...method, n: 1 },
    model: { id: UNASKED, servedBy: [] },
    usage,
    warnings,
  };
}
