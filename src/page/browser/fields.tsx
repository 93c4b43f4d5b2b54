import type { ComponentChildren } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { canonicalJson, type Json } from "../../util/json.js";
import { maxBy } from "../../util/lists.js";
import { Answer, type FormProps } from "./answer.js";
import { useDraft } from "./draft.js";
import { controlId, type Editor, nameOf, PartView, SURE } from "./field-parts.js";
import { ALT, isConfirm, isTouch, Key, useRowKeys } from "./keys.js";
import { completed, createFinder, isWritten, likeliestPlaces, type Mark } from "./marks.js";
import { usePaging } from "./paging.js";
import { allParts, type Edits, NO_EDITS, optionsOf, type Part, partsOf } from "./parts.js";
import { Source, textsOf, useSelected } from "./source.js";
import { textOf } from "./typed.js";

/** The fields of a JSON answer, in the order of its schema. */
export function Fields({ row, onLabel }: FormProps) {
  const [edits, onEdits] = useDraft(row, NO_EDITS);
  const root = partsOf(row.earlier ?? row.suggestion, row.form, edits);
  return (
    <FieldsForm
      {...{ row, onLabel, edits, onEdits }}
      title="Correct any field that is wrong."
      roots={[root]}
      answer={root.edited}
    >
      {(view) => view(root)}
    </FieldsForm>
  );
}

/** That of the list which has the focus, or else of the first list. */
function addButton(focused: HTMLElement): HTMLElement | null {
  const own = focused.closest(".group:has(> .add)")?.querySelector<HTMLElement>(":scope > .add");
  return own ?? document.querySelector<HTMLElement>(".fields .add");
}

interface Props extends FormProps {
  title: string;
  roots: Part[];
  /** What would be saved. */
  answer: Json | undefined;
  edits: Edits;
  onEdits(edits: Edits, field?: string): void;
  /** Lays the roots out. */
  children(view: (root: Part) => ComponentChildren): ComponentChildren;
}

