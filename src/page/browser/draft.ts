import { useRef, useState } from "preact/hooks";
import { type Json, tryParseJson } from "../../util/json.js";
import type { RowView } from "../view.js";
import { useKeys } from "./keys.js";

/** What this tab keeps through a reload. It is gone with the tab, so no row's text stays on the disk. */
export function kept<T>(name: string) {
  const key = `${location.pathname} ${name}`;
  // Storage may be full or turned off, and the page must then work without it.
  function attempt<R>(work: () => R): R | undefined {
    try {
      return work();
    } catch {
      return undefined;
    }
  }
  return {
    get: () => attempt(() => tryParseJson(sessionStorage.getItem(key) ?? "") as T | undefined),
    set: (value: T) => attempt(() => sessionStorage.setItem(key, JSON.stringify(value))),
    clear: () => attempt(() => sessionStorage.removeItem(key)),
  };
}

export const draftOf = <T = Json>({ index }: RowView) => kept<{ about: string; value: T }>(`draft ${index}`);

/**
 * A form's state, which outlasts a reload. Once it has changed, Ctrl+Z goes back through the changes, and never on to
 * the row before. Changes in a row that name the same `field` are one step.
 */
export function useDraft<T>(row: RowView, start: T): [T, (next: T, field?: string) => void] {
  const about = JSON.stringify([row.id, row.question.slice(0, 200), row.form.kind, row.suggestion, row.earlier]);
  const [history, setHistory] = useState(() => {
    const draft = draftOf<T>(row).get();
    return draft?.about === about ? { steps: [start, draft.value], at: 1 } : { steps: [start], at: 0 };
  });
  const lastField = useRef<string>(undefined);
  function go(steps: T[], at: number, field?: string): void {
    lastField.current = field;
    setHistory({ steps, at });
    draftOf<T>(row).set({ about, value: steps[at] as T });
  }
  const { steps, at } = history;
  useKeys(({ key, ctrlKey, metaKey, shiftKey, target }) => {
    const step = (ctrlKey || metaKey) && { z: shiftKey ? 1 : -1, y: 1 }[key.toLowerCase()];
    // Text that is no part of the draft, such as a search, has the browser's own undo.
    const isOtherText = (target as HTMLElement).matches?.("input:not(:placeholder-shown), textarea:not(.row *)");
    if (!step || steps.length === 1 || isOtherText) return false;
    go(steps, Math.max(0, Math.min(steps.length - 1, at + step)));
    return true;
  }, true);
  function change(next: T, field?: string): void {
    const before = steps.slice(0, field !== undefined && field === lastField.current ? at : at + 1);
    go([...before, next], before.length, field);
  }
  return [steps[at] as T, change];
}
