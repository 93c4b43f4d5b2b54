// What programs and models write where they have no answer. Such a row is read, so a mistake here costs only reading.
import { DECLINES } from "../../parse/declines.js";

const ERROR_TEXT =
  /^\W{0,2}(?:[\w.]*(?:error|exception)\b(?: code)?\W? ?(?:[:(]|- |\d{3}\b)|traceback \(|(?:http )?[45]\d\d\W+(?:too many|internal|bad |service|unauth|gateway)|request (?:timed out|failed)|rate limit (?:exceeded|reached))/i;

/** The message of a call that failed, in any kind of column. */
export function isErrorText(text: string): boolean {
  return ERROR_TEXT.test(text);
}

const LACKS_ANSWER =
  /^(?:no (?:label|answer|response|output|result|prediction)|un(?:label+ed|pars\w+|answered)|(?:pars\w+|llm|model|json|format) (?:error|fail\w*)|invalid (?:label|answer|response|output|json|format)|fail\w* to (?:pars|classif|label)\w*)$/;
const FAILURE_WORD =
  /\b(?:err|errors?|exception|fail\w*|invalid|time ?out|timed out|unknown|missing|empty|null|none|n a|refus\w+|blocked|filtered|skip\w*|abstain\w*|truncated|tbd|todo)\b/;
/** Below this share of the rows, a bare "error" is more likely a failure than a label. */
const RARE = 0.05;

const wordsIn = (text: string) =>
  text
    .replace(/(?<=\p{Ll})(?=\p{Lu})/gu, " ")
    .replace(/[^\p{L}\p{N}]+/gu, " ")
    .trim()
    .toLowerCase();

/** How a value is written, apart from its words. */
function styleOf(text: string): string {
  if (/^(?:[<[(]|__).*(?:[>\])]|__)$/.test(text)) return "wrapped";
  if (!/\p{L}/u.test(text)) return /\d/.test(text) ? "number" : "marks";
  return /\p{Ll}/u.test(text) ? "words" : "capitals";
}

/**
 * Returns a test for the values of a column of labels that stand for a failure. Words such as "error" are real labels
 * too, so those count only where they are rare, or are written unlike the rest.
 */
export function failureTest(counts: Map<string, number>): (text: string) => boolean {
  const styles = new Map<string, number>();
  let total = 0;
  for (const [text, count] of counts) {
    total += count;
    if (!FAILURE_WORD.test(wordsIn(text))) styles.set(styleOf(text), (styles.get(styleOf(text)) ?? 0) + count);
  }
  return (text) => {
    const [words, style] = [wordsIn(text), styleOf(text)];
    if (isErrorText(text) || LACKS_ANSWER.test(words) || DECLINES.test(text)) return true;
    const isRare = (counts.get(text) ?? 0) < RARE * total;
    if (style === "marks") return /^[-?._]+$/.test(text) && (styles.get(style) ?? 0) < total / 2;
    const isOdd = (styles.get(style) ?? 0) < RARE * total;
    if (style === "wrapped" && isOdd) return true;
    return FAILURE_WORD.test(words) && (isOdd || (isRare && /^(?:err|exc|fail|inval|time|refus)\w*$/.test(words)));
  };
}
