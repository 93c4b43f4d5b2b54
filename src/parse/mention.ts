import { maxBy } from "../core/lists.js";
import type { Choice, Variant } from "../core/question.js";
import { DECLINES } from "./answer-line.js";
export type Shown = Pick<Variant, "choices" | "lettered" | "question">;

const DOUBT =
  /\b(?:not?|never|neither|nor|non|não|except|incorrect|wrong|unlikely|hardly|doubt\w*|rul\w+ out|if|whether|unless|or|than|least|similar|compared?|opposite|tempt\w+|trap|distractor|mistake\w*)\b|n['’]t\b|\?/i;
/** The words before a verdict that ends its sentence: "The tone is clearly", "I would classify it as". */
const LEADS_TO_VERDICT =
  / (?:is|are|be|was|as|it['’]s|say|under|belongs (?:to|in|with)|(?:go|goes|routed?|sent?) (?:it )?to|ist|est|es|é|è)(?: (?:an?|the|clearly|probably|definitely|most|likely|mostly|overall|very|quite|therefore))* $/;
const FILLER = new Set(
  "a an the it they this that is are was were be to of in by for so probably clearly likely most".split(" "),
);

export function normalize(text: string): string {
  return text
    .toLowerCase()
    .replace(/[\s_]+/g, " ")
    .replace(/^[ *`"'“]+|[ *`"'”.!。！]+$/g, "");
}

/**
 * The one choice that a plain sentence gives as its verdict. The sentence must lead up to it ("It has to be zinc.") or
 * say nothing else but the question's own words ("Plants take in carbon dioxide."). Any other mention may be a denial,
 * unless the line `isStated` as the answer and starts with it.
 */
export function onlyMention(line: string, { choices, question }: Shown, isStated = false): Choice | null {
  const words = (text: string) =>
    ` ${normalize(text)
      .replace(/[,;:*"`?]|\.(?!\d)/g, " ")
      .replace(/ +/g, " ")
      .trim()} `;
  const sentence = words(line);
  const mentioned = choices.filter(
    ({ label, answer }) => typeof answer === "string" && label.length > 1 && sentence.includes(words(label)),
  );
  const longest = maxBy(mentioned, ({ label }) => label.length);
  if (!longest || !mentioned.every(({ label }) => words(longest.label).includes(words(label)))) return null;
  const [before = "", after = ""] = sentence.split(words(longest.label));
  const rest = `${before} ${after}`;
  const namesALetter = /^\W*[A-Z][.):]/.test(line);
  if (namesALetter || line.includes("?") || DOUBT.test(rest) || DECLINES.test(rest)) return null;
  const asked = new Set(words(question).split(" "));
  const echoes = rest.split(" ").every((word) => asked.has(word) || FILLER.has(word));
  const concludes =
    LEADS_TO_VERDICT.test(`${before} `) && /^(?:$|(?:because|since|team|category|overall)\b)/.test(after);
  return echoes || concludes || (isStated && !before) ? longest : null;
}
