import { useLayoutEffect, useState } from "preact/hooks";

/** Nobody reads a row faster, so a key or a click that comes sooner was meant for the row before. */
export const GLANCE_MS = 350;

/** Drops the keys and clicks that come before a new row can have been seen. It gives whether that time is over. */
export function useSeen(): boolean {
  const [isSeen, setSeen] = useState(false);
  useLayoutEffect(() => {
    let [isEarly, hasClicked] = [true, false];
    const timer = setTimeout(() => {
      isEarly = false;
      setSeen(true);
    }, GLANCE_MS);
    const drop = (event: Event) => [event.preventDefault(), event.stopImmediatePropagation()];
    function onKey(event: KeyboardEvent): void {
      const isShortcut = (event.ctrlKey || event.metaKey) && event.key !== "Enter";
      if (isEarly && !isShortcut) drop(event);
    }
    function onClick(event: MouseEvent): void {
      // A slow double click outlasts the glance. Its first half was on the row before.
      if (isEarly || (event.detail > 1 && !hasClicked)) drop(event);
      else hasClicked = true;
    }
    const listening = new AbortController();
    addEventListener("keydown", onKey, { capture: true, signal: listening.signal });
    addEventListener("click", onClick, { capture: true, signal: listening.signal });
    return () => [clearTimeout(timer), listening.abort()];
  }, []);
  return isSeen;
}
