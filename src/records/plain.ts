// What a record's models said, before similar rows or learned weights had a part in it.

import { withGiven } from "../answers/given.js";
import type { Answer } from "../core/question.js";
import { UNASKED } from "../core/result.js";
import { pool } from "../pool/mean.js";
import { membersOf } from "../pool/members.js";
import { parseQuestion } from "../questions/parse.js";
import { withTask } from "../questions/task.js";
import type { Plain } from "../similar/ranking.js";
import { display } from "../util/json.js";
import { type RowRecord, rawScoreOf } from "./record.js";
import type { Setup } from "./setup.js";

/** The stored answer as the pipeline had it. A table holds only text, and a given answer is kept as it was written. */
export function storedAnswer({ result, question, setup }: RowRecord): Answer | null {
  if (result?.answer == null) return null;
  if (setup?.task.type === "text" && setup.pins.model !== UNASKED) return display(result.answer);
  const input = withTask({ ...question, answer: undefined }, { task: setup?.task ?? null });
  const parsed = parseQuestion(input, { takesAnyLabel: setup?.pins.model === UNASKED });
  return withGiven(parsed, result.answer, "Its howsure_answer").given ?? null;
}

export function plainAnswer(record: RowRecord): Answer | null {
  return record.result?.plain ? record.result.plain.answer : storedAnswer(record);
}

export function memberIds({ model, panel = [] }: Setup["pins"]): string[] {
  return [model, ...panel.map(({ id }) => id)];
}

/** Undefined if it has no result, or if its answer was changed by hand and nothing tells what it was. */
export function plainOf(record: RowRecord): Plain | undefined {
  const { result, readings, setup, label } = record;
  if (!result || !setup) return undefined;
  const members = setup.pins.panel && membersOf(readings, memberIds(setup.pins));
  const rest = { members, isGiven: setup.pins.answers === "given" };
  if (result.plain) return { ...result.plain, ...rest };
  const confidence = rawScoreOf(result);
  if (!label?.isCorrected) return { answer: storedAnswer(record), confidence, ...rest };
  return members && !rest.isGiven ? { answer: pool(members).answer, confidence, ...rest } : undefined;
}
