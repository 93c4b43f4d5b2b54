import { factsOf } from "../calls/model-facts.js";
import { type Session, startingWith } from "../calls/session.js";
import { afterThinking } from "../calls/thinking.js";
import { estimateTokens } from "../calls/wrap-model.js";
import { type GenerateRequest, LIKELY_REPLY, LIKELY_TOKENS, type Reply } from "../core/model.js";
import type { Question, Variant } from "../core/question.js";
import type { Evidence } from "../core/result.js";
import { confidenceIn, type Stated, splitConfidence } from "../parse/confidence.js";
import { splitJson } from "../parse/json.js";
import { sameAnswer } from "../pool/mean.js";
import { lacksConfidence } from "../pool/stopping.js";
import { CONFIDENCE_ALONE } from "../prompts/follow-ups.js";
import { at } from "../util/lists.js";
import { type Asked, followUp, readOrAskAgain } from "./ask-again.js";
import { askConfidences } from "./ask-confidence.js";
import { askVariants, type Reader, type Round, requestFor } from "./round.js";
import { inputOf, MAX_TOKENS, readVote } from "./votes.js";

type Found = Pick<Evidence, "reading" | "problem" | "stated" | "outputTokens">;

/** The most that a reply weighs if its confidence was not read. */
const HALF_A_VOTE = 0.5;
const LIKELY_SHORT_TOKENS = 16;

/** Each reply gives an answer and a confidence. Its reading puts that much on the answer, and the rest on nothing. */
export const STATED_READER: Reader = {
  stated: true,
  async read(round) {
    const { question, variants, plan, session } = round;
    const asked = await askVariants(
      round,
      variants.map((variant) => statedRequest(round, variant)),
    );
    const askedTwice = new Set<Variant>();
    const evidence = await readOrAskAgain<Found>(round, asked, (reply, variant, first) => {
      if (first) askedTwice.add(variant);
      return readStated(reply, question, variant, first);
    });
    if (evidence.some(({ stated }) => typeof stated === "number")) factsOf(session.model).statesConfidence = true;
    const lacking = [...asked.keys()].filter(
      (place) => plan.recoversAnswers && lacksConfidence(at(evidence, place)) && !askedTwice.has(at(variants, place)),
    );
    const chances = await askConfidences(
      lacking.map((place) => confidenceRequest(at(asked, place), session)),
      session,
      (reply, index) =>
        lateConfidence(reply, question, at(variants, at(lacking, index)), at(evidence, at(lacking, index))),
    );
    for (const [index, stated] of chances.entries()) {
      const place = at(lacking, index);
      if (stated !== undefined) evidence[place] = { ...weighing(at(evidence, place), stated), stated };
    }
    return { evidence, read: "stated" };
  },
  finish: weighUnstated,
};

function statedRequest(round: Round, variant: Variant): GenerateRequest {
  const { question, plan, session } = round;
  const request = requestFor(round, variant);
  // Some models reason even when they are asked not to, so a short reply gets as much room as a reasoned one.
  const maxTokens = plan.maxTokens ?? (question.schema ? MAX_TOKENS.json : MAX_TOKENS.reasoned);
  const likely = `${question.schema ? "{}" : request[LIKELY_REPLY]}\nConfidence: 50%`;
  const whole = { ...request, maxTokens, completeWhen: String.raw`\n\W*confidence\W*:.*%`, [LIKELY_REPLY]: likely };
  if (question.schema || plan.reasoning) return whole;
  return { ...whole, ...startingWith(session.model, session.prompts.replyStart), [LIKELY_TOKENS]: LIKELY_SHORT_TOKENS };
}

function confidenceRequest(asked: Asked, { model, prompts }: Session): GenerateRequest {
  // The limit on tokens stays, since a model may think first.
  const { completeWhen: _, tools: __, toolChoice: ___, ...request } = followUp(asked, CONFIDENCE_ALONE);
  return { ...request, ...startingWith(model, prompts.confidenceStart), completeWhen: "%" };
}

function readStated(reply: Reply, question: Question, variant: Variant, first?: Found): Found {
  const text = afterThinking(reply.text) ?? "";
  const stated = statedIn(text, question);
  // A reply that got as far as its confidence is whole, even if it was cut off while it went on to explain itself.
  const isWhole = reply.finish === "length" && text.slice(0, text.lastIndexOf("\n") + 1).includes("%");
  const vote = readVote(
    isWhole && typeof stated === "number" ? { ...reply, finish: "stop" } : reply,
    question,
    variant,
    true,
  );
  const outputTokens = first?.outputTokens ?? (reply.usage?.outputTokens || estimateTokens(reply.text));
  const unread = Math.min(HALF_A_VOTE, typeof first?.stated === "number" ? first.stated : 1);
  // The length of a structured answer follows its fields, and not the model's doubt.
  return {
    ...weighing(vote, typeof stated === "number" ? stated : unread),
    stated,
    ...(!question.schema && { outputTokens }),
  };
}

/** A field of a structured answer may be named "confidence" too, so only the text around the JSON counts. */
function statedIn(text: string, question: Question): Stated {
  return splitConfidence(question.schema ? splitJson(text).rest : text, inputOf(question)).stated;
}

/** A confidence that was asked for alone. It doesn't count if it comes with another answer, or was cut short. */
function lateConfidence(reply: Reply, question: Question, variant: Variant, { reading }: Found): number | undefined {
  const text = afterThinking(reply.text) ?? "";
  if (reply.finish === "refusal" || (reply.finish === "length" && !text.includes("%"))) return undefined;
  const labelled = statedIn(text, question);
  const isBare = labelled === "missing";
  const stated = isBare ? confidenceIn(text) : labelled;
  const [again] = readVote(reply, question, variant, true).reading;
  const isSame = sameAnswer(again?.answer, reading[0]?.answer);
  // Without its label, a figure may be the answer once more, or another.
  const isClear = isBare ? !isSame && (typeof again?.answer !== "number" || text.includes("%")) : !again || isSame;
  return isClear && typeof stated === "number" ? stated : undefined;
}

function weighing<T extends Pick<Evidence, "reading">>(entry: T, probability: number): T {
  return { ...entry, reading: entry.reading.map(({ answer }) => ({ answer, probability })) };
}

/** A reply without a confidence never weighs more than one that stated its own. */
function weighUnstated(evidence: Evidence[], session: Session): Evidence[] {
  const count = evidence.filter(lacksConfidence).length;
  if (count === 0) return evidence;
  session.warn(
    "no-confidence",
    `${count} of ${evidence.length} replies gave an answer but no readable confidence. Each counts as half a vote at most.`,
  );
  const lowest = Math.min(...evidence.flatMap(({ reading }) => reading.map(({ probability }) => probability)));
  return evidence.map((entry) => (lacksConfidence(entry) ? weighing(entry, lowest) : entry));
}
