import { clip, counted, percent } from "../core/format.js";
import { LETTERS } from "../core/limits.js";
import { maxBy } from "../core/lists.js";
import type { GradedAnswer } from "../records/run.js";
import { html, type Markup } from "./html.js";
import type { MethodView } from "./views.js";

const MOST_VARIANTS = 16;

export function mistakesList({ mistakes, unanswered, hasClaims }: MethodView, redact: boolean): Markup {
  const none =
    unanswered > 0 &&
    html`<p>${counted(unanswered, "row")} got no answer${hasClaims && " or had nothing to check"}, which counts as wrong.</p>`;
  if (mistakes.length === 0) return html`${none}<p>No answer${none && " that was given"} was wrong.</p>`;
  return html`${none}${mistakes.map(({ row, outcome }) => {
    const confidence = html`<b>${percent(outcome.confidence, 1)}</b>`;
    if (redact || (row.question === undefined && outcome.answer === undefined))
      return html`<p>${confidence} ${row.place}</p>`;
    return html`<details>
      ${summaryOf(row, outcome)}
      <p class="muted">${row.place}</p>
      ${row.question && html`<p class="text muted">${clip(row.question, 2000)}</p>`}
      ${outcome.answer !== undefined && html`<p>Answered: <b><bdi>${clip(outcome.answer, 600)}</bdi></b></p>`}
      ${row.expected !== undefined && html`<p>Right answer: <b><bdi>${clip(row.expected, 600)}</bdi></b></p>`}
      ${checksList(outcome)}
      <ol>${(outcome.variants ?? []).slice(0, MOST_VARIANTS).map(variantItem)}</ol>
    </details>`;
  })}`;
}

/** The answers that have a weak claim or a value that is not in the source. */
export function weakAnswersList({ weak }: MethodView, redact: boolean): Markup | false {
  const item = ({ row, outcome }: MethodView["mistakes"][number]) =>
    html`<details>${summaryOf(row, outcome)}<p class="muted">${row.place}</p>${checksList(outcome)}</details>`;
  return (
    weak.count > 0 &&
    html`<h3>Weak claims and values</h3>
    <p>${counted(weak.count, "answer has", "answers have")} a claim or a value that the source doesn't bear out.</p>
    ${!redact && weak.shown.map(item)}`
  );
}

function summaryOf(row: MethodView["mistakes"][number]["row"], { confidence }: GradedAnswer): Markup {
  const title = (row.question ?? row.place).replace(/^(.{110})...+/su, "$1…");
  return html`<summary><b>${percent(confidence, 1)}</b> <bdi>${title}</bdi></summary>`;
}

function checksList({ checks }: GradedAnswer): Markup | undefined {
  const weakestFirst = checks?.toSorted((a, b) => a.confidence - b.confidence).slice(0, MOST_VARIANTS);
  const items = weakestFirst?.map(
    ({ text, confidence, verdict, passages }) => html`<li>
      <p><b class="${verdict === "supported" ? "" : "weak"}">${percent(confidence)}, ${verdict.replace("-", " ")}:</b> <bdi>${clip(text, 600)}</bdi></p>
      ${passages.map((passage) => html`<p class="reply">${passage}</p>`)}
    </li>`,
  );
  return items && html`<ul>${items}</ul>`;
}

function variantItem({ question, choices, reply, reading }: NonNullable<GradedAnswer["variants"]>[number]): Markup {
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
