import { useLayoutEffect, useRef } from "preact/hooks";

export const IS_MAC = /Mac|iP/.test(navigator.platform);

/** Listens to the whole page's keys. A handler that returns true has used the key. A held key counts once. */
export function useKeys(handle: (event: KeyboardEvent) => unknown): void {
  const latest = useRef(handle);
  latest.current = handle;
  useLayoutEffect(() => {
    const listen = (event: KeyboardEvent) => {
      if (event.isComposing || event.defaultPrevented) return;
      if (event.repeat && event.key === "Enter") event.preventDefault();
      const mayRepeat = event.key.startsWith("Arrow");
      if ((mayRepeat || !event.repeat) && latest.current(event) === true) event.preventDefault();
    };
    addEventListener("keydown", listen);
    return () => removeEventListener("keydown", listen);
  }, []);
}

/** Enter, where it is not about to press a button or start a new line. */
export function isConfirm(event: KeyboardEvent): boolean {
  const onControl = (event.target as HTMLElement).closest?.("button, a, summary");
  return event.key === "Enter" && !event.shiftKey && (!onControl || event.ctrlKey || event.metaKey);
}

/** The digit of a key, also on keyboards where the top row needs Shift for it. */
export function digitOf({ key, ctrlKey, altKey, metaKey }: KeyboardEvent): string | undefined {
  return /^\d$/.test(key) && !ctrlKey && !altKey && !metaKey ? key : undefined;
}

/** The key of the item at this place in a list: 1 to 9, and then 0. */
export const digitAt = (place: number) => (place < 10 ? String((place + 1) % 10) : undefined);

/** Focuses an element as its row appears. On a touch screen that would cover the row with a keyboard. */
export function useFocus<T extends HTMLElement>() {
  const element = useRef<T>(null);
  useLayoutEffect(() => {
    if (matchMedia("(pointer: coarse)").matches) return;
    element.current?.focus({ preventScroll: true });
    if (element.current instanceof HTMLTextAreaElement) element.current.select();
  }, []);
  return element;
}

export function Key({ children }: { children?: string }) {
  // biome-ignore lint/a11y/noAriaHiddenOnFocusable: it takes no focus, and its control names the key itself
  return children ? <kbd aria-hidden="true">{children}</kbd> : null;
}
