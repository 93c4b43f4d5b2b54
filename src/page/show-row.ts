import { compareFields } from "../compare/fields.js";
import { SourceText } from "../compare/source-text.js";
import { messageOf } from "../core/errors.js";
import type { Claim } from "../core/result.js";
import type { FileSource } from "../review/file/open.js";
import { answerKey } from "../review/job.js";
import type { Choice, Form, Item, Source } from "../review/source.js";
import type { Label, State } from "../review/state.js";
import { clip } from "../util/format.js";
import { display, isObject, type Json, own } from "../util/json.js";
import { at } from "../util/lists.js";
import type { Decision, FieldNote, RowView } from "./view.js";

/** A row's form, with its own choices, or with the labels that the person has added to the shared ones. */
export function formFor({ form, items }: Source, row: number, { labels }: State): Form {
  const choices = form.choices ?? at(items, row).choices;
  if (!choices) return form.kind === "choice" || form.kind === "multiple" ? { ...form, kind: "text" } : form;
  if (!form.isOpen) return { ...form, choices };
  const all = new Map(choices.map((choice) => [answerKey(choice.value), choice]));
  const offer = (value: Json) => {
    if (value !== null && !all.has(answerKey(value))) all.set(answerKey(value), { label: display(value), value });
  };
  for (const { answer } of labels.values()) Array.isArray(answer) ? answer.forEach(offer) : offer(answer);
  return { ...form, choices: [...all.values()] };
}

/** A suggestion sways the person who sees it. So where the answer is a choice, it is hidden. */
export function showRow(source: FileSource, index: number, state: State): RowView {
  const item = at(source.items, index);
  const { place, question, context, history, answer, confidence } = item;
  const form = formFor(source, index, state);
  const isBlind = form.choices !== undefined;
  return {
    index,
    id: item.name,
    columns: Object.entries(item.columns ?? {}).flatMap(([name, text]) => (text ? { name, text } : [])),
    ...{ place, question, context, history, form, isBlind },
    files: (item.files ?? []).map((file, position) => showFile(source, file, `files/${index}/${position}`)),
    earlier: state.undone.get(index)?.answer ?? undefined,
    ...(!isBlind && answer !== null && { suggestion: answer, confidence }),
    ...(form.kind === "fields" && { fields: fieldNotes(item) }),
    ...(form.kind === "claims" && { claims: claimsIn(item) }),
  };
}

function showFile(source: FileSource, file: string, address: string): RowView["files"][number] {
  const name = file.startsWith("data:") ? "The attached file" : file;
  try {
    return { name, address, isPdf: source.attachment(file).mediaType === "application/pdf" };
  } catch (error) {
    return { name, problem: messageOf(error) };
  }
}

function fieldNotes({ answer, fields = {}, context, question, files = [] }: Item): FieldNote[] {
  const text = new SourceText(context ?? question);
  return compareFields(answer, []).map(({ path, steps, answer: value }) => {
    const isWritten = typeof value === "number" || (typeof value === "string" && value.trim() !== "");
    const found = isWritten && text.find(value);
    // A value may stand in a picture, where it can't be looked for.
    const source = found || (isWritten && files.length === 0 ? null : undefined);
    return { id: JSON.stringify(steps), confidence: own(fields, path)?.confidence, source };
  });
}

/** Each claim is looked for by its text, since a spreadsheet may have changed the answer's spaces. */
function claimsIn({ answer, claims = [] }: Item): Claim[] {
  let end = 0;
  return claims.flatMap((claim) => {
    const start = isObject(claim as unknown) && claim.text ? display(answer).indexOf(claim.text, end) : -1;
    if (start < 0) return [];
    end = start + claim.text.length;
    return { ...claim, start, end };
  });
}

export function showDecision({ items, form }: Source, row: number, label: Label): Decision {
  const { question, context, files, place, answer, choices = form.choices } = at(items, row);
  const verdict = label.key === null ? "skipped" : label.key === answerKey(answer) ? "kept" : "corrected";
  return {
    row,
    text: clip(question || context || (files?.[0]?.startsWith("data:") ? place : (files?.[0] ?? place)), 200),
    answer:
      label.key === null || ["fields", "claims"].includes(form.kind) ? "" : clip(named(label.answer, choices), 200),
    verdict: choices && label.key !== null ? undefined : verdict,
  };
}

function named(answer: Json, choices: Choice[] = []): string {
  const labelOf = (one: Json) =>
    choices.find(({ value }) => answerKey(value) === answerKey(one))?.label ?? display(one);
  return [answer].flat().map(labelOf).join(", ") || "none";
}
