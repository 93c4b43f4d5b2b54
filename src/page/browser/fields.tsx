import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { percent } from "../../util/format.js";
import { canonicalJson } from "../../util/json.js";
import type { FieldNote } from "../view.js";
import type { FormProps } from "./form-props.js";
import { isConfirm, Key, useKeys } from "./keys.js";
import { type Edits, editedValue, isEdited, optionsOf, type Part, textOf, walk } from "./leaves.js";
import { Answer, Source } from "./source.js";

/** A field below this confidence is coloured as doubtful. */
const SURE = 0.8;

const isMissing = (part: Part, note?: FieldNote) => note?.source === null && !optionsOf(part);
const trustIn = (part: Part, note?: FieldNote) => (note?.confidence ?? 1) * (isMissing(part, note) ? 0.5 : 1);

/** The fields of a JSON answer, the doubtful ones first, with each value marked in the source. */
export function Fields({ row, onLabel }: FormProps) {
  const [edits, setEdits] = useState<Edits>({ texts: {}, added: {}, removed: [] });
  const [focused, setFocused] = useState<string>();
  const box = useRef<HTMLDivElement>(null);
  const { parts, edited } = walk(row.earlier ?? row.suggestion, row.form.shape ?? {}, edits);
  const notes = new Map(row.fields?.map((note) => [note.id, note]));
  const trust = (part: Part) => trustIn(part, notes.get(part.id));
  const fields = parts.filter(({ items }) => !items).sort((a, b) => trust(a) - trust(b));
  const isValid = edited !== undefined && fields.every((part) => editedValue(part, edits) !== undefined);
  const save = () => isValid && onLabel(edited);
  useKeys((event) => isConfirm(event) && [save()].length > 0);
  // The first field gets the focus, and then that of each item that is added.
  const known = useRef<string[]>([]);
  useLayoutEffect(() => {
    const place = Math.max(
      0,
      fields.findIndex(({ id }) => !known.current.includes(id)),
    );
    known.current = fields.map(({ id }) => id);
    const field = box.current?.querySelectorAll<HTMLTextAreaElement>("textarea, select")[place];
    if (!matchMedia("(pointer: coarse)").matches) field?.focus();
  }, [edits.added, edits.removed]);

  const marks = fields.flatMap((part) => {
    const source = notes.get(part.id)?.source;
    return source ? { ...source, isCurrent: part.id === focused, isDoubtful: trust(part) < SURE } : [];
  });
  const onText = (id: string, text: string) => setEdits({ ...edits, texts: { ...edits.texts, [id]: text } });
  return (
    <>
      <Source row={row} marks={marks} />
      <Answer row={row} title="Correct any field that is wrong.">
        <div class="fields" ref={box}>
          {fields.map((part, place) => (
            <Field
              key={part.id}
              {...{ part, edits, onText }}
              isFirst={place === 0}
              note={notes.get(part.id)}
              onFocus={setFocused}
            />
          ))}
          {parts.map(
            (part) =>
              part.items && (
                <List key={part.id} part={part} isDoubtful={trust(part) < SURE} edits={edits} onEdits={setEdits} />
              ),
          )}
        </div>
        <button type="button" class="primary" disabled={!isValid} onClick={save}>
          {canonicalJson(edited) === canonicalJson(row.suggestion) ? "All are right" : "Save"} <Key>Enter</Key>
        </button>
      </Answer>
    </>
  );
}

interface FieldProps {
  part: Part;
  note?: FieldNote;
  edits: Edits;
  isFirst: boolean;
  onText(id: string, text: string): void;
  onFocus(id: string): void;
}

function Field({ part, note, edits, isFirst, onText, onFocus }: FieldProps) {
  const [start, options] = [textOf(part.value), optionsOf(part)];
  const isInvalid = editedValue(part, edits) === undefined;
  const remarks = [
    isMissing(part, note) && "not in the source",
    note?.confidence !== undefined && percent(note.confidence),
  ];
  const edit = isInvalid ? "must be a number, such as 1234.5" : `was ${start || "empty"}`;
  const id = `field${encodeURIComponent(part.id)}`;
  const control = {
    id,
    value: edits.texts[part.id] ?? start,
    "aria-invalid": isInvalid,
    "aria-describedby": `${id}-note${isFirst ? " row-text" : ""}`,
    onInput: ({ currentTarget }: Event) => onText(part.id, (currentTarget as HTMLTextAreaElement).value),
    onFocus: ({ currentTarget }: Event) => {
      onFocus(part.id);
      if (currentTarget instanceof HTMLTextAreaElement) currentTarget.select();
    },
  };
  return (
    <div class={isInvalid || (trustIn(part, note) < SURE && !isEdited(part, edits)) ? "field doubtful" : "field"}>
      <label for={id}>
        <bdi>{part.name}</bdi>
      </label>
      <small id={`${id}-note`} class="clipped">
        {isEdited(part, edits) ? edit : remarks.filter(Boolean).join(" · ")}
      </small>
      {options ? (
        <select {...control}>
          {[...new Set([...options.map(textOf), start, ""])].map((option) => (
            <option value={option}>{option || "(empty)"}</option>
          ))}
        </select>
      ) : (
        <textarea {...control} rows={1} dir="auto" spellcheck={false} data-start={start} />
      )}
    </div>
  );
}

function List(props: { part: Part; isDoubtful: boolean; edits: Edits; onEdits(edits: Edits): void }) {
  const { part, edits, onEdits } = props;
  const add = () => onEdits({ ...edits, added: { ...edits.added, [part.id]: (edits.added[part.id] ?? 0) + 1 } });
  return (
    <fieldset class={props.isDoubtful ? "list doubtful" : "list"}>
      <legend>
        <bdi>{part.name}</bdi>
        {props.isDoubtful && " may have too many or too few items"}
      </legend>
      <button type="button" onClick={add}>
        Add an item
      </button>
      {part.items?.map((id) => (
        <button type="button" key={id} onClick={() => onEdits({ ...edits, removed: [...edits.removed, id] })}>
          Remove item {JSON.parse(id).at(-1) + 1}
        </button>
      ))}
    </fieldset>
  );
}
