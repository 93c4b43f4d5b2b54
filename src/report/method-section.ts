import type { Correction } from "../review/corrections.js";
import { clip, counted } from "../util/format.js";
import { at } from "../util/lists.js";
import { histogramChart, methodColour, reliabilityChart, riskChart } from "./charts.js";
import { chart, gridTable, html, key, type Markup, partOf, table, withCommas } from "./layout.js";
import { mistakesList, weakAnswersList } from "./mistakes.js";
import { numbering } from "./redact.js";
import { passingCells, shareText, slider } from "./slider.js";
import { figure } from "./tables.js";
import type { MethodView } from "./views.js";

const LONGEST_NAME = 1000;

export function methodSection(views: MethodView[], index: number, redact: boolean): Markup {
  const view = at(views, index);
  const colour = methodColour(index);
  const heading = html`<h2><span class="key">${view.name}</span></h2>`;
  if (view.histogram.length === 0)
    return html`<section data-method="${view.name}" style="--key: ${colour}">${heading}
      <p>It gave no answer, so no row passes at any threshold.</p></section>`;
  const oneKind = new Set(view.histogram.map(({ verdict }) => verdict)).size === 1 && view.histogram[0]?.verdict;
  return html`<section data-method="${view.name}" style="--key: ${colour}">
    ${heading}
    ${oneKind && html`<p>Every answer${view.figures.unanswered > 0 && " that was given"} is ${oneKind}, so these charts can't show whether the confidence tells right from wrong.</p>`}
    <div class="charts">
      ${chart("Reliability", view.isRank ? "This score only ranks, so it need not follow the dashed line." : "Below the dashed line is overconfident. Numbers count the answers in a bin.", reliabilityChart(view, colour))}
      ${chart("Right against wrong", html`${key("wrong answers", "var(--wrong)")}${key("right answers", "var(--right)")}`, histogramChart(view))}
      ${chart("Risk against coverage", "Risk is the share of accepted answers that is wrong. The dot is the threshold below.", riskChart(views, index))}
    </div>
    ${slider(view)}
    ${groupsTable(view, redact ? numbered(views) : (name) => clip(name, LONGEST_NAME))}
    ${!redact && correctionsList(view.figures.corrections)}
    ${mistakesList(view, redact)}
    ${weakAnswersList(view, redact)}
    ${temperaturesTable(view)}
  </section>`;
}

/** A label or a field has one number on the whole page. Groups come numbered. */
function numbered(views: MethodView[]): (name: string) => string {
  const { kind } = at(views, 0).groups;
  const numberOf = numbering(kind);
  for (const { groups } of views) for (const { name } of groups.shown) numberOf(name);
  return kind === "group" ? (name) => name : numberOf;
}

function groupsTable({ groups: { kind, shown, count }, stops }: MethodView, nameOf: (name: string) => string): Markup {
  if (shown.length < 2) {
    const none =
      count === 0
        ? "the rows don't give their right answers"
        : `the rows have ${counted(count, "different right answer")}`;
    const why = shown.length === 1 ? `every row has the same ${kind}` : none;
    return html`<p class="muted">There is no table by ${kind}, because ${why}.</p>`;
  }
  const titles = ["rows", "wrong", ...(stops.thresholds.length > 0 ? ["pass the threshold", "wrong of those"] : [])];
  const rows = shown.map(({ name, ...tally }) => [
    nameOf(name),
    withCommas(tally.count),
    shareText(tally.wrong, tally.count),
    ...passingCells(stops, tally),
  ]);
  return html`<h3>By ${kind}, worst first${partOf(shown.length, count)}</h3>
    ${table(`Error and coverage by ${kind}`, [[kind, "name"], ...titles.map((title): [string, "figure"] => [title, "figure"])], rows)}`;
}

export function correctionsList(corrections?: Correction[]): Markup | undefined {
  const name = (label: string) => html`<b><bdi>${clip(label, LONGEST_NAME)}</bdi></b>`;
  const items = corrections?.map(
    ({ from, to, count, example }) => html`<li>
      <p>${name(from)} became ${name(to)} on ${counted(count, "row")}</p>
      ${example && html`<p class="text muted">${example}</p>`}
    </li>`,
  );
  return (
    items &&
    html`<h3>The commonest corrections</h3>
    <p class="muted">A common one shows which label's definition to mend.</p>
    <ol class="corrections">${items}</ol>`
  );
}

function temperaturesTable({ temperatures }: MethodView): Markup | false {
  const rows = temperatures.map(({ temperature, accuracy, brier, aurc, ece }) => [
    `temperature ${temperature}`,
    ...[accuracy, brier, aurc, ece].map(figure),
  ]);
  return (
    rows.length > 0 &&
    html`<h3>At other softmax temperatures</h3>
    <p class="muted">A higher one flattens the probabilities of each variant.</p>
    ${gridTable("Other temperatures", [["softmax", "accuracy", "Brier", "mean risk", "ECE"], ...rows])}`
  );
}
