import { counted, percent } from "../core/format.js";
import { display } from "../core/json.js";
import { LETTERS } from "../core/limits.js";
import { maxBy } from "../core/lists.js";
import type { Outcome } from "../core/run.js";
import { html, type Markup } from "./html.js";
import type { MethodView } from "./views.js";

const MOST_VARIANTS = 16;

/** Long texts lose their middle, to keep the page small. The saved run has them whole. */
function clip(value: unknown, length: number): string {
  const text = display(value);
  return text.length <= length ? text : `${text.slice(0, length * 0.6)} […] ${text.slice(-length * 0.4)}`;
}

export function mistakesList({ mistakes, unanswered }: MethodView, redact: boolean): Markup {
  const none = unanswered > 0 && html`<p>${counted(unanswered, "row")} got no answer, which counts as wrong.</p>`;
  if (mistakes.length === 0) return html`${none}<p>No answer${none && " that was given"} was wrong.</p>`;
  return html`${none}${mistakes.map(({ row, outcome }) => {
    const confidence = html`<b>${percent(outcome.confidence, 1)}</b>`;
    if (redact || (row.question === undefined && outcome.answer === undefined))
      return html`<p>${confidence} ${row.place}</p>`;
    return html`<details>
      <summary>${confidence} <bdi>${(row.question ?? row.place).replace(/^(.{110})...+/su, "$1…")}</bdi></summary>
      <p class="muted">${row.place}</p>
      ${row.question && html`<p class="text muted">${clip(row.question, 2000)}</p>`}
      ${outcome.answer !== undefined && html`<p>Answered: <b><bdi>${clip(outcome.answer, 600)}</bdi></b></p>`}
      ${row.expected !== undefined && html`<p>Right answer: <b><bdi>${clip(row.expected, 600)}</bdi></b></p>`}
      <ol>${(outcome.variants ?? []).slice(0, MOST_VARIANTS).map(variantItem)}</ol>
    </details>`;
  })}`;
}

function variantItem({ question, choices, reply, reading }: NonNullable<Outcome["variants"]>[number]): Markup {
  const top = maxBy(reading, ({ probability }) => probability);
  const read = top ? `${clip(top.answer ?? "none of these", 200)} (${percent(top.probability)})` : "no answer";
  const isLettered = reply !== null && choices.length <= LETTERS.length;
  const listed = choices.map((choice, index) => `${isLettered ? `${LETTERS[index]}.` : "-"} ${choice}`);
  return html`<li>
    ${question && html`<p class="text">${clip(question, 600)}</p>`}
    ${choices.length > 0 && html`<p class="text muted">${clip(listed.join("\n"), 800)}</p>`}
    ${reply !== null && html`<p class="reply">${clip(reply, 1000)}</p>`}
    <p>Read as: <bdi>${read}</bdi></p>
  </li>`;
}
