import { canonicalJson } from "../util/json.js";
import { asLines, isEcho, linesOf, withoutQuoted } from "./own-words.js";

const ANSWER =
  "answer|antwort|antwoord|réponse|respuesta|resposta|risposta|odpowiedź|svar|cevap|jawaban|ответ|відповідь|उत्तर|الإجابة|الجواب|答案|答え|回答|정답|답변";
const SENTENCE_START = String.raw`(?:^|(?<=[.!?。] ?))[ \t#*_•,;/|-]{0,8}(?:\d\. )?[*_]{0,3}(?:(?:so|thus|therefore|hence),? )?`;
const WHICH = "(?:(?:the|my|die|la) )?[*_]{0,3}(?:(?:final|correct|best|overall) )?";
const COLON = "[*_]{0,3} ?[:：]";
/** The form that was asked for, in any language and markup. */
const LABEL = String.raw`${SENTENCE_START}${WHICH}(?:${ANSWER})(?: finale?)?${COLON}|<answer>|\\boxed\s?\{`;
/** These stand in for it in a reply that has no such label. */
const STAND_IN = String.raw`${SENTENCE_START}${WHICH}(?:(?:${ANSWER})(?: (?:is|ist|est|es)\b(?: therefore)?|[是は])[*_]{0,3}:?|(?:option|choice|labels?|category|classification|sentiment|verdict|rating|score)${COLON})|^(?:A:|####)(?= ?[-$]{0,2}\.?\d.*$(?![^]))`;
const MARKERS = [LABEL, STAND_IN].map((pattern) => new RegExp(pattern, "gimu"));
const TAKES_BACK =
  /[.!\n][ *_(]{0,4}(?:(?:but |no, )?wait\b|oops\b|actually\b|correct(?:ion|ed):|on (?:reflection|second thought)|scratch that|I was wrong\b|no, I mis)/i;
/** As the last line, it takes back whatever came before. */
const GIVES_UP = /\b(?:cannot|can['’]t|unable to) (?:provide|give) an? (?:\w+ )?answer\b/i;
/** A short first line, and further on a line that sets a new task, such as "Text: …" or a question. */
const RUNS_ON =
  /^(?:\S+ ){0,7}\S+\n(?:.*\n){0,20}?\s*\n?(?:(?![*#\s]*(?:reason|expla|step|thought))[\p{L}\d *#]{1,24}[:：][^=]*|.*[?？]\s*)$/iu;
const LONGEST_STATEMENT = 2000;
const MOST_STATEMENTS = 50;

/** It gets the span that holds an answer, which is one line or a box's contents, and all the text from there on. */
type Parse<T> = (span: string, all: string) => T | null;

/**
 * The answer that a reply states in its own words. Undefined if it states none. Null if that can't be read, or if the
 * reply has no clear last word. `input` is the text that the model was asked about. With `hasChoices`, `parse` accepts
 * only those, so that a line which it can read is no step of the reasoning.
 */
export function statedAnswer<T>(reply: string, parse: Parse<T>, input = "", hasChoices = false): T | null | undefined {
  const text = asLines(reply);
  const own = withoutQuoted(text);
  const markers = MARKERS.map((pattern) => [...own.matchAll(pattern)]).find((found) => found.length > 0) ?? [];
  if (markers.length > MOST_STATEMENTS) return null;
  const statements = markers.map(({ 0: marker, index }, place) => {
    const [span, all] = spanAfter(marker, text.slice(index + marker.length));
    const isTakenBack = TAKES_BACK.test(own.slice(index, markers[place + 1]?.index));
    const answer = isTakenBack || span.length > LONGEST_STATEMENT ? null : parse(span, all);
    return { answer, marker, span, all, before: text.slice(0, index) };
  });
  const last = statements.at(-1);
  if (!last) return undefined;
  // Answers that conflict are none, unless the model ends by going back to the first that it let stand.
  const opening = openingAnswer(text.slice(0, markers[0]?.index), parse, hasChoices);
  const first = opening ?? statements.find(({ answer }) => answer !== null)?.answer;
  const isSettled = canonicalJson(first) === canonicalJson(last.answer);
  // Without quotation marks, a line is still cited if the input holds it, or if another line leads up to it.
  const isCited =
    (/\p{L}/u.test(last.before + last.all.replace(last.span, "")) && isEcho(last.marker + last.span, input)) ||
    (/^(?!.*answer).*\S \S.*[:：]$/i.test(linesOf(last.before).at(-1)?.slice(-200) ?? "") && last.marker.includes(":"));
  return isSettled && !isCited && !GIVES_UP.test(linesOf(own).at(-1) ?? "") ? last.answer : null;
}

/** The answer that a reply opens with and lets stand, given its text up to the first label. */
function openingAnswer<T>(before: string, parse: Parse<T>, hasChoices: boolean): T | null {
  const [line = ""] = before.split("\n", 1);
  const isAnswer =
    hasChoices || /^\W*\d[\d.,]*\W*$/.test(line.slice(0, 40)) || RUNS_ON.test(before.slice(0, LONGEST_STATEMENT));
  return isAnswer && !TAKES_BACK.test(before) ? answerIn(line, parse) : null;
}

function spanAfter(marker: string, rest: string): [span: string, all: string] {
  const all = marker.endsWith("{") ? insideBraces(rest) : (rest.split("</answer>", 1)[0] ?? "");
  return [/^(?:[*_]{1,3}(?=\s)|\s|\$\$|\\\[)*(.*)/.exec(all)?.[1] ?? "", all];
}

/** The text up to the brace that closes one that is already open. */
function insideBraces(text: string): string {
  let depth = 1;
  for (const { 0: brace, index } of text.matchAll(/(?<!\\)[{}]/g)) {
    depth += brace === "{" ? 1 : -1;
    if (depth === 0) return text.slice(0, index);
  }
  return "";
}

/** The answer that a reply states, or else its first line, where a short reply was asked to put it. */
export function answerIn<T>(reply: string, parse: Parse<T>, input?: string, hasChoices?: boolean): T | null {
  const stated = statedAnswer(reply, parse, input, hasChoices);
  if (stated !== undefined) return stated;
  const text = asLines(reply);
  const [first = ""] = text.split("\n", 1);
  return first.length > LONGEST_STATEMENT || TAKES_BACK.test(text) ? null : parse(first, text);
}
