import { isAddress } from "../attachments/attach.js";
import { compareFields } from "../compare/fields.js";
import { messageOf } from "../core/errors.js";
import { callsIn } from "../review/answers/calls.js";
import { claimsIn } from "../review/answers/claims.js";
import type { FileSource } from "../review/file/open.js";
import { answerKey } from "../review/job.js";
import type { Choice, Form, Item, Source } from "../review/source.js";
import type { Label, State } from "../review/state.js";
import { clip } from "../util/format.js";
import { display, type Json, own } from "../util/json.js";
import { at } from "../util/lists.js";
import type { Decision, FieldNote, RowView } from "./view.js";

type Shown = Source & Pick<FileSource, "attachment">;

/** A row's form, with its own choices, or with the labels that the person has added to the shared ones. */
export function formFor({ form: shared, items }: Source, row: number, { labels }: State): Form {
  const form = at(items, row).form ?? shared;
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
export function showRow(source: Shown, index: number, state: State): RowView {
  const item = at(source.items, index);
  const { place, question, context, history, turns, answer, confidence } = item;
  const form = formFor(source, index, state);
  const isLabelInWords =
    form.kind === "calls" && (form.shape?.item ?? form.shape)?.options && callsIn(answer).length === 0;
  const isBlind = Boolean(form.choices || isLabelInWords);
  return {
    index,
    id: item.name,
    columns: Object.entries(item.columns ?? {}).flatMap(([name, text]) => (text ? { name, text } : [])),
    ...{ place, question, context, history, turns, form, isBlind },
    files: (item.files ?? []).map((file, position) => showFile(source, file, `files/${index}/${position}`)),
    earlier: state.undone.get(index)?.answer ?? undefined,
    ...(!isBlind && answer !== null && { suggestion: answer, confidence }),
    ...(form.kind === "fields" && { fields: fieldNotes(item, answer) }),
    ...(form.kind === "calls" && !isBlind && { fields: callNotes(item) }),
    ...(form.kind === "claims" && { claims: claimsIn(item) }),
  };
}

function showFile(source: Shown, file: string, address: string): RowView["files"][number] {
  const name = file.startsWith("data:") ? "The attached file" : file;
  if (isAddress(file) && name === file)
    return { name, problem: "The model was given this by its address, so it isn't here." };
  try {
    return { name, address, isPdf: source.attachment(file).mediaType === "application/pdf" };
  } catch (error) {
    return { name, problem: messageOf(error) };
  }
}

/** `steps` lead to the value that holds the fields, and `within` is how their paths start. */
function fieldNotes({ fields = {} }: Item, value: Json, steps: (string | number)[] = [], within = ""): FieldNote[] {
  return compareFields(value, [], within, steps).map(({ path, steps, answer }) => {
    const { confidence, source, others } = own(fields, path) ?? {};
    return { id: JSON.stringify(steps), answer, confidence, source, others };
  });
}

/** The paths of one call's arguments are bare. With more calls, they start with the tool and the call's place among its own. */
function callNotes(item: Item): FieldNote[] {
  const calls = callsIn(item.answer);
  if (calls.length === 0) return fieldNotes(item, item.answer, ["words", ""]);
  return calls.flatMap(({ name, arguments: values }, place) => {
    const nth = calls.slice(0, place).filter((one) => one.name === name).length;
    return fieldNotes(item, values, [place, name], calls.length > 1 ? `${name}[${nth}]` : "");
  });
}

export function showDecision({ items, form: shared }: Source, row: number, label: Label): Decision {
  const { name, question, context, files, place, answer, form = shared, choices = form.choices } = at(items, row);
  // A question that the next row has too is an instruction, and doesn't tell the two apart.
  const isShared = (items[row + 1] ?? items[row - 1])?.question === question;
  const file = files?.[0]?.startsWith("data:") ? undefined : files?.[0];
  const text = (isShared ? context || file || question : question || context || file) || place;
  const verdict = label.key === null ? "skipped" : label.key === answerKey(answer) ? "kept" : "corrected";
  return {
    row,
    text: clip([name && clip(name, 24), text].filter(Boolean).join(" · "), 200),
    answer:
      label.key === null || ["fields", "claims"].includes(form.kind) ? "" : clip(named(label.answer, choices), 200),
    verdict: choices && label.key !== null ? undefined : verdict,
  };
}

function named(answer: Json, choices: Choice[] = []): string {
  const labelOf = (one: Json) =>
    choices.find(({ value }) => answerKey(value) === answerKey(one))?.label ?? display(one);
  const tools = callsIn(answer).map(({ name }) => name);
  return (tools.length > 0 ? tools : [answer].flat()).map(labelOf).join(", ") || "none";
}
