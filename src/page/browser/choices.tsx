import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Choice } from "../../review/source.js";
import type { Json } from "../../util/json.js";
import { Answer, type FormProps } from "./answer.js";
import { keysOf } from "./choice-keys.js";
import { useDraft } from "./draft.js";
import { ALT, characterOf, isConfirm, isTouch, Key, useRowKeys } from "./keys.js";
import { search } from "./search.js";
import { Source } from "./source.js";

/** One label, or several, by its key or by typing a few letters. The model's own is never marked. */
export function Choices({ row, onLabel }: FormProps) {
  const { form, earlier, likely = [] } = row;
  const isMultiple = form.kind === "multiple";
  const [ticked, setTicked] = useDraft<Json[]>(row, isMultiple ? [earlier ?? []].flat() : []);
  const keys = keysOf(form);
  // Among a few labels the field is closed until it is asked for, so that a digit is either a key or a part of a text.
  const closed = { text: "", isOpen: !keys, isKey: false };
  const [query, setQuery] = useState(closed);
  const [moved, setMoved] = useState<number>();
  const input = useRef<HTMLInputElement>(null);

  const offered = form.choices ?? [];
  const added = ticked.filter((one) => !offered.some(({ value }) => value === one));
  const all = [...offered, ...added.map((value) => ({ label: String(value), value }))];
  const typed = query.text.trim();
  const first = typed || keys ? [] : likely.flatMap((one) => all.find(({ value }) => value === one) ?? []);
  const found = search(all, typed);
  const isNew = form.isOpen && typed && !all.some(({ label }) => label.toLowerCase() === typed.toLowerCase());
  // A person who guesses at one word of a label still sees those that have the others.
  const near =
    found.length > 0 ? [] : new Set(typed.split(/[\s_]+/).flatMap((word) => (word ? search(all, word) : [])));
  const shown = [...first, ...found, ...(isNew ? [{ label: `Add the label “${typed}”`, value: typed }] : []), ...near];
  // A slip of the fingers must not make a label, so a new one is never under Enter unless it was moved to.
  const current = moved ?? (typed && found.length > 0 ? 0 : -1);

  function pick({ value }: Choice): void {
    if (isMultiple) {
      setTicked(ticked.includes(value) ? ticked.filter((one) => one !== value) : [...ticked, value]);
      type(closed);
    } else onLabel(value);
  }
  /** A key that starts another, as 1 does 10, waits for more or for Enter. */
  function type(next: typeof query): void {
    const [one, other] = next.isKey ? all.filter(({ label }) => keys?.get(label)?.startsWith(next.text)) : [];
    if (one && !other && keys?.get(one.label) === next.text) pick(one);
    else setQuery(next);
    setMoved(undefined);
  }
  useRowKeys((event) => {
    const character = characterOf(event);
    const steps: Record<string, number> = {
      ArrowDown: 1,
      ArrowUp: -1,
      ...(!query.text && { ArrowRight: 1, ArrowLeft: -1 }),
    };
    const step = !event.altKey && !(event.target as HTMLElement).closest(".source") && steps[event.key];
    const hinted = event.altKey && !event.ctrlKey && first[Number(event.code.replace("Digit", "")) - 1];
    if (hinted) pick(hinted);
    else if (character)
      type({ text: character === "/" ? "" : query.text + character, isOpen: true, isKey: character !== "/" });
    else if (isConfirm(event) && shown[current]) pick(shown[current]);
    else if (isConfirm(event) && isMultiple && !typed && (ticked.length > 0 || event.ctrlKey || event.metaKey))
      onLabel(ticked);
    else if (step) setMoved(Math.max(0, Math.min(shown.length - 1, current + step)));
    else if (event.key === "Escape") type(closed);
    else return false;
    return true;
  });
  useLayoutEffect(() => {
    if (keys || query.text || !isTouch()) input.current?.focus({ preventScroll: true });
    document.getElementById("choices")?.scrollTo(0, 0);
  }, [query.isOpen, query.text]);
  useLayoutEffect(
    () => document.getElementById(`choice-${moved}`)?.scrollIntoView({ block: "nearest" }) && undefined,
    [moved],
  );

  const option = (choice: Choice, place: number) => (
    <button
      type="button"
      role="option"
      tabIndex={-1}
      id={`choice-${place}`}
      class={place === current ? "current" : undefined}
      aria-selected={isMultiple ? ticked.includes(choice.value) : place === current}
      aria-keyshortcuts={keys?.get(choice.label)}
      // The focus stays where the keys go.
      onMouseDown={(event) => event.preventDefault()}
      onClick={() => pick(choice)}
    >
      {!query.isOpen && keys?.get(choice.label) !== choice.label && <Key>{keys?.get(choice.label)}</Key>}
      <span class="name">
        <bdi>{choice.label.split(/(?<=_)/).map((part) => [part, <wbr />])}</bdi>
        {choice.description && <small dir="auto">{choice.description}</small>}
      </span>
      {!isMultiple && earlier === choice.value && <span class="tag">before</span>}
      <Key>{place === current ? "Enter" : place < first.length ? `${ALT}${place + 1}` : undefined}</Key>
    </button>
  );
  return (
    <>
      <Source row={row} />
      <Answer row={row} title={isMultiple ? "Which labels apply?" : "Which is right?"}>
        {query.isOpen && (
          <input
            ref={input}
            role="combobox"
            aria-label="Find a label"
            aria-expanded="true"
            aria-controls="choices"
            aria-activedescendant={current >= 0 ? `choice-${current}` : undefined}
            aria-describedby="row-text ask"
            placeholder={keys ? "Type a label" : `Type to search ${all.length} labels`}
            autocomplete="off"
            autocapitalize="off"
            spellcheck={false}
            data-start=""
            value={query.text}
            onInput={({ currentTarget: { value } }) =>
              type({ ...query, text: value, isKey: query.isKey && value !== "" })
            }
          />
        )}
        {!keys && ticked.length > 0 && (
          <div class="chips ticked">
            {all
              .filter(({ value }) => ticked.includes(value))
              .map((choice) => (
                <button type="button" aria-label={`Take off ${choice.label}`} onClick={() => pick(choice)}>
                  <bdi>{choice.label}</bdi> ✕
                </button>
              ))}
          </div>
        )}
        <div
          id="choices"
          class={`choices scrolls ${keys ? "few" : typed ? "many" : "many all"}`}
          role="listbox"
          aria-labelledby="ask"
          aria-multiselectable={isMultiple}
          tabIndex={-1}
        >
          {first.length > 0 && (
            <div class="likely">
              <h3>Likely</h3>
              {first.map(option)}
            </div>
          )}
          <div>{shown.slice(first.length).map((choice, place) => option(choice, first.length + place))}</div>
        </div>
        <p class="note" role="status">
          {!typed && !isTouch() && all.some(({ label }) => keys?.get(label) === label) && "Type the number."}
          {typed &&
            found.length === 0 &&
            `No label has all of that.${isNew ? " To add it, press ↓ and then Enter." : ""}`}
        </p>
        {form.isOpen && !query.isOpen && (
          <button type="button" class="quiet" aria-keyshortcuts="/" onClick={() => type({ ...closed, isOpen: true })}>
            Add a label <Key>/</Key>
          </button>
        )}
        {isMultiple && (
          <button type="button" class="primary" onClick={() => onLabel(ticked)}>
            {ticked.length > 0
              ? `Save ${ticked.length === 1 ? "this label" : `these ${ticked.length}`}`
              : "None applies"}
            <Key>{current >= 0 ? undefined : ticked.length > 0 ? "Enter" : "Ctrl+Enter"}</Key>
          </button>
        )}
      </Answer>
    </>
  );
}
