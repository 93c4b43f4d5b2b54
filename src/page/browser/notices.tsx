import { useState } from "preact/hooks";
import { gistOf } from "../wording.js";
import type { Act, Shown } from "./use-review.js";

/** What the page knows when it gets no reply. It can't tell a command that has ended from a connection that is cut. */
function cutText({ view, notice, isSaving }: Shown): string | undefined {
  if (view?.isStopped && !view.reviewer) return undefined;
  const saved = isSaving
    ? "Your last answer may not be saved yet. Keep this page open, and it is sent again. All before it are saved."
    : "All your answers are saved.";
  if (notice) return `The command has met an error. ${saved}`;
  return `The command can't be reached. ${saved} If it has ended, run it again, and this page goes on by itself.`;
}

export function Notices({ act, ...shown }: Shown & { act: Act }) {
  const { view, notice, isSaving, isCut, isBehind } = shown;
  const [hidden, setHidden] = useState<string[]>([]);
  const warnings = view?.warnings?.filter((text) => !hidden.includes(gistOf(text)));
  const isStale = view?.isStale && view.phase !== "done";
  const stale = isStale && `${view.output} is out of date. It is written again when the review is finished.`;
  return (
    <>
      <div role="alert">
        {[isCut && cutText(shown), notice, stale].map((text) => text && <p class="notice">{text}</p>)}
        {warnings?.map((text) => (
          <p class="notice">
            {text}{" "}
            <button
              type="button"
              onMouseDown={(event) => event.preventDefault()}
              onClick={() => setHidden([...hidden, gistOf(text)])}
            >
              Hide
            </button>
          </p>
        ))}
        {isBehind && (
          <p class="notice">
            This row has been taken over, by someone else or in another tab.{" "}
            <button type="button" onClick={() => act({ type: "write" })}>
              Show the next
            </button>
          </p>
        )}
      </div>
      {isSaving && (
        <p class="saving" role="status">
          Saving…
        </p>
      )}
    </>
  );
}
