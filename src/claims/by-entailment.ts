import type { Session } from "../calls/session.js";
import type { Entailment } from "../core/entailment.js";
import { tidy } from "../pool/mean.js";
import { at, range } from "../util/lists.js";
import { type Check, conflicting, type Finding, NOT_MENTIONED } from "./finding.js";
import type { Passages } from "./passages.js";
import { subjectOfSilence } from "./silence.js";
import { termsOf } from "./terms.js";

/** The model misses plain facts in a long premise, so it is shown only this many sentences. */
const PREMISE_SENTENCES = 3;
/** How many of the closest sentences are searched for one that contradicts a supported claim. */
const RIVALS = 8;

// The model often misses support that is spread out or reworded. So a claim keeps a part of the chance that it is not
// mentioned, and of the chance that it is contradicted. That part shrinks with each word that the source lacks.
const KEPT_IF_NEUTRAL = 0.5;
const KEPT_IF_CONTRADICTED = 0.1;
const KEPT_FOR_NEW_WORD = 0.7;
const KEPT_FOR_NEW_NUMBER = 0.5;
/** No passage can show that the source is silent on something. If none holds all the subject's words, that is as likely as not. */
const SILENCE: Finding = { ...NOT_MENTIONED, confidence: 0.5 };

/** These link sentences or point into the source. They add no fact, so it is no sign of an invention that the source lacks them. */
const SIGNPOSTS =
  /\b(?:however|therefore|thus|additionally|alternatively|finally|overall|furthermore|moreover|in (?:addition|summary|conclusion)|on the other hand|for (?:example|instance)|(?:please |it(?: is|['’]s) (?:important|worth) (?:to )?)?not(?:e|ing) that|(?:(?:provided|given|first|second|third) )?passages?(?: \d(?:(?:,| and) \d)*)?(?: (?:provides?|suggests?|recommends?|mentions?|states?|describes?|repeats?))?)\b/gi;

const isNumber = (term: string) => /\d/.test(term);
const isNegation = (term: string) => /^(?:no|not|never|cannot|t|isn|aren|wasn|weren|don|doesn|didn)$/.test(term);

/** Checks each claim against the sentences of the source that share its words, with the entailment model. */
export async function checkByEntailment(check: Check, session: Session): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const claim of check.claims) findings.push(await checkClaim(claim, check, session));
  return findings;
}

async function checkClaim(claim: string, check: Check, session: Session): Promise<Finding> {
  const { source, question } = check;
  if (source.all.length === 0) return NOT_MENTIONED;
  const unspoken = check.isOtherAnswer ? undefined : subjectOfSilence(claim);
  if (unspoken !== undefined && !source.holdsTogether(termsOf(unspoken))) return SILENCE;
  const terms = termsOf(claim);
  const read = async (places: number[]) =>
    at(await session.entail([{ premise: source.joined(places, terms), claim }]), 0);
  const covering = source.withoutOtherRows(source.covering(terms, PREMISE_SENTENCES), terms);
  const [best = source.closest(termsOf(question))[0] ?? 0] = covering;
  const neighbours = range(PREMISE_SENTENCES)
    .map((offset) => best - 1 + offset)
    .filter((place) => source.all[place]);
  const around = source.withoutOtherRows(neighbours, terms);
  // Another answer is all about one subject. In a document, a sentence may be about anything that came before it.
  const placed = (places: number[]) => (check.isOtherAnswer ? places : source.withTheirSetting(places));
  const [first, second] = [placed(covering.length > 0 ? covering : around), placed(around)];
  let verdict = await read(first);
  if (verdict.supports <= 0.5 && source.joined(second, terms) !== source.joined(first, terms)) {
    const inContext = await read(second);
    if (inContext.supports > 0.5) verdict = inContext;
  }

  const confidence = confidenceOf(verdict, claim, check);
  if (verdict.supports <= 0.5)
    return verdict.contradicts > 0.5
      ? { verdict: "contradicted", confidence, source: source.span(best) }
      : { ...NOT_MENTIONED, confidence };
  const supported: Finding = { verdict: "supported", confidence, source: source.span(best) };
  for (const rival of rivalsOf(terms, best, source))
    if ((await read([rival])).contradicts > 0.9) return conflicting(supported, source.span(rival));
  return supported;
}

function confidenceOf({ supports, contradicts }: Entailment, claim: string, check: Check): number {
  const terms = termsOf(check.isOtherAnswer ? claim : claim.replace(SIGNPOSTS, " "));
  const asked = termsOf(check.question);
  const newTerms = [...terms].filter((term) => !check.source.has(term) && !asked.has(term));
  const ifNeutral = KEPT_IF_NEUTRAL * (1 - supports - contradicts);
  // Another answer has words of its own, so there it is the share of new words that counts, and not their number.
  const kept = check.isOtherAnswer
    ? ifNeutral * (1 - newTerms.length / Math.max(1, terms.size)) ** 2
    : (ifNeutral + KEPT_IF_CONTRADICTED * contradicts) * KEPT_FOR_NEW_WORD ** newTerms.length;
  return tidy((supports + kept) * (newTerms.some(isNumber) ? KEPT_FOR_NEW_NUMBER : 1));
}

/**
 * Sentences that say what the claim says, but with a negation, another number or another last word. The model takes
 * sentences about other things for contradictions, so no others are tried.
 */
function rivalsOf(terms: Set<string>, best: number, source: Passages): number[] {
  const last = terms.size > 2 && [...terms].at(-1);
  const isRival = (place: number) => {
    const other = at(source.all, place).terms;
    const missing = [...terms].filter((term) => !other.has(term) && !isNegation(term));
    const added = [...other].filter((term) => !terms.has(term) && !isNegation(term));
    if (missing.length === 0) return added.length <= 1 && [...terms].some(isNegation) !== [...other].some(isNegation);
    return (
      missing.length === 1 &&
      added.length <= 2 &&
      missing.every((term) => isNumber(term) || (term === last && added.length === 1))
    );
  };
  return source
    .closest(terms)
    .slice(0, RIVALS)
    .filter((place) => place !== best && isRival(place));
}
