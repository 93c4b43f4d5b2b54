// What a recorded exchange asked and answered, in the terms of a record.
import { type Call, parseCalls } from "../answers/tool-calls.js";
import { afterThinking } from "../calls/thinking.js";
import { textOf } from "../core/conversation.js";
import type { QuestionInput } from "../core/question-input.js";
import { withRow } from "../questions/row.js";
import { questionOf } from "../rater/exchange-question.js";
import type { Shape } from "../records/selection.js";
import type { Json } from "../util/json.js";
import { isLasting, type Recorded } from "./recorded.js";

/** Undefined for a reply in words. Calls whose arguments are broken give an empty list. */
export function callsOf({ exchange }: Recorded): Call[] | undefined {
  const calls = exchange?.reply.parts.filter((part) => part.type === "tool-call") ?? [];
  return calls.length > 0 ? (parseCalls(calls) ?? []) : undefined;
}

export function shapeOf(recorded: Recorded): Shape {
  return callsOf(recorded) ? "calls" : "words";
}

/** The answer that the application was told of, or the reply's text where its rating failed. */
export function answerOf({ result, exchange, asked }: Recorded): Json {
  if (result) return result.answer;
  return exchange ? (afterThinking(textOf(exchange.reply)) ?? "").trim() : (asked.answer ?? null);
}

export function questionAsked(recorded: Recorded): QuestionInput {
  const { asked, exchange } = recorded;
  if (!exchange) return asked;
  // A reply that could not be rated still has a question to show, apart from the files that no variant can carry.
  const turns = exchange.turns.map(({ role, parts }) => ({
    role,
    parts: parts.filter((part) => part.type !== "file" || (part.attachment && /user|tool/.test(role))),
  }));
  const question = questionOf({ ...exchange, turns, isComplete: true }, asked);
  return withRow(asked, { ...question, answer: callsOf(recorded) ?? question.answer });
}

/** Such a reply gets no score however often it is rated, as when it was cut off. So no threshold ever accepts it. */
export function isUnratable({ failure }: Recorded): boolean {
  return isLasting(failure?.code);
}
