import type { Json } from "../../util/json.js";
import type { RowView, View } from "../view.js";
import { Row } from "./row.js";
import type { Act } from "./use-review.js";

/** A row, under what must be known to answer it. */
export function Asked({ view, row, act }: { view: View; row: RowView; act: Act }) {
  const { turn, settle, note, guesses, recent, reviewer } = view;
  function give(answer: Json): void {
    if (!document.querySelector("dialog[open]")) act({ type: "label", row: row.index, answer, turn });
  }
  const isOnePerson = !reviewer || settle?.[0]?.reviewer === settle?.[1]?.reviewer;
  return (
    <>
      {recent.length === 0 && guesses.length > 0 && (
        <p class="aside guesses">
          <b>Before you start, see that this is right.</b> {guesses.join(" ")}
        </p>
      )}
      {note && (
        <p class="aside">
          <b>Set aside as unsure:</b> <bdi>{note}</bdi>
        </p>
      )}
      {settle && (
        <section class="aside settle" aria-labelledby="settle">
          <h2 id="settle">This row was asked twice, and the answers differ. Take one, or answer below.</h2>
          {settle.map((said, place) => (
            <button type="button" onClick={() => give(said.answer)}>
              <span class="tag">{isOnePerson ? ["at first", "then"][place] : said.reviewer}</span>
              <bdi>{said.text}</bdi>
            </button>
          ))}
        </section>
      )}
      <Row row={row} onLabel={give} />
    </>
  );
}
