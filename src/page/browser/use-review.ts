import { useEffect, useRef, useState } from "preact/hooks";
import type { Action, View } from "../view.js";

export type Act = (action: Action) => void;

interface Shown {
  view?: View;
  notice?: string;
}

const GONE = "The command has ended, so that was not saved. Every earlier label is. Run it again to go on.";

/** The server's view, and the way to act on it. The page keeps no state of the review, so no tab can lose any. */
export function useReview(): Shown & { act: Act } {
  const [shown, setShown] = useState<Shown>({});
  const requests = useRef({ latest: 0, isActing: false }).current;

  async function send(action?: Action): Promise<void> {
    // A key that comes before the next row shows was not meant for that row.
    if (requests.isActing) return;
    const turn = ++requests.latest;
    requests.isActing = action !== undefined;
    const post = { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(action) };
    const reply: Shown | undefined = await fetch(action ? "act" : "view", action && post)
      .then((response) => response.json())
      .catch(() => undefined);
    if (turn !== requests.latest) return;
    setShown((before) => {
      const view = reply?.view ?? before.view;
      const isOver = view?.outcome && (!action || action.type === "stop");
      if (reply || !isOver) return { view, notice: reply ? reply.notice : GONE };
      return { view: { ...view, isStopped: true } };
    });
    // This runs after the new row has been drawn.
    queueMicrotask(() => {
      requests.isActing = false;
      const { row, outcome, problem, isStopped } = reply?.view ?? { isStopped: true };
      if (!row && !outcome && !problem && !isStopped) void send();
    });
  }

  useEffect(() => {
    const refresh = () => void send();
    refresh();
    addEventListener("focus", refresh);
    return () => removeEventListener("focus", refresh);
  }, []);
  return { ...shown, act: (action) => void send(action) };
}
