import { LETTERS } from "../core/limits.js";
import type { Answer, Choice } from "../core/question.js";
import { extractLabels } from "../parse/labels.js";
import { answersOf, pool, sameAnswer, tidy } from "../pool/mean.js";
import { display, type Json } from "../util/json.js";
import { mapValues, maxBy, sum } from "../util/lists.js";
import { type AnswerType, replyWith } from "./answer-type.js";
import { findChoice } from "./choice.js";

/** A set of labels is always listed in the question's own order, so that equal sets are equal lists. */
function inOrder(chosen: Pick<Choice, "answer">[], choices: Choice[]): Answer {
  const answers = new Set(chosen.map(({ answer }) => answer));
  return answersOf(choices.filter(({ answer }) => answers.has(answer)));
}

/** Each list is asked about every label, so its members are looked up and not searched. */
const members = new WeakMap<Json[], Set<Json>>();

function holds(list: unknown, label: Json): boolean {
  if (!Array.isArray(list)) return false;
  const set = members.get(list) ?? new Set(list);
  members.set(list, set);
  return set.has(label);
}

/** Any number of the labels may apply. Each label gets a confidence, and so does the set. */
export const MULTIPLE: AnswerType = {
  needs: "choices",
  templates: (prompts) => prompts.labelsTemplates,
  fitsOneToken: () => false,
  show(answer, choices, lettered) {
    const shown = choices.flatMap((choice, place) =>
      holds(answer, choice.answer) ? (lettered && LETTERS[place]) || choice.label : [],
    );
    return shown.join(lettered ? ", " : "; ") || "none";
  },
  format: (asking) => replyWith(asking.lettered ? asking.prompts.lettersForm : asking.prompts.labelsForm, asking),
  fromReply(text, variant, { choices }) {
    const chosen = extractLabels(text, variant);
    return chosen ? inOrder(chosen, choices) : undefined;
  },
  fromUser(value, choices) {
    const isText = typeof value === "string";
    // A user's letters follow the order that the user gave, which is the question's own.
    const read = (lettered: boolean) => (isText ? extractLabels(value, { choices, lettered, question: "" }) : null);
    const chosen = read(false) ?? read(true) ?? [value].flat().map((one) => findChoice(display(one).trim(), choices));
    return chosen.every((choice) => choice !== undefined) ? inOrder(chosen, choices) : undefined;
  },
  expected: 'a list of the labels, or "none"',
  async pool(readings, { choices }, { given }) {
    const { distribution } = pool(readings);
    const support = (set: Answer | null, label: Json) =>
      tidy(
        sum(
          distribution.map(({ answer, probability }) => (holds(answer, label) === holds(set, label) ? probability : 0)),
        ),
      );
    // Of the sets with the most weight, the answer is the one that the others agree with on most labels.
    const leaders = distribution.filter(({ probability }) => probability === distribution[0]?.probability);
    const labels = answersOf(choices);
    const best = given ?? maxBy(leaders, ({ answer }) => sum(labels.map((label) => support(answer, label))))?.answer;
    const fields = labels.map((label) => [
      String(label),
      { answer: holds(best, label), confidence: support(best ?? null, label) },
    ]);
    return { ...pool(readings, best), fields: best ? Object.fromEntries(fields) : {} };
  },
  grading: "labels",
  isRight: (answer, { right }) => right.some((set) => sameAnswer(set, answer)),
  gradeFields: ({ fields }, { right }) =>
    fields &&
    mapValues(fields, ({ answer, confidence }, label) => ({ confidence, correct: answer === holds(right[0], label) })),
};
