import { useLayoutEffect, useRef } from "preact/hooks";
import type { RowView } from "../view.js";
import type { FormProps } from "./answer.js";
import { Calls } from "./calls.js";
import { keysOf } from "./choice-keys.js";
import { Choices } from "./choices.js";
import { Claims } from "./claims.js";
import { draftOf } from "./draft.js";
import { Fields } from "./fields.js";
import { FreeText } from "./free-text.js";
import { isTouch } from "./keys.js";
import { isShort, textsOf } from "./source.js";
import { useSeen } from "./unseen.js";

const FORMS = {
  ...{ choice: Choices, multiple: Choices, text: FreeText, number: FreeText },
  ...{ fields: Fields, claims: Claims, calls: Calls },
};

/** A document gets most of a wide screen. Many labels get all of it, under a text that needs only a line or two. */
function layoutOf(row: RowView): string {
  if (row.files.length > 0) return "wide document";
  if (row.form.choices && !keysOf(row.form)) return textsOf(row).every(isShort) && !row.turns ? "wide stacked" : "wide";
  return ["fields", "calls", "claims"].includes(row.form.kind) ? "wide" : "";
}

export function Row({ row, onLabel }: FormProps) {
  const Form = FORMS[row.form.kind];
  const isSeen = useSeen();
  const box = useRef<HTMLDivElement>(null);
  const isSent = useRef(false);
  useLayoutEffect(() => {
    const topOf = (element?: Element | null) => scrollY + (element?.getBoundingClientRect().top ?? 0);
    // On a phone, a header that was scrolled away stays away.
    const start = isTouch() ? Math.min(scrollY, topOf(box.current?.parentElement)) : 0;
    box.current?.style.setProperty("--top", `${topOf(box.current)}px`);
    // Only now do the panes have their height.
    box.current?.querySelector(".fields :focus")?.scrollIntoView({ block: "nearest" });
    scrollTo(0, start);
    // Where no field took the focus, as on a touch screen, a screen reader must still come to the new row.
    if (!box.current?.contains(document.activeElement)) box.current?.focus({ preventScroll: true });
    // The draft goes once the row has, which shows that its label was saved.
    return () => void (isSent.current && draftOf(row).clear());
  }, []);
  const send: FormProps["onLabel"] = (answer) => {
    isSent.current = true;
    onLabel(answer);
  };
  return (
    <div class={`row ${layoutOf(row)}`} ref={box} tabIndex={-1} data-row={row.index} aria-busy={!isSeen}>
      <Form row={row} onLabel={send} />
    </div>
  );
}
