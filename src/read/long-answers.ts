import { allFinished } from "../core/async.js";
import { at } from "../core/lists.js";
import { LIKELY_REPLY } from "../core/model.js";
import type { Evidence } from "../core/result.js";
import { afterThinking } from "../core/thinking.js";
import { evidenceOf, type Round, requestFor } from "./round.js";

const MAX_TOKENS = 1024;

/** Reads each reply whole, as one long answer. The variants are dealt among a panel's members. */
export function readLongAnswers(round: Round): Promise<Evidence[]> {
  const { variants, plan, session } = round;
  const { members } = session;
  return allFinished(
    variants.map(async (variant): Promise<Evidence> => {
      const model = at(members, variant.index % members.length);
      const request = {
        ...requestFor(round, variant),
        maxTokens: plan.maxTokens ?? MAX_TOKENS,
        [LIKELY_REPLY]: "It is so.",
      };
      const { text, finish } = at(await session.generate([request], model), 0);
      const answer = afterThinking(text)?.trim();
      const isCutOff = finish === "length" || answer === undefined;
      const problem = finish === "refusal" ? "refusal" : isCutOff ? "cut-off" : answer ? undefined : "unreadable";
      const shown = { ...(members.length > 1 && { model: model.id }), ...evidenceOf(variant, text) };
      return problem
        ? { ...shown, reading: [], problem }
        : { ...shown, reading: [{ answer: answer as string, probability: 1 }] };
    }),
  );
}
