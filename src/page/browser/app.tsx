import { useEffect } from "preact/hooks";
import type { View } from "../view.js";
import { Asked } from "./asked.js";
import { Controls } from "./controls.js";
import { Done } from "./done.js";
import { Header } from "./header.js";
import { Notices } from "./notices.js";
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
        <Notices act={act} {...shown} />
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
          Your answers are saved{outcome ? `, and in ${view.output}` : ""}.
          {!view.reviewer && " Run the same command to go on."}
        </p>
        {view.reviewer && (
          <button type="button" class="primary" onClick={() => act({ type: "write" })}>
            Go on
          </button>
        )}
      </section>
    );
  if (row) return <Asked key={turn} view={view} row={row} act={act} />;
  if (view.inbox && !view.isWaiting)
    return (
      <section class="card message" role="status">
        <h2>Nothing is waiting</h2>
        <p>The next exchange will show here by itself.</p>
      </section>
    );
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
