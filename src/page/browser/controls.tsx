import { useState } from "preact/hooks";
import { counted } from "../../util/format.js";
import type { View } from "../view.js";
import { Answers, Decisions, Labels, Unsure } from "./dialogs.js";
import { IS_MAC, Key, useKeys } from "./keys.js";
import type { Act } from "./use-review.js";

const DIALOGS = { Answers, Labels, Unsure };

/** In a field that was typed in, Ctrl+Z belongs to the typing. */
function isEditing(target: EventTarget | null): boolean {
  const isField = target instanceof HTMLInputElement || target instanceof HTMLTextAreaElement;
  return isField && target.dataset.start !== undefined && target.value !== target.dataset.start;
}

export function Controls({ view, act }: { view: View; act: Act }) {
  const { row, turn, recent, phase, skipped, labels } = view;
  const [open, setOpen] = useState<keyof typeof DIALOGS>();
  const change = (row: number) => act({ type: "undo", row });
  const [last] = recent;
  const undo = last && (() => change(last.row));
  /** Each with the letter that does it with Alt. */
  const actions: Record<string, [string, (() => void) | undefined]> = {
    s: ["Skip", row && (() => act({ type: "label", row: row.index, answer: null, turn }))],
    u: ["Unsure", row && (() => setOpen("Unsure"))],
    a: ["Your answers", last && (() => setOpen("Answers"))],
    l: ["Labels", labels && (() => setOpen("Labels"))],
    b: [`Go back to ${counted(skipped, "skipped row")}`, skipped > 0 ? () => act({ type: "unskip" }) : undefined],
    q: [phase === "done" ? "Close the review" : "Stop for now", () => act({ type: "stop" })],
  };
  useKeys(({ key, code, ctrlKey, metaKey, altKey, shiftKey, target }) => {
    if (open) return false;
    const isUndo = (ctrlKey || metaKey) && !shiftKey && key.toLowerCase() === "z" && !isEditing(target);
    // On a Mac, Option changes the key's letter.
    const letter = altKey && !ctrlKey ? (IS_MAC ? code.slice(3) : key).toLowerCase() : "";
    const action = isUndo ? undo : actions[letter]?.[1];
    action?.();
    return action !== undefined;
  });
  const Open = open && DIALOGS[open];
  return (
    <>
      <nav class="controls" aria-label="Actions">
        <button type="button" disabled={!undo} onClick={undo} aria-keyshortcuts={IS_MAC ? "Meta+Z" : "Control+Z"}>
          Undo <Key>{IS_MAC ? "⌘Z" : "Ctrl+Z"}</Key>
        </button>
        {Object.entries(actions).map(([letter, [title, action]]) => {
          const key = letter.toUpperCase();
          return [
            // The list of the last answers may be out of view, and a slip of the fingers should be seen at once.
            letter === "q" && row && last?.answer && (
              <p class="note clipped last">
                Last answer: <bdi>{last.answer}</bdi>
              </p>
            ),
            action && (
              <button key={key} type="button" onClick={action} aria-keyshortcuts={`Alt+${key}`}>
                {title} <Key>{(IS_MAC ? "⌥" : "Alt+") + key}</Key>
              </button>
            ),
          ];
        })}
      </nav>
      {last && (
        <section class="recent" aria-labelledby="recent">
          <h2 id="recent">Your last answers. Choose one to change it.</h2>
          <Decisions list={recent} onChoose={change} />
        </section>
      )}
      {Open && <Open view={view} act={act} close={() => setOpen(undefined)} />}
    </>
  );
}
