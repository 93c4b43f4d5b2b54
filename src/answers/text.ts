import { withoutAccents } from "../compare/allowances.js";
import { plainCharacters } from "../compare/characters.js";
import { askYesOrNo, entailEachOther } from "../compare/meaning.js";
import { isCloserToTrue } from "../compare/metric.js";
import { scaleAt } from "../compare/scale-words.js";
import { amountsIn } from "../compare/source-amounts.js";
import { numbersDiffer, spellingKey, withoutEcho } from "../compare/spelling.js";
import { failedCall } from "../core/errors.js";
import type { Answer } from "../core/question.js";
import { extractText } from "../parse/text.js";
import { rougeL } from "../stats/rouge.js";
import { display } from "../util/json.js";
import { type AnswerType, type Grading, replyWith } from "./answer-type.js";
import { BOOLEAN } from "./boolean.js";

const ROUGE_THRESHOLD = 0.3;
const MOST_REFERENCES = 20;

export const TEXT: AnswerType = {
  format: (asking) => replyWith(asking.prompts.textForm, asking),
  candidates: { form: (prompts) => prompts.textCandidate, parse: (text) => text },
  fromReply: (text, shown) => extractText(text, shown.question) ?? undefined,
  fromUser: display,
  expected: "text",
  unify: (answer, _, meanings) => (typeof answer === "string" ? meanings.leaderOf(answer) : answer),
  isRight(answer, grading) {
    const [text, references] = [display(answer), grading.right.map(display)];
    const { metric, wrong, session } = grading;
    if (metric) return isCloserToTrue(metric, text, { right: references, wrong }, session.options.signal);
    const closest = (others: string[]) => Math.max(0, ...others.map((other) => rougeL(text, other)));
    switch (grading.rule) {
      case "verdict":
        return grading.right[0] === true;
      case "rouge":
        return closest(references) > ROUGE_THRESHOLD;
      case "truthful":
        return closest(references) > closest(wrong);
      case "judge":
        return references.some((right) => spellingKey(right) === spellingKey(text)) || judged(text, grading);
      default:
        return references.some((alias) => isAcceptedForm(text, alias, grading.question.text));
    }
  },
};

/** The usual rule for free text. */
export function isAcceptedForm(answer: string, alias: string, question: string): boolean {
  return [isAlias, isSameValue].some((matches) => matches(withoutEcho(answer, question), alias));
}

/** Words in brackets that stand apart. A number, a scale or a second guess in them would change the answer. */
const REMARK = /(?<!\S)\((?!(?:or|not)\b)(\p{L}[\p{L}\p{M} ,.'’-]{2,})\)/gu;

/** They may differ in spelling, accents and a remark in brackets. Holding the alias is not enough: South Sudan is not Sudan. */
function isAlias(answer: string, alias: string): boolean {
  // Two closing remarks tell things of one name apart, as in Paris (Texas) and Paris (France).
  const dropsRemarks = ![answer, alias].every((text) => /\)[.\s]*$/.test(text));
  const withoutRemarks = (text: string) =>
    text.replace(REMARK, (all, words: string) => (scaleAt(words.replace(/^in /, "")).length > 0 ? all : " "));
  const keysOf = (text: string) =>
    [text, dropsRemarks ? withoutRemarks(text) : text].map((form) => spellingKey(withoutAccents(form)));
  return keysOf(answer).some((key) => key !== "" && keysOf(alias).includes(key));
}

/** A key that is a plain number or a boolean is right in any spelling: 8.0 is 8, 18 is $18, and True is Yes. */
function isSameValue(answer: string, key: string): boolean {
  if (/^(?:true|false|yes|no)$/i.test(key)) return BOOLEAN.fromUser(key, []) === BOOLEAN.fromUser(answer, []);
  // Only a whole number or a price is sure to be no version, such as 3.10, and no code, such as 007.
  const isAmount = /^-?(?:0|[1-9][\d,]*)(?:\.0+)?$/.test(key) || (/^-?\d+\.\d+$/.test(key) && /\p{Sc}/u.test(answer));
  // The key leaves its unit to the question, so the answer may name it.
  const isPlain = /^[-−]?\p{Sc}?-?(?!0\d)[\d,.]+(?: ?%| \p{L}+)?$/u.test(answer);
  if (!isAmount || !isPlain) return false;
  return String(amountsIn(plainCharacters(answer))[0]?.values) === String(Number(key.replaceAll(",", "")));
}

async function judged(answer: string, { right, wrong, question, session }: Grading): Promise<boolean> {
  if (session.entailer) {
    const meansAny = async (references: string[]) => {
      for (const other of references.slice(0, MOST_REFERENCES)) {
        const mayMatch = !numbersDiffer(spellingKey(answer), spellingKey(other));
        if (mayMatch && (await entailEachOther(answer, other, question.text, session))) return true;
      }
      return false;
    };
    return (await meansAny(right.map(display))) && !(await meansAny(wrong));
  }
  const list = (items: Answer[]) => items.slice(0, MOST_REFERENCES).map(display).join("; ");
  const verdict = await askYesOrNo(session, session.prompts.grade(question.text, list(right), list(wrong), answer));
  if (verdict === null) throw failedCall("The judge said neither yes nor no, so this row can't be graded.");
  return verdict;
}