/** One or more JSON values beside the row, where each field's value is marked. */
export function FieldsForm({ row, onLabel, title, roots, answer, edits, onEdits, children }: Props) {
  const [focused, onFocus] = useState<string>();
  const selected = useSelected();
  const pane = useRef<HTMLDivElement>(null);
  const { isRead, look, turn } = usePaging(pane);
  const find = useMemo(createFinder, []);
  const notes = useMemo(() => new Map(row.fields?.map((note) => [note.id, note])), []);
  const parts = roots.flatMap(allParts);
  const current = parts.find(({ id }) => id === focused);

  // A label that was taken back may have other items at the model's positions.
  const noteOf = ({ id, value }: Part) => {
    const note = notes.get(id);
    return note && canonicalJson(note.answer) === canonicalJson(Array.isArray(value) ? value.length : (value ?? null))
      ? note
      : undefined;
  };
  // A value may stand in a picture, where it can't be looked for. A call's arguments are often worked out.
  const isMissing = (part: Part) =>
    isWritten(part) &&
    (row.files.length === 0 && row.form.kind === "fields"
      ? textsOf(row).every((text) => find(text, part).length === 0)
      : !part.isEdited && noteOf(part)?.source === null);
  const trust = (part: Part) => (noteOf(part)?.confidence ?? 1) * (isMissing(part) ? 0.5 : 1);
  const isChanged = (part: Part) => (part.isList ? part.inner?.length !== noteOf(part)?.answer : part.isEdited);
  const isDoubtful = (part: Part) => !isChanged(part) && trust(part) < SURE;
  const isFree = selected !== "" && !parts.some(({ text, isEdited }) => isEdited && text === selected);
  /** The other variants' values, words from the source, and what the field held at first. */
  function offersFor(part: Part): { text: string; key?: string }[] {
    if (part.inner || (part !== current && !isDoubtful(part))) return [];
    const others = (noteOf(part)?.others ?? []).map((one, place) => ({ text: textOf(one), key: `${place + 1}` }));
    const isTyped = part.isEdited && typeof part.edited === "string";
    const words = isFree ? selected : isTyped && completed(part.text, textsOf(row));
    const taken = part === current && words && !optionsOf(part) ? [{ text: words, key: "V" }] : [];
    const first = part.value == null ? [] : [{ text: textOf(part.value) }];
    return [...others, ...taken, ...first].filter(({ text }) => text !== part.text);
  }

  const next = useRef<string>(undefined);
  function focus(id?: string): void {
    const element = id === undefined ? null : document.getElementById(controlId({ id }));
    const control = element?.querySelector<HTMLElement>("textarea, select") ?? element;
    control?.focus({ preventScroll: true });
    control?.scrollIntoView({ block: "nearest" });
  }
  const doubtful = parts.filter(isDoubtful);
  useLayoutEffect(() => {
    if (!isTouch()) focus((maxBy(doubtful, (part) => -trust(part)) ?? roots[0])?.id);
  }, []);
  useLayoutEffect(() => {
    focus(next.current);
    next.current = undefined;
  });
  const editor: Editor = {
    ...{ edits, noteOf, isMissing, isDoubtful, offersFor, focused, onFocus },
    change(some, id) {
      next.current = id;
      onEdits({ ...edits, ...some });
    },
    setText: ({ id }, text, isTyped) =>
      onEdits({ ...edits, texts: { ...edits.texts, [id]: text } }, isTyped ? id : undefined),
  };

  const invalid = parts.filter(({ problem }) => problem);
  // What needs a look is named beside the button, since its field may be out of view.
  const named = invalid.length > 0 ? invalid : doubtful;
  const save = () =>
    invalid.length > 0 || answer === undefined ? focus((invalid[0] ?? roots[0])?.id) : turn() || onLabel(answer);
  useRowKeys((event) => {
    const key = event.altKey && !event.ctrlKey && event.code.replace(/^(?:Digit|Key)/, "");
    const offer = current && offersFor(current).find((one) => one.key === key);
    const later = parts
      .slice(current ? parts.indexOf(current) + 1 : 0)
      .find((part) => !part.inner && named.includes(part));
    if (offer) editor.setText(current, offer.text);
    else if (key === "ArrowDown") focus((later ?? named[0])?.id);
    else if (key === "N") addButton(event.target as HTMLElement)?.click();
    else if (isConfirm(event)) save();
    else return false;
    return true;
  });

  function marksIn(text: string): Mark[] {
    const places = roots.flatMap((root) => [...likeliestPlaces(root, text, (field) => find(text, field))]);
    return [
      ...places.map(([field, span]) => ({ ...span, isCurrent: field === current, isDoubtful: isDoubtful(field) })),
      ...(current ? find(text, current) : []).map((span) => ({ ...span, isOther: true })),
    ];
  }
  const isKept = answer !== undefined && canonicalJson(answer) === canonicalJson(row.suggestion);
  const depth = roots[0]?.steps.length ?? 0;
  return (
    <>
      <Source row={row} marksIn={marksIn} />
      <Answer row={row} title={title}>
        <div class="fields scrolls" ref={pane} onScroll={look}>
          {children((root) => (
            <PartView part={root} editor={editor} />
          ))}
        </div>
        <div class="foot">
          <p class={invalid.length > 0 ? "note problem" : "note doubtful"} role="status">
            {named.length > 0 && (invalid.length > 0 ? "To mend:" : "To check:")}
            {named.slice(0, 3).map((part) => (
              <button type="button" tabIndex={-1} onClick={() => focus(part.id)}>
                {nameOf(part, depth) || "the answer"}
              </button>
            ))}
            {named.length > 3 && `and ${named.length - 3} more`}
            {named.length > 1 && <Key>{`${ALT}↓`}</Key>}
          </p>
          <button
            type="button"
            class="primary"
            aria-disabled={invalid.length > 0 || answer === undefined}
            onClick={save}
          >
            {!isRead ? "Show the rest" : isKept ? "All are right" : "Save"} <Key>Enter</Key>
          </button>
        </div>
      </Answer>
    </>
  );
}
