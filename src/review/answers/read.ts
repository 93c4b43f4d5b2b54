// Reads a cell as an answer of a form, by the rules that `score` reads a given answer with.
import { readGiven } from "../../answers/given.js";
import { NUMBER } from "../../answers/number.js";
import { verdictOf } from "../../core/labelled.js";
import { findLabel, isMissingValue, tidyLabel } from "../../core/labels.js";
import type { Question } from "../../core/question.js";
import { labelsIn } from "../../files/label-cells.js";
import { extractJson } from "../../parse/json.js";
import { parseCell } from "../../tables/python.js";
import { cellText, isObject, type Json } from "../../util/json.js";
import type { Choice, Form, Item } from "../source.js";
import { callsIn } from "./calls.js";
import { isErrorText } from "./failures.js";

export const YES_OR_NO: Choice[] = [
  { label: "Yes", value: true },
  { label: "No", value: false },
];

export function isBlank(cell: Json): boolean {
  return cellText(cell) === "" || isMissingValue(cellText(cell));
}

/** The list or the object that a cell spells, or else the cell. */
export function parsed(cell: Json): Json {
  return typeof cell === "string" && /^\s*(?:[[{]|```)/.test(cell)
    ? (parseCell(cell) ?? extractJson(cell) ?? cell)
    : cell;
}

/** It gives null for a cell that holds no answer which can stand. A row may have its own choices or form. */
export type AnswerReader = (cell: Json, item?: Own) => Json;
type Own = Partial<Pick<Item, "choices" | "form" | "answer">>;

export function answerReader(form: Form): AnswerReader {
  const shared = form.choices && chooser(form.choices);
  return (cell, { choices: own, form: its, answer } = {}) => {
    if (its) return answerReader(its)(cell, { choices: own, answer });
    if (form.kind === "calls") return replyIn(cell, form, answer);
    if (form.kind === "fields") return typeof parsed(cell) === "object" ? parsed(cell) : null;
    const choose = shared ?? (own && chooser(own));
    if (!choose) {
      const isNone = form.kind === "number" && NUMBER.fromUser(cell, []) == null;
      return isBlank(cell) || isErrorText(cellText(cell)) || isNone ? null : cell;
    }
    if (form.kind !== "multiple")
      return (choose.named(cellText(cell)) ?? choose.inReply(cellText(cell)))?.value ?? null;
    if (isBlank(cell)) return null;
    const listed = choose.named(cellText(cell)) ? [cellText(cell)] : labelsIn(cell);
    const chosen = listed.filter((one) => choose.named(one) || one.toLowerCase() !== "none").map(choose.named);
    const all = form.choices ?? own ?? [];
    if (chosen.includes(undefined)) return choose.allInReply(cellText(cell));
    return all.filter((choice) => chosen.includes(choice)).map(({ value }) => value);
  };
}

/** Bare arguments are for the tool that the model called. */
function replyIn(cell: Json, { shape }: Form, modelAnswer?: Json): Json {
  const [value, [call, second]] = [parsed(cell), callsIn(modelAnswer)];
  if (callsIn([value].flat()).length > 0) return [value].flat();
  if (call && !second && isObject(value) && !shape?.keys) return [{ name: call.name, arguments: value }];
  return isBlank(cell) ? null : shape?.type ? cell : value;
}

/** Reads what a reviewer said, which may be a label that the model never gave. Undefined if it fits no choice. */
export function labelReader(form: Form): (said: Json, item?: Own) => Json | undefined {
  const read = answerReader(form);
  const shared = form.choices && chooser(form.choices);
  const orNew = (one: Json) => shared?.named(cellText(one))?.value ?? (typeof one === "string" ? tidyLabel(one) : one);
  return (said, { choices: own, form: its, answer } = {}) => {
    if (its) return labelReader(its)(said, { choices: own, answer });
    if (said === null || (cellText(said) === "" && form.kind !== "claims")) return null;
    if (form.kind === "fields") return parsed(said);
    if (form.kind === "calls") return replyIn(said, form, answer);
    if (!form.choices && !own) return said;
    if (!form.isOpen) return read(said, { choices: own }) ?? undefined;
    return form.kind === "multiple" ? (read(said) ?? labelsIn(said).map(orNew)) : orNew(said);
  };
}

function chooser(choices: Choice[]) {
  const [values, labels] = [choices.map(({ value }) => cellText(value)), choices.map(({ label }) => label)];
  const among = (texts: string[], text: string) => choices[texts.indexOf(findLabel(text, texts) ?? "")];
  const question = (type: Question["type"]): Question => ({
    ...{ text: "", type, history: [], examples: [] },
    choices: labels.map((label) => ({ label, answer: label })),
  });
  const isReply = (text: string) => text !== "" && !isErrorText(text);
  return {
    named: (text: string) =>
      choices === YES_OR_NO
        ? choices.find(({ value }) => value === verdictOf(text))
        : (among(values, text) ?? among(labels, text)),
    inReply: (text: string) =>
      isReply(text) ? choices[labels.indexOf(readGiven(text, question("choice")) as string)] : undefined,
    allInReply(text: string): Json {
      const found = isReply(text) && readGiven(text, question("multiple"));
      return Array.isArray(found)
        ? choices.filter(({ label }) => found.includes(label)).map(({ value }) => value)
        : null;
    },
  };
}
