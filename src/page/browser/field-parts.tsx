// The controls of a JSON answer: a field, the fields of an object in their order, and a list as a table.
import { percent } from "../../util/format.js";
import type { FieldNote } from "../view.js";
import { ALT, Key } from "./keys.js";
import { allParts, type Edits, fieldsIn, optionsOf, type Part } from "./parts.js";
import { textOf } from "./typed.js";

/** What every control needs of its form. */
export interface Editor {
  edits: Edits;
  /** `focus` is the id of a part that should then have the focus. */
  change(edits: Partial<Edits>, focus?: string): void;
  setText(part: Part, text: string, isTyped?: boolean): void;
  noteOf(part: Part): FieldNote | undefined;
  isMissing(part: Part): boolean;
  isDoubtful(part: Part): boolean;
  /** Values to take at once, each with its key. */
  offersFor(part: Part): { text: string; key?: string }[];
  focused?: string;
  onFocus(id: string): void;
}

type Props = { part: Part; editor: Editor; name?: string };

/** A field below this confidence is coloured as doubtful. */
export const SURE = 0.8;

export const controlId = ({ id }: Pick<Part, "id">) => `field${encodeURIComponent(id)}`;
export const nameOf = ({ steps }: Part, from: number) =>
  steps
    .slice(from)
    .map((step) => (typeof step === "number" ? step + 1 : step))
    .join(" › ");

function Control({ part, editor, name }: Props) {
  const options = optionsOf(part);
  const control = {
    id: controlId(part),
    value: part.text,
    class: editor.isDoubtful(part) ? "doubtful" : part.isEdited ? "edited" : undefined,
    title: part.shape.description,
    "aria-label": name,
    "aria-invalid": part.problem !== undefined,
    "aria-describedby": `${controlId(part)}-note`,
    onInput: ({ currentTarget }: Event) => editor.setText(part, (currentTarget as HTMLTextAreaElement).value, !options),
    onFocus: ({ currentTarget }: Event) => {
      // Coming back from another window must not put half-typed text under the next key.
      if (editor.focused !== part.id && currentTarget instanceof HTMLTextAreaElement) currentTarget.select();
      editor.onFocus(part.id);
    },
  };
  if (!options) return <textarea {...control} rows={1} dir="auto" spellcheck={false} />;
  return (
    <select {...control}>
      {[...new Set([...options.map(textOf), textOf(part.value), ""])].map((option) => (
        <option value={option}>{option || "(empty)"}</option>
      ))}
    </select>
  );
}

/** What there is to say of a field, and its offers. A table shows this under the field's row, with its `name`. */
function Remarks({ part, editor, name }: Props) {
  const [confidence = 1, isFocused] = [editor.noteOf(part)?.confidence, editor.focused === part.id];
  const isRespelled = typeof part.edited === "number" && Number(part.text) !== part.edited;
  const remarks = [
    isRespelled && `read as ${part.edited}`,
    editor.isMissing(part) && "not in the source",
    !part.isEdited && confidence < SURE && `${percent(confidence)} sure`,
  ];
  const remark = part.problem ?? remarks.filter(Boolean).join(" · ");
  const offers = editor.offersFor(part);
  // In a table, a cell's colour says enough until it has the focus.
  const isQuiet = name !== undefined && !isFocused && !part.problem;
  if (offers.length === 0 && (isQuiet || !remark)) return null;
  return (
    <div class="chips">
      <small
        id={`${controlId(part)}-note`}
        class={part.problem ? "problem" : editor.isDoubtful(part) ? "doubtful" : undefined}
      >
        {name && <b>{name} </b>}
        {remark}
      </small>
      {offers.map(({ text, key }) => (
        <button
          type="button"
          tabIndex={-1}
          onMouseDown={(event) => event.preventDefault()}
          onClick={() => editor.setText(part, text)}
        >
          {text === textOf(part.value) && <small>was</small>}
          <bdi class="clipped">{text || "(empty)"}</bdi>
          {isFocused && key && <Key>{ALT + key}</Key>}
        </button>
      ))}
    </div>
  );
}

/** The arrows go up and down a column, as in a spreadsheet. */
function moveInColumn(event: KeyboardEvent): void {
  const { target, key, altKey, shiftKey } = event;
  const step = !altKey && !shiftKey && { ArrowDown: 1, ArrowUp: -1 }[key];
  if (!step || !(target instanceof HTMLTextAreaElement) || target.value.includes("\n")) return;
  const column = `td:nth-child(${(target.closest("td")?.cellIndex ?? 0) + 1}) > textarea`;
  const cells = [...(target.closest("table")?.querySelectorAll<HTMLElement>(column) ?? [])];
  event.preventDefault();
  cells[cells.indexOf(target) + step]?.focus();
}

