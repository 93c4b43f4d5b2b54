import { counted, someOf } from "../../util/format.js";
import type { Form } from "../source.js";
import type { Columns } from "./scores.js";

interface TakenColumns extends Columns {
  question: string[];
  shown: string[];
  hidden: string[];
}

const KINDS = {
  choice: "one of each row's own choices",
  multiple: "any number of each row's own choices",
  text: "free text",
  number: "a number",
  fields: "a set of fields",
  claims: "a long text, judged claim by claim",
  calls: "a call of a tool, or a reply in words",
  own: "of the form that its own row was asked in",
};

const listed = (names: string[], most = 12) =>
  someOf(
    names.map((name) => JSON.stringify(name)),
    most,
  );

/** What was taken for what, so that a wrong guess is seen before any row is read. */
export function guessesOf(taken: TakenColumns, form: Form | undefined): string[] {
  const { kind, choices } = form ?? ({ kind: "own", choices: undefined } as const);
  const { question, shown, hidden, answerColumn, confidenceColumn } = taken;
  const confidences = confidenceColumn ? `, and its confidences in ${listed([confidenceColumn])}` : "";
  const labels = choices?.map(({ label }) => label);
  return [
    answerColumn === undefined
      ? "No column holds a model's answers."
      : `The model's answers are in ${listed([answerColumn])}${confidences}.`,
    taken.scoreColumn ? `The scores for the label that is sought are in ${listed([taken.scoreColumn])}.` : [],
    labels
      ? `An answer is ${kind === "choice" ? "one" : "any number"} of ${counted(labels.length, "label")}: ${listed(labels)}.`
      : `An answer is ${KINDS[kind]}.`,
    `The reviewer sees ${listed([...question, ...shown], 30)}.`,
    hidden.length > 0 ? `Held back, since that could give the answer away: ${listed(hidden, 30)}.` : [],
  ].flat();
}
