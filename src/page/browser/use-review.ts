import { useEffect, useRef, useState } from "preact/hooks";
import type { Action, View } from "../view.js";

export type Act = (action: Action) => void;

export interface Shown {
  view?: View;
  notice?: string;
  /** An answer is on its way, and nothing else is taken until it is saved. */
  isSaving?: boolean;
  /** The last request got no reply, or only the `notice` of an error. */
  isCut?: boolean;
  /** The row that is shown is no longer this person's to answer. */
  isBehind?: boolean;
}

/** The page asks this often. That keeps its row, shows what others do, and finds a command that has come back. */
const POLL_MS = 1500;
const BUSY_POLL_MS = 300;
const TIMEOUT_MS = 20_000;

/** The server's view, and the way to act on it. The page keeps no state of the review, so no tab can lose any. */
export function useReview(): Shown & { act: Act } {
  const [shown, setShown] = useState<Shown>({});
  const link = useRef<{ latest: number; timer?: ReturnType<typeof setTimeout>; action?: Action; row?: number }>({
    latest: 0,
  }).current;

  async function send(): Promise<void> {
    clearTimeout(link.timer);
    const [{ action }, request] = [link, ++link.latest];
    const post = { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(action) };
    const reply: Shown | undefined = await fetch(action ? "act" : `view?showing=${link.row}`, {
      ...(action && post),
      signal: AbortSignal.timeout(TIMEOUT_MS),
    })
      .then((response) => response.json())
      .catch(() => undefined);
    if (request !== link.latest) return;
    // An answer is sent until it gets a reply. It names its turn, so it counts once.
    const isSaving = !reply?.view && action?.type === "label";
    setShown((before) => next(before, reply, action, isSaving));
    // This runs after the new row has been drawn.
    queueMicrotask(() => {
      if (!isSaving) link.action = undefined;
      const isBusy = reply?.view && !reply.view.row && !reply.view.outcome && !reply.view.isStopped;
      link.timer = setTimeout(send, isBusy ? BUSY_POLL_MS : POLL_MS);
    });
  }

  link.row = shown.view?.row?.index;
  useEffect(() => void send(), []);
  function act(action: Action): void {
    // A key that comes before the next row shows was not meant for that row.
    if (link.action) return;
    link.action = action;
    setShown((before) => ({ ...before, isSaving: action.type === "label" }));
    void send();
  }
  return { ...shown, act };
}

function next(before: Shown, reply: Shown | undefined, action: Action | undefined, isSaving: boolean): Shown {
  if (!reply?.view) return { view: before.view, notice: reply?.notice, isSaving, isCut: true };
  if (action) return reply;
  const { row, turn, settle, note } = before.view ?? {};
  // A key may be on its way for the row that is shown, so no other takes its place unasked.
  const isBehind = row && reply.view.row && reply.view.turn !== turn;
  const view = isBehind ? { ...reply.view, row, turn, settle, note } : reply.view;
  const now = { view, notice: before.isCut ? undefined : before.notice, isBehind };
  return JSON.stringify(now) === JSON.stringify(before) ? before : now;
}
