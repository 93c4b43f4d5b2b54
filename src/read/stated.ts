import type { GenerateRequest } from "../core/model.js";
import { LIKELY_REPLY, LIKELY_TOKENS } from "../core/model.js";
import type { Question, Variant } from "../core/question.js";
import type { Evidence } from "../core/result.js";
import { type Session, startingWith } from "../core/session.js";
import { afterThinking } from "../core/thinking.js";
import { estimateTokens } from "../core/wrap-model.js";
import { splitConfidence } from "../parse/confidence.js";
import { readOrAskAgain } from "./ask-again.js";
import type { Reader, Round } from "./round.js";
import { askVariants, requestFor } from "./round.js";
import { MAX_TOKENS, readVote } from "./votes.js";

type Stated = Pick<Evidence, "reading" | "problem" | "stated" | "outputTokens">;

/** The weight of a vote whose confidence can't be read, when no other reply states one either. */
const EVEN_CHANCE = 0.5;
const LIKELY_SHORT_TOKENS = 16;

/** Each reply gives an answer and a confidence. Its reading puts that much on the answer, and the rest on nothing. */
export const STATED_READER: Reader = {
  stated: true,
  async read(round) {
    const { question, variants } = round;
    const asked = await askVariants(
      round,
      variants.map((variant) => statedRequest(round, variant)),
    );
    const evidence = await readOrAskAgain<Stated>(round, asked, (reply, variant, first) => {
      const stated =
        typeof first?.stated === "number" ? first.stated : confidenceIn(afterThinking(reply.text) ?? "", question);
      // A reply that got as far as its confidence is whole, even if it was cut off while it went on to explain itself.
      const isWhole = reply.finish === "length" && /%.*\n/.test(reply.text) && typeof stated === "number";
      const vote = readVote(isWhole ? { ...reply, finish: "stop" } : reply, question, variant, true);
      const reading = vote.reading.map(({ answer }) => ({
        answer,
        probability: typeof stated === "number" ? stated : 1,
      }));
      const outputTokens = first?.outputTokens ?? (reply.usage?.outputTokens || estimateTokens(reply.text));
      // The length of a structured answer follows its fields, and not the model's doubt.
      return { ...vote, reading, stated, ...(!question.schema && { outputTokens }) };
    });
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

/** A field of a structured answer may be named "confidence" too, so only the text around the JSON counts. */
function confidenceIn(text: string, { schema }: Question) {
  return splitConfidence(schema ? text.replace(/[{[][\s\S]*[}\]]/, "\n") : text).stated;
}

/**
 * A reply with an answer but no confidence still votes, with the lowest confidence that another reply stated. If none
 * did, the replies are plain votes, except that one whose confidence was unreadable counts half.
 */
function weighUnstated(evidence: Evidence[], session: Session): Evidence[] {
  const answered = evidence.filter(({ reading }) => reading.length > 0);
  const known = answered.flatMap(({ stated }) => (typeof stated === "number" ? stated : []));
  if (known.length === answered.length) return evidence;
  const rule =
    known.length > 0
      ? "They count with the lowest confidence that was stated."
      : "They count as plain votes, or half where a confidence was unreadable.";
  const count = `${answered.length - known.length} of ${evidence.length} replies`;
  session.warn("no-confidence", `${count} gave an answer but no readable confidence. ${rule}`);
  return evidence.map((entry) => {
    if (typeof entry.stated === "number") return entry;
    const weight = known.length > 0 ? Math.min(...known) : entry.stated === "unreadable" ? EVEN_CHANCE : 1;
    return { ...entry, reading: entry.reading.map((one) => ({ ...one, probability: one.probability * weight })) };
  });
}
