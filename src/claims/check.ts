import type { Session } from "../calls/session.js";
import { endOfQuestion } from "../compare/meaning.js";
import { inputError, option } from "../core/errors.js";
import type { Claim } from "../core/result.js";
import { tidy } from "../pool/mean.js";
import { allFinished } from "../util/async.js";
import { at, groupBy, maxBy, mean } from "../util/lists.js";
import { checkByChat } from "./by-chat.js";
import { checkByEntailment } from "./by-entailment.js";
import type { Finding } from "./finding.js";
import { Passages } from "./passages.js";
import { claimsOf } from "./split.js";
import { termsOf } from "./terms.js";

/** What an answer is checked against: its context, or other answers to the same question. */
export type Backing = { context: string } | { others: string[] };

const MOST_CLAIMS = 500;
/** An answer with no more words of substance than this may say nothing without its question. */
const FRAGMENT_WORDS = 3;

/** Each claim of an answer, with what its backing says of it, and how many of the sources bear all of them out. */
export async function checkClaims(answer: string, asked: string, backing: Backing, session: Session) {
  if (typeof session.options.judge === "function")
    throw inputError(`A function only compares two answers, so with ${option("claims")} the judge must be a model.`);
  const question = endOfQuestion(asked);
  const statements = await claimsOf(answer, question);
  const texts = statements.flatMap(({ says }) => says);
  if (statements.length > MOST_CLAIMS)
    throw inputError(`The answer has ${statements.length} claims, and the limit is ${MOST_CLAIMS}.`);
  const claims = texts.map((text) => (texts.length === 1 && isFragment(text) ? `${question} ${text}` : text));
  const sources = "context" in backing ? [backing.context] : backing.others;
  const check = session.entailer ? checkByEntailment : checkByChat;
  const bySource = await allFinished(
    sources.map(async (text) => {
      const source = await Passages.of(text);
      const findings = await check({ claims, source, question, isOtherAnswer: "others" in backing }, session);
      return statements.map(({ says }) => weakest(findings.splice(0, says.length)));
    }),
  );
  const rated = statements.map(({ start, end }, index): Claim => {
    const findings = bySource.map((all) => at(all, index));
    return {
      text: answer.slice(start, end),
      start,
      end,
      ...("context" in backing ? at(findings, 0) : overAnswers(findings)),
    };
  });
  return {
    claims: rated,
    agreed: bySource.filter((all) => all.every(({ verdict }) => verdict === "supported")).length,
  };
}

/** A claim that was checked in parts is supported only if each of them is. */
function weakest(parts: Finding[]): Finding {
  const unsupported = parts.filter(({ verdict }) => verdict !== "supported");
  const lowest = (findings: Finding[]) => maxBy(findings, ({ confidence }) => -confidence);
  const { confidence } = lowest(parts) as Finding;
  return { ...((lowest(unsupported) ?? lowest(parts)) as Finding), confidence };
}

/** "1931", "Bob." or "It was Bob Smith.", as against "Pets are allowed." */
function isFragment(claim: string): boolean {
  const { size } = termsOf(claim);
  const hasNoVerb = !/[.。]$/.test(claim) || termsOf(claim.replace(/[\p{Lu}\d]\S*/gu, "")).size === 0;
  return size <= 1 || (size <= FRAGMENT_WORDS && (hasNoVerb || /^(?:It|That)(?: is| was|['’]s) /.test(claim)));
}

/** The mean over the other answers, with the verdict that most of them give. In a tie, it is not "supported". */
function overAnswers(findings: Finding[]): Finding {
  const groups = [...groupBy(findings, ({ verdict }) => verdict)];
  const [verdict = "not-mentioned"] =
    maxBy(groups, ([name, { length }]) => length - (name === "supported" ? 0.5 : 0)) ?? [];
  return { confidence: tidy(mean(findings.map(({ confidence }) => confidence))), verdict, source: null };
}
