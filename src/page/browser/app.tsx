import { useEffect } from "preact/hooks";
import { counted } from "../../util/format.js";
import type { Decision, View } from "../view.js";
import { Done } from "./done.js";
import { Header } from "./header.js";
import { IS_MAC, Key, useKeys } from "./keys.js";
import { Notices } from "./notices.js";
import { Row } from "./row.js";
import { type Act, useReview } from "./use-review.js";

export function App() {
  const { act, ...shown } = useReview();
  const { view } = shown;
  useEffect(() => {
    if (view) document.title = `${view.name} · howsure review`;
  }, [view?.name]);
  return (
    <>
      {view && <Header view={view} />}
      <main>
        <Notices {...shown} />
        {view && <Body view={view} act={act} />}
        {view && !view.isStopped && <Controls view={view} act={act} />}
      </main>
    </>
  );
}

function Body({ view, act }: { view: View; act: Act }) {
  const { row, turn, outcome, problem, phase } = view;
  if (problem && !row)
    return (
      <section class="card message">
        <h2>That didn't work</h2>
        <p role="alert">{problem} Your labels are saved.</p>
        <button type="button" class="primary" onClick={() => act({ type: "write" })}>
          Try again
        </button>
      </section>
    );
  if (outcome && phase === "done") return <Done view={view} outcome={outcome} />;
  if (view.isStopped)
    return (
      <section class="card message" role="status">
        <h2>Stopped for now</h2>
        <p>
          {counted(view.labelled, "label is", "labels are")} saved{outcome ? `, and in ${view.output}` : ""}.
          {!view.reviewer && " Run the same command to go on."}
        </p>
        {view.reviewer && (
          <button type="button" class="primary" onClick={() => act({ type: "write" })}>
            Go on
          </button>
        )}
      </section>
    );
  if (row)
    return <Row key={turn} row={row} onLabel={(answer) => act({ type: "label", row: row.index, answer, turn })} />;
  return (
    <section class="card message" role="status">
      <h2>
        {phase === "done"
          ? `Writing ${view.output}…`
          : view.isWaiting
            ? "Waiting for the others…"
            : "Choosing the next rows…"}
      </h2>
      {view.isWaiting && <p>They have the rows that are due now. More will show here by themselves.</p>}
    </section>
  );
}

/** In a field that was typed in, Ctrl+Z belongs to the typing. */
function isEditing(target: EventTarget | null): boolean {
  const isField = target instanceof HTMLInputElement || target instanceof HTMLTextAreaElement;
  return isField && target.dataset.start !== undefined && target.value !== target.dataset.start;
}

function Controls({ view: { row, turn, recent, phase, skipped }, act }: { view: View; act: Act }) {
  const [last] = recent;
  const undo = last && (() => act({ type: "undo", row: last.row }));
  const skip = row && (() => act({ type: "label", row: row.index, answer: null, turn }));
  const stop = () => act({ type: "stop" });
  useKeys(({ key, code, ctrlKey, metaKey, altKey, shiftKey, target }) => {
    const isUndo = (ctrlKey || metaKey) && !shiftKey && key.toLowerCase() === "z" && !isEditing(target);
    // On a Mac, Option changes the key's letter.
    const letter = altKey && !ctrlKey && (IS_MAC ? code.slice(3) : key).toLowerCase();
    const action = isUndo ? undo : letter === "s" ? skip : letter === "q" ? stop : undefined;
    action?.();
    return action !== undefined;
  });
  const alt = IS_MAC ? "⌥" : "Alt+";
  return (
    <>
      <nav class="controls" aria-label="Actions">
        <button type="button" disabled={!undo} onClick={undo} aria-keyshortcuts={IS_MAC ? "Meta+Z" : "Control+Z"}>
          Undo <Key>{IS_MAC ? "⌘Z" : "Ctrl+Z"}</Key>
        </button>
        {skip && (
          <button type="button" onClick={skip} aria-keyshortcuts="Alt+S" title="A skipped row counts as wrong">
            Skip <Key>{`${alt}S`}</Key>
          </button>
        )}
        {skipped > 0 && (phase === "finish" || phase === "done") && (
          <button type="button" onClick={() => act({ type: "unskip" })}>
            Go back to {counted(skipped, "skipped row")}
          </button>
        )}
        <button type="button" class="last" onClick={stop} aria-keyshortcuts="Alt+Q">
          {phase === "done" ? "Close the review" : "Stop for now"} <Key>{`${alt}Q`}</Key>
        </button>
      </nav>
      {last && <Recent recent={recent} act={act} />}
    </>
  );
}

function Recent({ recent, act }: { recent: Decision[]; act: Act }) {
  return (
    <section class="recent" aria-labelledby="recent">
      <h2 id="recent">Your last answers. Choose one to change it.</h2>
      <ol>
        {recent.map(({ row, text, answer, verdict }) => (
          <li key={row}>
            <button type="button" onClick={() => act({ type: "undo", row })}>
              <bdi class="clipped">{text}</bdi>
              {(verdict !== "kept" || !answer) && verdict && <span class={`tag ${verdict}`}>{verdict}</span>}
              <bdi class="clipped given">{answer}</bdi>
            </button>
          </li>
        ))}
      </ol>
    </section>
  );
}
