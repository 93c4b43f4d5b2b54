import { useLayoutEffect, useRef } from "preact/hooks";

export const IS_MAC = /Mac|iP/.test(navigator.platform);
export const ALT = IS_MAC ? "⌥" : "Alt+";

/**
 * Listens to the whole page's keys. A handler that returns true has used the key, and one that `goesFirst` is asked
 * before the others. A held key counts once.
 */
export function useKeys(handle: (event: KeyboardEvent) => unknown, goesFirst = false): void {
  const latest = useRef(handle);
  latest.current = handle;
  useLayoutEffect(() => {
    const listen = (event: KeyboardEvent) => {
      if (event.isComposing || event.defaultPrevented) return;
      if (event.repeat && event.key === "Enter") event.preventDefault();
      const mayRepeat = /^(?:Arrow|Page)/.test(event.key);
      if ((mayRepeat || !event.repeat) && latest.current(event) === true) event.preventDefault();
    };
    addEventListener("keydown", listen, goesFirst);
    return () => removeEventListener("keydown", listen, goesFirst);
  }, []);
}

/** Enter, where it is not about to press a button or start a new line. */
export function isConfirm(event: KeyboardEvent): boolean {
  const onControl = (event.target as HTMLElement).closest?.("button, a, summary");
  return event.key === "Enter" && !event.shiftKey && (!onControl || event.ctrlKey || event.metaKey);
}

/** The character of a key that was pressed outside any field for text, also where it needs Shift. */
export function characterOf({ key, ctrlKey, altKey, metaKey, target }: KeyboardEvent): string | undefined {
  const isTyping = (target as HTMLElement).matches?.("input, textarea, select");
  return /^\S$/u.test(key) && !ctrlKey && !altKey && !metaKey && !isTyping ? key : undefined;
}

/** Listens for a row's form, which has no say in the keys that are pressed in another part of the page. */
export function useRowKeys(handle: (event: KeyboardEvent) => unknown): void {
  useKeys((event) => {
    const target = event.target as HTMLElement;
    return (target.closest?.(".row") || !target.closest?.("input, textarea, select, dialog")) && handle(event);
  });
}

export const isTouch = () => matchMedia("(pointer: coarse)").matches;

/** The key of the item at this place in a list: 1 to 9, and then 0. */
export const digitAt = (place: number) => (place < 10 ? String((place + 1) % 10) : undefined);

/** Focuses an element as its row appears. On a touch screen that would cover the row with a keyboard. */
export function useFocus<T extends HTMLElement>() {
  const element = useRef<T>(null);
  useLayoutEffect(() => {
    if (isTouch()) return;
    element.current?.focus({ preventScroll: true });
    if (element.current instanceof HTMLTextAreaElement) element.current.select();
  }, []);
  return element;
}

export function Key({ children }: { children?: string }) {
  // biome-ignore lint/a11y/noAriaHiddenOnFocusable: it takes no focus, and its control names the key itself
  return children ? <kbd aria-hidden="true">{children}</kbd> : null;
}
