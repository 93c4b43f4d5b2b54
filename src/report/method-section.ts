import { at } from "../util/lists.js";
import { histogramChart, methodColour, reliabilityChart, riskChart } from "./charts.js";
import { html, type Markup } from "./html.js";
import { chart, gridTable, key, partOf, table, withCommas } from "./layout.js";
import { mistakesList, weakAnswersList } from "./mistakes.js";
import { passingCells, shareText, slider } from "./slider.js";
import { figure } from "./tables.js";
import type { MethodView } from "./views.js";

const LONGEST_NAME = 1000;

export function methodSection(views: MethodView[], index: number, redact: boolean): Markup {
  const view = at(views, index);
  const colour = methodColour(index);
  const oneKind = new Set(view.histogram.map(({ verdict }) => verdict)).size === 1 && view.histogram[0]?.verdict;
  return html`<section data-method="${view.name}" style="--key: ${colour}">
    <h2><span class="key">${view.name}</span></h2>
    ${oneKind && html`<p>Every answer is ${oneKind}, so these charts can't show whether the confidence tells right from wrong.</p>`}
    <div class="charts">
      ${chart("Reliability", view.isRank ? "This score only ranks, so it need not follow the dashed line." : "Below the dashed line is overconfident. Numbers count the answers in a bin.", reliabilityChart(view, colour))}
      ${chart("Right against wrong", html`${key("wrong answers", "var(--wrong)")}${key("right answers", "var(--right)")}`, histogramChart(view))}
      ${chart("Risk against coverage", "Risk is the share of accepted answers that is wrong. The dot is the threshold below.", riskChart(views, index))}
    </div>
    ${slider(view)}
    ${groupsTable(view, redact && numbering(views))}
    ${!redact && confusionsTable(view)}
    ${mistakesList(view, redact)}
    ${weakAnswersList(view, redact)}
    ${temperaturesTable(view)}
  </section>`;
}

/** The names of labels, groups or fields in one order for the whole page, so that each has one number. */
function numbering(views: MethodView[]): string[] {
  return [...new Set(views.flatMap(({ groups }) => groups.shown.map(({ name }) => name)))];
}

function groupsTable({ groups: { kind, shown, count }, stops }: MethodView, numbered: string[] | false): Markup {
  if (shown.length < 2) {
    const why =
      shown.length === 1
        ? `every row has the same ${kind}`
        : "the rows have no right answers that repeat, as labels do";
    return html`<p class="muted">There is no table by ${kind}, because ${why}.</p>`;
  }
  const titles = ["rows", "wrong", ...(stops.thresholds.length > 0 ? ["pass the threshold", "wrong of those"] : [])];
  const rows = shown.map(({ name, ...tally }) => [
    numbered ? `${kind} ${numbered.indexOf(name) + 1}` : name.slice(0, LONGEST_NAME),
    withCommas(tally.count),
    shareText(tally.wrong, tally.count),
    ...passingCells(stops, tally),
  ]);
  return html`<h3>By ${kind}, worst first${partOf(shown.length, count)}</h3>
    ${table(`Error and coverage by ${kind}`, [[kind, "name"], ...titles.map((title): [string, "figure"] => [title, "figure"])], rows)}`;
}

function confusionsTable({ confusions: { shown, count } }: MethodView): Markup | false {
  if (count === 0) return false;
  const title = "The commonest confusions";
  const confusions = table(
    title,
    [
      ["right answer", "name"],
      ["mistaken for", "name"],
      ["rows", "figure"],
    ],
    shown.map(({ expected, answer, rows }) => [
      expected.slice(0, LONGEST_NAME),
      answer.slice(0, LONGEST_NAME),
      withCommas(rows),
    ]),
  );
  return html`<h3>${title}${partOf(shown.length, count)}</h3>${confusions}`;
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
