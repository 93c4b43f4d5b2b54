import { inputError, option } from "../core/errors.js";
import type { Choice } from "../core/question.js";
import { extractQuantity } from "../parse/number.js";
import { display } from "../util/json.js";
import { range, sum } from "../util/lists.js";
import { type AnswerType, replyWith } from "./answer-type.js";

const MOST_RATINGS = 101;

export function endsOf(ratings: Choice[]): [number, number] {
  return [Number(ratings[0]?.answer), Number(ratings.at(-1)?.answer)];
}

/** A scale, given as "1-5" or [1, 5], as one choice for each rating. */
export function ratingsOf(scale: string | readonly number[]): Choice[] {
  const [lowest = Number.NaN, highest = Number.NaN] =
    typeof scale === "string"
      ? (/^\s*(-?\d+) ?(?:[-–:]|to|\.\.) ?(-?\d+)\s*$/.exec(scale)?.slice(1).map(Number) ?? [])
      : scale;
  if (!(Number.isInteger(lowest) && Number.isInteger(highest) && lowest < highest && highest - lowest < MOST_RATINGS))
    throw inputError(`${option("scale")} takes two whole numbers, the lower first and at most 100 apart, as in 1-5.`);
  return range(highest - lowest + 1).map((step) => ({ label: String(lowest + step), answer: lowest + step }));
}

/** The rating in a text, once what it says of the scale itself is taken out. One that is off the scale is none. */
function ratingIn(text: string, choices: Choice[], input = ""): number | undefined {
  const [lowest, highest] = endsOf(choices);
  const bare = text
    .replace(
      new RegExp(
        `(?:(?:on an?|scale of|scale from|from|between) |\\()${lowest} ?(?:to|and|[-–]) ?${highest}\\b\\)?`,
        "gi",
      ),
      "",
    )
    .replace(new RegExp(`(?<=\\d\\W{0,2}(?: stars?| points?)?) ?(?:/|out of|of) ?${highest}\\b(?![.,]\\d)`, "gi"), "")
    .replace(/(?<=\d) ?%/g, highest === 100 ? "" : " or ")
    // Any other fraction is a rating on another scale.
    .replace(/(?<=\d) ?\/ ?(?=\d)/g, " or ");
  const rating = extractQuantity(bare, "", input)?.value;
  return choices.some(({ answer }) => answer === rating) ? (rating as number) : undefined;
}

/** A whole-number rating, such as a model gives when it is used as a judge. */
export const SCALE: AnswerType = {
  needs: "scale",
  templates: (prompts) => prompts.openTemplates,
  hidesChoices: true,
  // Many tokenizers write 10 as 1 and 0, whose first token would pass for a rating of 1.
  fitsOneToken: ({ choices }) => choices.every(({ label }) => label.length === 1),
  format: (asking) => replyWith(asking.prompts.ratingForm(...endsOf(asking.question.choices)), asking),
  fromReply: (text, shown, { choices }) => ratingIn(text, choices, shown.question),
  fromUser: (value, choices) => ratingIn(display(value).replace(/(?<=\d),0+$/, ""), choices),
  expected: "a whole number on the scale",
  extras(distribution) {
    const weight = sum(distribution.map(({ probability }) => probability));
    const total = sum(distribution.map(({ answer, probability }) => Number(answer) * probability));
    return { mean: weight > 0 ? Number((total / weight).toPrecision(12)) : null };
  },
  grading: "choice",
  isRight: (answer, { right }) => right.includes(answer),
};
