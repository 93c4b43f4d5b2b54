import { LETTERS } from "../core/limits.js";
import type { GradedAnswer } from "../records/run.js";
import { clip, counted, percent } from "../util/format.js";
import { maxBy } from "../util/lists.js";
import { rounded } from "./finding.js";
import { html, type Markup, partOf, withCommas } from "./layout.js";
import type { Entry, MethodView } from "./views.js";

const MOST_ITEMS = 16;

/** For browsers whose style sheets can't open the mistakes on paper. */
export const PRINT_SCRIPT = `
addEventListener("beforeprint", () => {
  const closed = document.querySelectorAll("details:not([open])");
  for (const one of closed) one.open = true;
  addEventListener("afterprint", () => closed.forEach((one) => (one.open = false)), { once: true });
});
`;

export function mistakesList({ mistakes, figures: { unanswered }, hasClaims }: MethodView, redact: boolean): Markup {
  const { shown, count, tied } = mistakes;
  const none =
    unanswered > 0 &&
    html`<p>${counted(rounded(unanswered), "row")} got no answer${hasClaims && " or had nothing to check"}, which counts as wrong.</p>`;
  const last = percent(shown.at(-1)?.outcome.confidence ?? 0, 1);
  return html`<h3>The most confident mistakes${partOf(shown.length, count)}</h3>
    ${none}
    ${count === 0 && html`<p>No answer${none && " that was given"} was wrong.</p>`}
    ${tied > 0 && html`<p class="muted">${withCommas(tied)} mistakes tie at ${last}, and the first of them are shown.</p>`}
    ${shown.map((mistake) => mistakeItem(mistake, redact))}`;
}

function mistakeItem({ row, outcome, times }: Entry, redact: boolean): Markup {
  const place = `${row.place}${times ? `, wrong ${times}` : ""}`;
  if (redact || (row.question === undefined && outcome.answer === undefined))
    return html`<p><b>${percent(outcome.confidence, 1)}</b> ${place}</p>`;
  return html`<details>
    ${summaryOf(row, outcome)}
    <p class="muted">${place}</p>
    ${row.question && row.question !== titleOf(row) && html`<p class="text muted">${clip(row.question, 2000)}</p>`}
    ${outcome.answer !== undefined && html`<p>Answered: <b><bdi>${clip(outcome.answer, 600)}</bdi></b></p>`}
    ${row.expected !== undefined && html`<p>Right answer: <b><bdi>${clip(row.expected, 600)}</bdi></b></p>`}
    ${checksList(outcome)}
    ${outcome.variants && html`<ol>${outcome.variants.slice(0, MOST_ITEMS).map(variantItem)}</ol>${leftOut(outcome.variants, "variant")}`}
  </details>`;
}

function leftOut({ length }: unknown[], noun: string): Markup | false {
  return length > MOST_ITEMS && html`<p class="muted">These are ${MOST_ITEMS} of ${counted(length, noun)}.</p>`;
}

/** The answers that have a weak claim or a value that is not in the source. */
export function weakAnswersList({ weak }: MethodView, redact: boolean): Markup | false {
  const item = ({ row, outcome }: Entry) =>
    html`<details>${summaryOf(row, outcome)}<p class="muted">${row.place}</p>${checksList(outcome)}</details>`;
  return (
    weak.count > 0 &&
    html`<h3>Weak claims and values${!redact && partOf(weak.shown.length, weak.count)}</h3>
    <p>${counted(weak.count, "answer has", "answers have")} a claim or a value that the source doesn't bear out.</p>
    ${!redact && weak.shown.map(item)}`
  );
}

const titleOf = ({ question, place }: Entry["row"]) => clip(question ?? place, 110);

function summaryOf(row: Entry["row"], { confidence }: GradedAnswer): Markup {
  return html`<summary><b>${percent(confidence, 1)}</b> <bdi>${titleOf(row)}</bdi></summary>`;
}

function checksList({ checks }: GradedAnswer): Markup | undefined {
  const weakestFirst = checks?.toSorted((a, b) => a.confidence - b.confidence).slice(0, MOST_ITEMS);
  const items = weakestFirst?.map(
    ({ text, confidence, verdict, passages }) => html`<li>
      <p><b class="${verdict === "supported" ? "" : "weak"}">${percent(confidence)}, ${verdict.replace("-", " ")}:</b> <bdi>${clip(text, 600)}</bdi></p>
      ${passages.map((passage) => html`<p class="reply">${passage}</p>`)}
    </li>`,
  );
  return checks && html`<ul>${items}</ul>${leftOut(checks, "check")}`;
}

function variantItem({ question, choices, reply, reading }: NonNullable<GradedAnswer["variants"]>[number]): Markup {
  const top = maxBy(reading, ({ probability }) => probability);
  const read = top
    ? html`<bdi>${clip(top.answer ?? "none of these", 200)}</bdi> (${percent(top.probability)})`
    : "no answer";
  const isLettered = reply !== null && choices.length <= LETTERS.length;
  const listed = choices.map((choice, index) => `${isLettered ? `${LETTERS[index]}.` : "-"} ${choice}`);
  return html`<li>
    ${question && html`<p class="text">${clip(question, 600)}</p>`}
    ${choices.length > 0 && html`<p class="text muted">${clip(listed.join("\n"), 800)}</p>`}
    ${reply !== null && html`<p class="reply">${clip(reply, 1000)}</p>`}
    <p>Read as: ${read}</p>
  </li>`;
}
