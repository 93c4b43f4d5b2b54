import type { Answer, Question } from "../core/question.js";
import { statedAnswer } from "../parse/answer-line.js";
import { splitConfidence } from "../parse/confidence.js";
import { DECLINES } from "../parse/declines.js";
import { extractQuantity } from "../parse/number.js";
import { linesOf, withoutQuoted, wordsOf } from "../parse/own-words.js";
import type { Json } from "../util/json.js";
import { maxBy } from "../util/lists.js";
import { answerType, parseAnswer } from "./table.js";

/** A sentence that ends in its verdict: "The sentiment is positive", "I would classify it as spam". */
const LEADS_TO_VERDICT = / (?:is|are|be|as|s|to|under)(?: (?:an?|the|clearly|mostly|overall))* $/;
const DOUBT = / (?:not?|never|neither|nor|t|unlikely|hardly|if|whether|unless|or|than|but|wrong|opposite|similar) /;

/**
 * A given answer in the form that the variants' answers take, and the question with the unit that it names.
 * A long answer that is checked claim by claim stays whole.
 */
export function withGiven(
  question: Question,
  value?: Json,
  what = "The given answer",
): { question: Question; given?: Answer } {
  if (value === undefined) return { question };
  if (typeof value !== "string" || question.type === "long")
    return { question, given: parseAnswer(value, question, what) };
  const given = readGiven(value, question) ?? parseAnswer(value, question, what);
  const givenUnit = question.type === "number" ? quantityOf(value, question)?.unit : undefined;
  return { question: { ...question, ...(givenUnit && { givenUnit }) }, given };
}

/**
 * Reads a given text as a variant's reply is read. Undefined if it holds no answer. It was never asked for our form and
 * can't be asked again, so it may also end in a plain sentence that gives its choice or its number.
 */
export function readGiven(text: string, question: Question): Answer | undefined {
  const { choices, type, schema } = question;
  const { fromUser, fromReply } = answerType(question);
  const exact = type === "text" ? undefined : fromUser(text, choices);
  const reply = schema ? text : splitConfidence(text).rest;
  // Free text without labels is the answer as it stands.
  if (type === "text" && reply === text && statedAnswer(text, () => true) === undefined) return text;
  // It saw none of our letters, and its question's own words are no reason to doubt it.
  const read = exact ?? fromReply(reply, { choices, lettered: false, question: "" }, question);
  if (read != null || type === "text" || schema) return read ?? undefined;
  const stated = statedAnswer(reply, (span) => fromUser(span, choices) ?? null, "", choices.length > 0);
  if (stated !== undefined) return stated ?? undefined;
  return type === "number"
    ? quantityOf(text, question)?.value
    : type === "multiple"
      ? undefined
      : verdictOf(reply, question);
}

function quantityOf(text: string, question: Question) {
  const { rest } = splitConfidence(text);
  const isLabelled = statedAnswer(rest, () => true) !== undefined;
  return extractQuantity(isLabelled ? rest : (linesOf(withoutQuoted(rest)).at(-1) ?? ""), question.text);
}

/** The one choice that a text names, if a sentence without a word of doubt ends in it. */
function verdictOf(text: string, { choices }: Question): Answer | undefined {
  const own = text.replace(/["“']([^"“”':\n]{1,80})["”']/g, "$1");
  const sentences = withoutQuoted(own).split(/[.!\n](?!\d)|,? (?=because |since )/);
  const named = choices.filter(({ label }) => wordsOf(own).includes(wordsOf(label)));
  const choice = maxBy(named, ({ label }) => label.length);
  if (!choice || !named.every(({ label }) => choice.label.includes(label)) || DECLINES.test(own)) return undefined;
  const label = choice.label.toLowerCase();
  const endsInIt = (sentence: string) => {
    const plain = sentence.toLowerCase().replaceAll("*", "").trim();
    const before = wordsOf(plain.slice(0, -label.length));
    return plain.endsWith(` ${label}`) && LEADS_TO_VERDICT.test(before) && !DOUBT.test(before);
  };
  return sentences.some(endsInIt) ? (choice.answer ?? undefined) : undefined;
}
