// Two answers are equal by their answer type's rule, and by no other.
import { isSameQuantity } from "../../answers/number.js";
import { isAcceptedForm } from "../../answers/text.js";
import { sameFields } from "../../compare/fields.js";
import { labelKey } from "../../core/labels.js";
import { display, type Json } from "../../util/json.js";
import { at } from "../../util/lists.js";
import { answerKey } from "../job.js";
import type { Form, Item, Source } from "../source.js";
import type { Label } from "../state.js";
import { callsIn, sameCalls } from "./calls.js";

function isSame(label: Json, item: Item, { kind }: Form): boolean {
  const { answer, question } = item;
  if (answer === null) return false;
  if (kind === "calls") {
    const [mine, theirs] = [callsIn(answer), callsIn(label)];
    if (mine.length + theirs.length > 0) return sameCalls(mine, theirs);
    return isSame(label, item, { kind: typeof answer === "object" ? "fields" : "text" });
  }
  // Each way round, since a value that one of them lacks is a difference too.
  if (kind === "fields") return sameFields(answer, label) && sameFields(label, answer);
  if (kind === "number") return isSameQuantity(answer, label);
  return kind === "text" && isAcceptedForm(display(answer), display(label), question);
}

/** Whether two people's answers to a row say the same. No two write the same words, so two rewritings of a text do. */
export function agreeOn({ items, form: shared }: Source, row: number, first: Label, second: Label): boolean {
  const item = at(items, row);
  const form = item.form ?? shared;
  if (first.key === second.key) return true;
  const isChoice = form.choices ?? item.choices;
  if (isChoice || [first.key, second.key].includes(answerKey(item.answer))) return false;
  const isWords =
    ["text", "claims", "calls"].includes(form.kind) &&
    [first, second].every(({ answer }) => typeof answer === "string");
  return isWords || isSame(second.answer, { ...item, answer: first.answer }, form);
}

/** Returns a function that gives a label's key: that of the model's answer wherever the two are the same. */
export function keyFinder({ items, form }: Source): (row: number, label: Json) => string | null {
  const added = new Map<string, string>();
  const offered = new Set(form.choices?.map(({ value }) => answerKey(value)));
  return (row, label) => {
    if (label === null) return null;
    const [item, key] = [at(items, row), answerKey(label)];
    if (isSame(label, item, item.form ?? form)) return answerKey(item.answer);
    if (form.kind !== "choice" || !form.isOpen || offered.has(key)) return key;
    // A label that the model never gave keeps the spelling that it first came in.
    if (!added.has(labelKey(key))) added.set(labelKey(key), key);
    return added.get(labelKey(key)) ?? key;
  };
}
