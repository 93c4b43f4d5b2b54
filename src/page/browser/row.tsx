import { useLayoutEffect } from "preact/hooks";
import { Choices } from "./choices.js";
import { Claims } from "./claims.js";
import { Fields } from "./fields.js";
import type { FormProps } from "./form-props.js";
import { FreeText } from "./free-text.js";
import { useSeen } from "./unseen.js";

const FORMS = { choice: Choices, multiple: Choices, text: FreeText, number: FreeText, fields: Fields, claims: Claims };

export function Row(props: FormProps) {
  const Form = FORMS[props.row.form.kind];
  const isSeen = useSeen();
  useLayoutEffect(() => {
    scrollTo(0, 0);
    // Where no field took the focus, as on a touch screen, a screen reader must still come to the new row.
    if (document.activeElement === document.body)
      document.querySelector<HTMLElement>(".source")?.focus({ preventScroll: true });
  }, []);
  return (
    <div class="row" data-row={props.row.index} aria-busy={!isSeen}>
      <Form {...props} />
    </div>
  );
}
