import { LETTERS } from "../core/limits.js";
import type { GenerateRequest } from "../core/model.js";
import type { Variant } from "../core/question.js";
import { startingWith } from "../core/session.js";
import type { Round } from "./round.js";

export const REPLY_START = "Answer:";
const ALTERNATIVES = 20;
const MAX_TOKENS = { letter: 16, short: 64, reasoned: 1024, json: 2048 };
const ANSWER_LINE_DONE = String.raw`^\W*answer\W*:[ *]*[^\s*].*\n`;

export function voteRequest(
  { question, offset, method, session, purpose = "vote" }: Round,
  variant: Variant,
  index: number,
): GenerateRequest {
  const sampling = {
    messages: variant.messages,
    temperature: method.temperature,
    ...session.sample(purpose, offset + index),
  };
  if (question.schema)
    return { ...sampling, maxTokens: method.maxTokens ?? MAX_TOKENS.json, schema: question.schema.json };
  if (method.reasoning) {
    return {
      ...sampling,
      maxTokens: method.maxTokens ?? MAX_TOKENS.reasoned,
      completeWhen: `\\n${ANSWER_LINE_DONE.slice(1)}`,
    };
  }
  return {
    ...sampling,
    ...startingWith(session.model, REPLY_START),
    maxTokens: method.maxTokens ?? MAX_TOKENS.short,
    completeWhen:
      variant.lettered && variant.choices.length > 0 ? `^answer: [A-Z][.)]|${ANSWER_LINE_DONE}` : ANSWER_LINE_DONE,
  };
}

export function letterRequest(
  { offset, method, session, purpose = "vote" }: Round,
  variant: Variant,
  index: number,
): GenerateRequest {
  const { messages, choices } = variant;
  const { capabilities } = session.model;
  if (capabilities?.replyStart && capabilities.logprobs) {
    const watchTokens = choices.map((_, position) => ` ${LETTERS[position]}`);
    return {
      messages,
      replyStart: REPLY_START,
      temperature: 0,
      maxTokens: 1,
      sample: 0,
      logprobs: ALTERNATIVES,
      watchTokens,
    };
  }
  // A whole sampled reply, so that it still counts as a vote if it comes back without log-probabilities.
  return {
    messages,
    ...startingWith(session.model, REPLY_START),
    temperature: method.temperature,
    maxTokens: method.maxTokens ?? MAX_TOKENS.letter,
    ...session.sample(purpose, offset + index),
    ...(capabilities?.logprobs !== false && { logprobs: ALTERNATIVES }),
  };
}
