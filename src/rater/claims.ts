import { sourceOf } from "../attachments/source.js";
import { checkClaims } from "../claims/check.js";
import { inputError, option } from "../core/errors.js";
import { mean } from "../core/lists.js";
import type { Claim, Evidence } from "../core/result.js";
import type { Score } from "../pool/mean.js";
import { readLongAnswers } from "../read/long-answers.js";
import { isEnglish } from "../vary/english.js";
import { makeVariants } from "../vary/variants.js";
import type { Prepared } from "./prepare.js";

const NOTHING_TO_CHECK = {
  code: "nothing-to-check",
  message: "The answer makes no claim, as in a refusal. There is nothing to check, so it is never accepted.",
};

/** The read stage for a long answer: it gets the answers that are needed, and has the judge check each claim. */
export async function readClaims({ question, plan, session }: Prepared) {
  // The judge sees no picture, so a claim that only a picture supports counts as not mentioned.
  const context = sourceOf(question) ?? question.context;
  if (context?.trim() === "")
    throw inputError("The context is empty, so there is nothing to check the claims against.");
  const given = plan.pool.given as string | undefined;
  const all = context !== undefined && given !== undefined ? [] : await makeVariants(question, plan.vary, session);
  // With a context, one answer is enough. Without one, the other answers take its place.
  const variants = context === undefined ? all : all.slice(0, 1);
  if (context === undefined && variants.length < (given === undefined ? 2 : 1))
    throw inputError(`Without a context, claims are checked against other answers. Raise ${option("n")}.`);
  const evidence = await readLongAnswers({ question, variants, plan: plan.read, session });
  const texts = evidence.map(({ reading }) => String(reading[0]?.answer ?? ""));
  const [answer = "", ...others] = given === undefined ? texts : [given, ...texts];
  const checked = await checkClaims(answer, question.text, context === undefined ? { others } : { context }, session);
  if (session.entailer && seemsForeign(answer))
    session.warn(
      "not-english",
      "The answer doesn't look English. Most entailment models read only English, and may be sure and wrong in other languages.",
    );
  return { answer, evidence, ...checked };
}

/** A few English words may have none of the commonest ones, so a short answer is judged by its letters. */
function seemsForeign(text: string): boolean {
  return (
    !isEnglish(text) &&
    (/(?![a-z])\p{L}/iu.test(text) || (text.split(" ").length >= 8 && !/\b(?:the|and|of|is)\b/i.test(text)))
  );
}

/** The pool stage for a long answer. It is as sure as its weakest claim. */
export function poolClaims(read: { answer: string; claims: Claim[]; agreed: number; evidence: Evidence[] }): Score {
  const { answer, claims, agreed, evidence } = read;
  const unanswered = evidence.length > 0 ? mean(evidence.map(({ reading }) => +(reading.length === 0))) : 0;
  const rest = { claims, unanswered, noneOfThese: 0, ambiguity: 0 };
  if (claims.length === 0)
    return { ...rest, answer: null, confidence: 0, agreed: 0, distribution: [], warnings: [NOTHING_TO_CHECK] };
  const confidence = Math.min(...claims.map((claim) => claim.confidence));
  return { ...rest, answer, confidence, agreed, distribution: [{ answer, probability: confidence }] };
}
