import { useLayoutEffect, useState } from "preact/hooks";
import type { Choice } from "../../review/source.js";
import type { Json } from "../../util/json.js";
import type { FormProps } from "./form-props.js";
import { digitAt, digitOf, isConfirm, Key, useFocus, useKeys } from "./keys.js";
import { search } from "./search.js";
import { Answer, Source } from "./source.js";

/** Up to this many choices keep their places and their digits from row to row. */
const FEW = 10;

/** One label, or several, by a digit or by typing a few letters. */
export function Choices({ row, onLabel }: FormProps) {
  const { form, suggestion, earlier } = row;
  const isMultiple = form.kind === "multiple";
  const listed = (answer?: Json) => (answer === undefined ? [] : [answer].flat());
  const [ticked, setTicked] = useState(isMultiple ? listed(earlier ?? suggestion) : []);
  const [query, setQuery] = useState("");
  const [moved, setMoved] = useState<number>();
  const input = useFocus<HTMLInputElement>();

  const offered = form.choices ?? [];
  const isFew = offered.length <= FEW;
  const added = ticked.filter((one) => !offered.some(({ value }) => value === one));
  const all = [...offered, ...added.map((value) => ({ label: String(value), value }))];
  const isFirst = ({ value }: Choice) => listed(earlier ?? suggestion).includes(value);
  const found = search(isFew ? all : [...all.filter(isFirst), ...all.filter((one) => !isFirst(one))], query);
  const typed = query.trim();
  const isNew = form.isOpen && typed && !all.some(({ label }) => label.toLowerCase() === typed.toLowerCase());
  const shown = isNew ? [...found, { label: `Add the label “${typed}”`, value: typed }] : found;
  // A slip of the fingers must not make a label, so a new one is never under Enter unless it was moved to.
  const current = moved ?? (typed ? (found.length > 0 ? 0 : -1) : isMultiple ? -1 : shown.findIndex(isFirst));

  const areDigits = offered.every(({ label }) => /^\d$/.test(label));
  const typesDigits = !areDigits && all.some(({ label }) => /\d/.test(label)) && (!isFew || typed !== "");
  const keyOf = (choice: Choice, place: number) => {
    if (typesDigits || place >= found.length) return undefined;
    return areDigits ? /^\d$/.exec(choice.label)?.[0] : digitAt(isFew ? all.indexOf(choice) : place);
  };

  function pick({ value }: Choice): true {
    if (isMultiple) {
      setTicked(ticked.includes(value) ? ticked.filter((one) => one !== value) : [...ticked, value]);
      type("");
      input.current?.focus({ preventScroll: true });
    } else onLabel(value);
    return true;
  }
  function type(text: string): void {
    setQuery(text);
    setMoved(undefined);
  }
  useKeys((event) => {
    const digit = digitOf(event);
    const byDigit = digit && shown.find((choice, place) => keyOf(choice, place) === digit);
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (byDigit) return pick(byDigit);
    if (isConfirm(event) && shown[current]) return pick(shown[current]);
    if (isConfirm(event) && isMultiple && !typed) onLabel(ticked);
    else if (step && event.target === input.current) setMoved(Math.max(0, Math.min(shown.length - 1, current + step)));
    else if (event.key === "Escape") type("");
    else {
      if (/^\S$/u.test(event.key) && !event.ctrlKey && !event.metaKey && !event.altKey) input.current?.focus();
      return false;
    }
    return true;
  });
  useLayoutEffect(() => {
    if (moved !== undefined) document.getElementById(`choice-${moved}`)?.scrollIntoView({ block: "nearest" });
  }, [moved]);

  return (
    <>
      <Source row={row} />
      <Answer row={row} title={isMultiple ? "Which labels apply?" : "Which is right?"}>
        <input
          ref={input}
          role="combobox"
          aria-label="Find a label"
          aria-expanded="true"
          aria-controls="choices"
          aria-activedescendant={current >= 0 ? `choice-${current}` : undefined}
          aria-describedby="row-text ask"
          placeholder={isFew ? "Press a digit, or type" : `Type to search ${all.length} labels`}
          autocomplete="off"
          autocapitalize="off"
          spellcheck={false}
          data-start=""
          value={query}
          onInput={(event) => type(event.currentTarget.value)}
        />
        <div
          id="choices"
          class={isFew ? "choices" : "choices many"}
          role="listbox"
          aria-labelledby="ask"
          aria-multiselectable={isMultiple}
          tabIndex={-1}
        >
          {shown.map((choice, place) => (
            <button
              type="button"
              role="option"
              tabIndex={-1}
              id={`choice-${place}`}
              class={place === current ? "current" : undefined}
              aria-selected={isMultiple ? ticked.includes(choice.value) : place === current}
              aria-keyshortcuts={keyOf(choice, place)}
              onClick={() => pick(choice)}
            >
              <Key>{keyOf(choice, place)}</Key>
              <span class="name">
                <bdi>{choice.label.split(/(?<=_)/).map((part) => [part, <wbr />])}</bdi>
                {choice.description && <small dir="auto">{choice.description}</small>}
              </span>
              {listed(suggestion).includes(choice.value) && <span class="tag">model</span>}
              {!isMultiple && earlier === choice.value && <span class="tag">yours</span>}
              {place === current && <Key>Enter</Key>}
            </button>
          ))}
        </div>
        <p class="note" role="status">
          {typed && found.length === 0 && `No label matches.${isNew ? " To add it, press ↓ and then Enter." : ""}`}
        </p>
        {isMultiple && (
          <button type="button" class="primary" onClick={() => onLabel(ticked)}>
            {ticked.length > 0
              ? `Save ${ticked.length === 1 ? "this label" : `these ${ticked.length}`}`
              : "None applies"}
            <Key>{current < 0 ? "Enter" : undefined}</Key>
          </button>
        )}
      </Answer>
    </>
  );
}
