import type { ComponentChildren } from "preact";
import { percent } from "../../util/format.js";
import type { Json } from "../../util/json.js";
import type { RowView } from "../view.js";

export interface FormProps {
  row: RowView;
  onLabel(answer: Json): void;
}

/** The side on which the answer is given. */
export function Answer({ row, title, children }: { row: RowView; title: string; children: ComponentChildren }) {
  const { isBlind, suggestion, confidence, form } = row;
  const note =
    !isBlind &&
    !form.choices &&
    (suggestion === undefined
      ? "The model gave no answer"
      : confidence !== undefined && `The model's confidence is ${percent(confidence)}`);
  return (
    <section class="card answer" aria-labelledby="ask">
      <div class="heading">
        <h2 id="ask" dir="auto">
          {form.choices && form.instruction ? form.instruction : title}
        </h2>
        {note && <p class="note">{note}</p>}
      </div>
      {children}
    </section>
  );
}
