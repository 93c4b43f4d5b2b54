import type { ComponentChildren } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Decision, View } from "../view.js";
import type { Act } from "./use-review.js";

export interface DialogProps {
  view: View;
  act: Act;
  close(): void;
}

function Dialog({ title, close, children }: { title: string; close(): void; children: ComponentChildren }) {
  const box = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = box.current;
    dialog?.showModal();
    dialog?.querySelector<HTMLElement>("input, select")?.focus();
    // This gives the focus back to the row.
    return () => dialog?.close();
  }, []);
  /** The arrows lead from a search through what it found. */
  function move(event: KeyboardEvent): void {
    const stops = [...(box.current?.querySelectorAll<HTMLElement>(":scope > input, .decisions button") ?? [])];
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step || stops.length === 0) return;
    event.preventDefault();
    stops[stops.indexOf(event.target as HTMLElement) + step]?.focus();
  }
  return (
    <dialog ref={box} class="card" aria-labelledby="dialog" onClose={close} onKeyDown={move}>
      <div class="title">
        <h2 id="dialog">{title}</h2>
        <button type="button" onClick={close}>
          Close
        </button>
      </div>
      {children}
    </dialog>
  );
}

/** A form's handler, which is given its fields by name. */
const submitting = (use: (fields: Record<string, string>) => void) => (event: SubmitEvent) => {
  event.preventDefault();
  use(Object.fromEntries(new FormData(event.target as HTMLFormElement) as unknown as Iterable<[string, string]>));
};

export function Unsure({ view, act, close }: DialogProps) {
  // The note is about the row that was shown when this opened.
  const [{ row, turn }] = useState(view);
  const save = submitting(({ note }) => {
    if (row) act({ type: "label", row: row.index, answer: null, turn, note });
    close();
  });
  return (
    <Dialog title="Set this row aside as unsure" close={close}>
      <form onSubmit={save}>
        <label>
          What is unclear? <input name="note" maxLength={2000} autocomplete="off" defaultValue={view.note} />
        </label>
        <p class="note">It counts as skipped until someone goes back to it, and they see your note.</p>
        <button type="submit" class="primary">
          Set aside
        </button>
      </form>
    </Dialog>
  );
}

export function Decisions({ list, onChoose }: { list: Decision[]; onChoose(row: number): void }) {
  return (
    <ol class="decisions">
      {list.map(({ row, text, answer, verdict, note }) => (
        <li key={row}>
          <button type="button" onClick={() => onChoose(row)}>
            <bdi class="clipped">{text}</bdi>
            {(verdict !== "kept" || !answer) && verdict && (
              <span class={`tag ${verdict}`}>{note ? "unsure" : verdict}</span>
            )}
            <bdi class="clipped given">{note ?? answer}</bdi>
          </button>
        </li>
      ))}
    </ol>
  );
}

const AT_A_TIME = 100;

export function Answers({ act, close }: DialogProps) {
  const [{ search, count }, setAsked] = useState({ search: "", count: AT_A_TIME });
  const [list, setList] = useState<Decision[] | null>();
  useEffect(() => {
    const request = new AbortController();
    fetch(`answers?${new URLSearchParams({ search, count: String(count) })}`, { signal: request.signal })
      .then(async (reply) => setList((await reply.json()).answers))
      .catch(() => request.signal.aborted || setList(null));
    return () => request.abort();
  }, [search, count]);
  function choose(row: number): void {
    act({ type: "undo", row });
    close();
  }
  return (
    <Dialog title="Your answers. Choose one to change it." close={close}>
      <input
        aria-label="Search your answers"
        placeholder="Search by text, id, label or note"
        value={search}
        onInput={(event) => setAsked({ search: event.currentTarget.value, count: AT_A_TIME })}
      />
      <p class="note" role="status">
        {list === null ? "The command can't be reached." : list?.length === 0 && "There is none."}
      </p>
      <Decisions list={list ?? []} onChoose={choose} />
      {list?.length === count && (
        <button type="button" onClick={() => setAsked({ search, count: 2 * count })}>
          Show earlier ones
        </button>
      )}
    </Dialog>
  );
}

export function Labels({ view: { labels = [], goal }, act, close }: DialogProps) {
  const [from, setFrom] = useState<string>();
  const [to, setTo] = useState("");
  const into = labels.find(({ label }) => label !== from && label.toLowerCase() === to.trim().toLowerCase());
  const isMerge = from !== undefined && into !== undefined;
  const save = submitting(({ description }) => {
    act({ type: "relabel", from, to, description });
    close();
  });
  function choose(label: string): void {
    setFrom(label || undefined);
    setTo(label);
  }
  return (
    <Dialog title="Add, rename or merge a label" close={close}>
      <form onSubmit={save}>
        <label>
          Label
          <select onChange={(event) => choose(event.currentTarget.value)}>
            <option value="">A new label</option>
            {labels.map(({ label }) => (
              <option value={label}>{label}</option>
            ))}
          </select>
        </label>
        <label>
          {from === undefined ? "Its name" : "Its new name, or the label to merge it into"}
          <input
            required
            maxLength={200}
            list={from && "names"}
            autocomplete="off"
            value={to}
            onInput={(event) => setTo(event.currentTarget.value)}
          />
          <datalist id="names">
            {labels.map(({ label }) => (
              <option value={label} />
            ))}
          </datalist>
        </label>
        {!isMerge && (
          <label key={from}>
            When it applies
            <input
              name="description"
              maxLength={2000}
              autocomplete="off"
              defaultValue={labels.find(({ label }) => label === from)?.description}
            />
          </label>
        )}
        <p class="note" role="status">
          {isMerge && `Every row with ${from} gets ${into.label}, for all reviewers, and this can't be undone. `}
          {isMerge &&
            typeof goal !== "string" &&
            "If the model gave that label too, a check that has begun is drawn again. All answers are kept."}
          {from === undefined && into && "That is a label already."}
        </p>
        <button type="submit" class="primary" disabled={from === undefined && into !== undefined}>
          {isMerge ? "Merge" : from === undefined ? "Add" : "Save"}
        </button>
      </form>
    </Dialog>
  );
}
