import { parseAnswer } from "../answers/table.js";
import { inputError, quote } from "../core/errors.js";
import type { CustomReader } from "../core/method.js";
import type { Model } from "../core/model.js";
import type { Question, Variant } from "../core/question.js";
import type { Evidence, Reading } from "../core/result.js";
import { sameAnswer } from "../pool/mean.js";
import { allFinished } from "../util/async.js";
import { sum } from "../util/lists.js";
import { evidenceOf, type Reader, type Round } from "./round.js";

export function customReader(read: CustomReader): Reader {
  return { read: async (round) => ({ evidence: await readCustom(round, read), read }) };
}

function readCustom({ question, variants, session }: Round, reader: CustomReader): Promise<Evidence[]> {
  // The reader's calls go through the session too, so that they are counted.
  const model: Model = {
    version: 1,
    id: session.model.id,
    capabilities: session.model.capabilities,
    generate: (requests) => session.generate(requests),
    score: (requests) => session.score(requests),
  };
  return allFinished(
    variants.map(async (variant) => {
      const { reply, ...shown } = evidenceOf(variant, null);
      const read = await reader({ ...shown, index: variant.index }, { model, signal: session.options.signal });
      const chances = Array.isArray(read) ? read : read === null ? [] : [{ answer: read, probability: 1 }];
      const reading = checkReading(chances, variant, question);
      return { ...shown, reply, reading, ...(reading.length === 0 && { problem: "unreadable" as const }) };
    }),
  );
}

function checkReading(reading: Reading, { choices }: Variant, question: Question): Reading {
  const probabilities = reading.map(({ probability }) => probability);
  if (!probabilities.every((probability) => probability >= 0) || sum(probabilities) > 1 + 1e-6) {
    throw inputError(
      `A reader returned the probabilities ${probabilities.join(", ")}. They must be at least 0 and sum to at most 1.`,
    );
  }
  return reading
    .filter(({ probability }) => probability > 0)
    .map(({ answer, probability }) => {
      if (question.type === "multiple")
        return { answer: parseAnswer(answer, question, "A reader's answer"), probability };
      const choice = choices.find((one) => one.label === answer || sameAnswer(one.answer, answer));
      if (answer === undefined || Number.isNaN(answer) || (choices.length > 0 && !choice)) {
        throw inputError(
          `A reader returned ${quote(answer)}, which is not an answer to this question. Return null for none.`,
        );
      }
      return { answer: choice ? choice.answer : answer, probability };
    });
}
