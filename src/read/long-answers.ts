import { sourceOf } from "../attachments/source.js";
import type { Session } from "../calls/session.js";
import { afterThinking } from "../calls/thinking.js";
import { checkClaims } from "../claims/check.js";
import { inputError, option } from "../core/errors.js";
import { LIKELY_REPLY, type Reply } from "../core/model.js";
import type { VaryPlan } from "../core/plan.js";
import type { Question } from "../core/question.js";
import type { Evidence, Findings } from "../core/result.js";
import { isEnglish } from "../vary/english.js";
import { askVariants, type Reader, requestFor, type Selected } from "./round.js";

const MAX_TOKENS = 1024;

/** The judge sees no picture, so a claim that only a picture supports counts as not mentioned. */
const contextOf = (question: Question) => sourceOf(question) ?? question.context;

/** With a context, one answer is enough. Without one, the other answers take its place. */
export function answersToWrite({ question, given }: Selected, plan: VaryPlan): VaryPlan {
  const context = contextOf(question);
  if (context?.trim() === "")
    throw inputError("The context is empty, so there is nothing to check the claims against.");
  if (context !== undefined) return { ...plan, n: given === undefined ? 1 : 0, members: 1 };
  if (plan.n === 1 && plan.members === 1 && given === undefined)
    throw inputError(`Without a context, claims are checked against other answers. Raise ${option("n")}.`);
  return plan;
}

/** Reads each reply whole, as one long answer. Results and profiles list that among the readers of written replies, as "vote". */
export const WHOLE_READER: Reader = {
  async read(round) {
    const maxTokens = round.plan.maxTokens ?? MAX_TOKENS;
    const requests = round.variants.map((variant) => ({
      ...requestFor(round, variant),
      maxTokens,
      [LIKELY_REPLY]: "It is so.",
    }));
    const asked = await askVariants(round, requests);
    return { evidence: asked.map(({ shown, reply }) => ({ ...shown, ...readWhole(reply) })), read: "vote" };
  },
};

function readWhole({ text, finish }: Reply): Pick<Evidence, "reading" | "problem"> {
  const answer = afterThinking(text)?.trim();
  if (finish === "refusal") return { reading: [], problem: "refusal" };
  if (finish === "length" || answer === undefined) return { reading: [], problem: "cut-off" };
  return answer ? { reading: [{ answer, probability: 1 }] } : { reading: [], problem: "unreadable" };
}

/** Has the judge check each claim of the given answer, or of the first one that was written. */
export async function checkLongAnswer(
  { question, given }: Selected,
  evidence: Evidence[],
  session: Session,
): Promise<Findings["checked"]> {
  const context = contextOf(question);
  const texts = evidence.map(({ reading }) => String(reading[0]?.answer ?? ""));
  const [answer = "", ...others] = given === undefined ? texts : [String(given), ...texts];
  const checked = await checkClaims(answer, question.text, context === undefined ? { others } : { context }, session);
  if (session.entailer && seemsForeign(answer))
    session.warn(
      "not-english",
      "The answer doesn't look English. Most entailment models read only English, and may be sure and wrong in other languages.",
    );
  return checked;
}

/** A few English words may have none of the commonest ones, so a short answer is judged by its letters. */
function seemsForeign(text: string): boolean {
  return (
    !isEnglish(text) &&
    (/(?![a-z])\p{L}/iu.test(text) || (text.split(" ").length >= 8 && !/\b(?:the|and|of|is)\b/i.test(text)))
  );
}