/** Any part, under its name. The answer itself has none. */
export function PartView({ part, editor, name }: Props) {
  const { id, inner, shape, steps } = part;
  if (!inner)
    return (
      <div class="field">
        <label for={controlId(part)}>
          <bdi>{name ?? "answer"}</bdi>
        </label>
        <Control part={part} editor={editor} />
        {shape.description && editor.focused === id && <small dir="auto">{shape.description}</small>}
        <Remarks part={part} editor={editor} />
      </div>
    );
  const { added, removed, texts } = editor.edits;
  const add = (step: string | number) =>
    editor.change({ added: { ...added, [id]: [...(added[id] ?? []), step] } }, JSON.stringify([...steps, step]));
  const addItem = () =>
    add(Math.max([part.value ?? []].flat().length, shape.places?.length ?? 0) + (added[id]?.length ?? 0));
  const remove = (item: Part, place: number) => (
    <button
      type="button"
      class="quiet"
      aria-label={`Remove ${name ?? "item"} ${place + 1}`}
      onClick={() =>
        editor.change({ removed: [...removed, item.id] }, (inner[place + 1] ?? inner[place - 1] ?? part).id)
      }
    >
      ✕
    </button>
  );
  const clear = () =>
    editor.change({ texts: { ...texts, ...Object.fromEntries(fieldsIn(part).map((one) => [one.id, ""])) } }, id);
  const columnsOf = (item: Part) => fieldsIn(item).map((field) => nameOf(field, item.steps.length));
  const columns = inner[0] ? columnsOf(inner[0]) : [];
  const isFlat = (item: Part) => allParts(item).every((one) => !one.isList && !one.shape.other);
  const isTable = part.isList && inner.every((item) => isFlat(item) && String(columnsOf(item)) === String(columns));
  const counts = editor.noteOf(part)?.others?.join(" or ");
  return (
    <fieldset id={controlId(part)} class={name === undefined ? "group" : "group inner"} tabIndex={-1} aria-label={name}>
      <div class="heading">
        {name && <bdi title={shape.description}>{name}</bdi>}
        {part.problem && <small class="problem">{part.problem}</small>}
        {editor.isDoubtful(part) && (
          <small class="doubtful">
            may have too many or too few items{counts && `: other variants found ${counts}`}
          </small>
        )}
        {name && !part.isList && fieldsIn(part).some(({ text }) => text) && (
          <button type="button" class="quiet" aria-label={`Clear ${name}`} onClick={clear}>
            Clear
          </button>
        )}
      </div>
      {isTable ? (
        <div class="items">
          <table onKeyDown={moveInColumn}>
            {columns[0] && (
              <thead>
                <tr>
                  {columns.map((column) => (
                    <th scope="col">{column}</th>
                  ))}
                </tr>
              </thead>
            )}
            {inner.map((item, place) => (
              <tbody key={item.id} id={item.inner && controlId(item)}>
                <tr>
                  {fieldsIn(item).map((field, column) => (
                    <td class={field.shape.type}>
                      <Control
                        part={field}
                        editor={editor}
                        name={`${name ?? "item"} ${place + 1} ${columns[column]}`.trim()}
                      />
                    </td>
                  ))}
                  <td class="remove">{remove(item, place)}</td>
                </tr>
                <tr>
                  <td colSpan={columns.length + 1}>
                    {allParts(item).map((one) => (
                      <Remarks part={one} editor={editor} name={nameOf(one, item.steps.length)} />
                    ))}
                  </td>
                </tr>
              </tbody>
            ))}
          </table>
        </div>
      ) : (
        inner.map((one, place) => (
          <div key={one.id} class={part.isList ? "item" : undefined}>
            <PartView part={one} editor={editor} name={part.isList ? `${place + 1}` : nameOf(one, -1)} />
            {part.isList && remove(one, place)}
          </div>
        ))
      )}
      {part.isList && (
        <button type="button" class="quiet add" aria-keyshortcuts="Alt+N" onClick={addItem}>
          + Add an item <Key>{`${ALT}N`}</Key>
        </button>
      )}
      {shape.other && !part.isList && (
        <input
          placeholder="Name another field"
          aria-label="Name another field"
          onKeyDown={(event) => event.key === "Enter" && [event.preventDefault(), event.currentTarget.blur()]}
          onBlur={({ currentTarget: input }) => [
            input.value.trim() && add(input.value.trim()),
            Object.assign(input, { value: "" }),
          ]}
        />
      )}
    </fieldset>
  );
}
