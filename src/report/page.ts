import { counted, percent, shortestBetween } from "../core/format.js";
import { at } from "../core/lists.js";
import type { Run } from "../records/run.js";
import { histogramChart, methodColour, reliabilityChart, riskChart, sizesChart } from "./charts.js";
import { html, Markup } from "./html.js";
import { mistakesList, weakAnswersList } from "./mistakes.js";
import { SCRIPT, STYLE } from "./page-assets.js";
import { type Summary, scoredRows, summarize } from "./summary.js";
import { differenceTables, figure, type Grid, isFigureColumn, methodsTable, notesOn } from "./tables.js";
import { type MethodView, methodView, type Tally } from "./views.js";

export interface PageOptions {
  /** Leaves out everything that comes from a row. Labels, groups and fields are numbered in place of their names. */
  redact?: boolean;
  /** Saves working it out again. */
  summary?: Summary;
}

const TERMS = [
  ["Accuracy", "The share of answers that is right."],
  ["Brier", "The mean squared gap between the confidence and the outcome, 1 or 0. Lower is better."],
  ["Mean risk", "The share of accepted answers that is wrong, averaged over all thresholds. Lower is better."],
  ["AUROC", "How often a right answer is more confident than a wrong one. Chance is 0.5."],
  ["ECE", "Expected calibration error: how far the confidence is from the real share right, on average."],
  ["ECE floor", "The ECE that a perfect confidence would show by chance on this many rows."],
  ["Conf. if wrong", "The mean confidence of the wrong answers."],
];

const LONGEST_NAME = 1000;
const POLICY = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'";

/** The report as one HTML page that needs nothing else. */
export function reportPage(run: Run, { redact = false, summary = summarize(run) }: PageOptions = {}): string {
  const rows = scoredRows(run);
  const views = run.methods.map((_, index) => methodView(run, rows, index));
  const facts = [
    run.source,
    run.model && [run.model.id, ...(run.model.panel ?? [])].join(", "),
    run.model?.escalate && `escalating to ${run.model.escalate}`,
    run.grading && `graded by ${run.grading}`,
    (run.seeds?.length ?? 0) > 1 && `mean of ${run.seeds?.length} seeds`,
    run.created?.slice(0, 10),
  ];
  return html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<title>howsure report${run.source && `: ${run.source}`}</title>
<style>${new Markup(STYLE)}</style>
</head>
<body>
<header>
  <p class="muted">howsure report</p>
  <h1>${summary.finding}</h1>
  <p class="muted">${facts.filter(Boolean).join(" · ")}</p>
</header>
<main>
  ${comparison(summary, views)}
  ${views.map((_, index) => methodSection(views, index, redact))}
</main>
<script>${new Markup(SCRIPT)}</script>
</body>
</html>
`.text;
}

function table(grid: Grid, label: string): Markup | false {
  const [header, ...body] = grid;
  const kind = (column: number) => (isFigureColumn(grid, column) ? "figure" : "");
  return (
    header !== undefined &&
    scrolling(
      label,
      html`<thead><tr>${header.map((cell, column) => html`<th scope="col" class="${kind(column)}">${cell}</th>`)}</tr></thead>
      <tbody>${body.map((cells) => html`<tr>${cells.map((cell, column) => html`<td class="${kind(column)}"><bdi>${cell}</bdi></td>`)}</tr>`)}</tbody>`,
    )
  );
}

/** A wide table scrolls by itself, and takes the focus so that the keyboard can scroll it. */
function scrolling(label: string, contents: Markup): Markup {
  return html`<div class="scroll" tabindex="0" role="region" aria-label="${label}"><table>${contents}</table></div>`;
}

function chart(title: string, hint: Markup | string, drawing: Markup): Markup {
  return html`<figure><figcaption><b>${title}</b><span>${hint}</span></figcaption>${drawing}</figure>`;
}

const key = (name: string, colour: string) => html`<span class="key" style="--key: ${colour}">${name}</span> `;

function comparison(summary: Summary, views: MethodView[]): Markup {
  const hasSizes = views.some(({ sizes }) => sizes.length > 1);
  const charts = [
    views.length > 1 &&
      chart("Risk against coverage", "Accept the most confident answers first. Lower is better.", riskChart(views)),
    hasSizes &&
      chart(
        "Quality against cost",
        "With each method's first 1, 2, 3… variants. Lower is better.",
        sizesChart(views, "calls", "aurc"),
      ),
    hasSizes &&
      chart(
        "Ambiguity against ECE",
        "Ambiguity is how much the variants disagree. More of it often calibrates better.",
        sizesChart(views, "ambiguity", "ece"),
      ),
  ].filter(Boolean);
  return html`<section>
    <h2>${views.length > 1 ? "Methods side by side" : "Figures"}</h2>
    ${table(methodsTable(summary), "Metrics of each method")}
    <dl class="muted">${TERMS.map(([term, meaning]) => html`<div><dt>${term}</dt><dd>${meaning}</dd></div>`)}</dl>
    ${charts.length > 0 && html`<p>${views.map(({ name }, index) => key(name, methodColour(index)))}</p><div class="charts">${charts}</div>`}
    ${differenceTables(summary).map((grid) => table(grid, `Differences ${grid[0]?.[0]}`))}
    ${notesOn(summary).map((note) => html`<p class="muted">${note}</p>`)}
  </section>`;
}

const tallyData = ({ count, passed, wrong }: Tally) => JSON.stringify([count, passed, wrong]);
const slot = (name: string) => html`<span data-show="${name}"></span>`;

function methodSection(views: MethodView[], index: number, redact: boolean): Markup {
  const view = at(views, index);
  const colour = methodColour(index);
  const start = view.thresholds.findIndex((threshold) => threshold >= 0.8);
  const oneKind = new Set(view.histogram.map(({ verdict }) => verdict)).size === 1 && view.histogram[0]?.verdict;
  const byTemperature = view.temperatures.map(({ temperature, accuracy, brier, aurc, ece }) => [
    String(temperature),
    ...[accuracy, brier, aurc, ece].map(figure),
  ]);
  return html`<section data-method="${view.name}" style="--key: ${colour}">
    <h2><span class="key">${view.name}</span></h2>
    ${oneKind && html`<p>Every answer is ${oneKind}, so these charts can't show whether the confidence tells right from wrong.</p>`}
    <div class="charts">
      ${chart("Reliability", view.isRank ? "This score only ranks, so it need not follow the dashed line." : "Below the dashed line is overconfident. Numbers count the answers in a bin.", reliabilityChart(view, colour))}
      ${chart("Right against wrong", html`${key("wrong answers", "var(--wrong)")}${key("right answers", "var(--right)")}`, histogramChart(view))}
      ${chart("Risk against coverage", "Risk is the share of accepted answers that is wrong. The dot is the threshold below.", riskChart(views, index))}
    </div>
    <div class="slider">
      <label>Accept at <b class="threshold"></b> or above <input type="range" autocomplete="off" min="0" max="${view.thresholds.length - 1}" value="${start < 0 ? view.thresholds.length - 1 : start}" data-thresholds="${JSON.stringify(view.thresholds.map((one, step) => shortestBetween(view.thresholds[step - 1] ?? -1, one)))}"></label>
      <output data-tally="${tallyData(view.overall)}"><b>${slot("passed")}</b> of ${counted(view.overall.count, "row")} pass (${slot("coverage")}),
        and <b>${slot("wrong")}</b> of those are wrong (${slot("risk")}). The other <b>${slot("review")}</b> go to a person.</output>
      <p class="muted">These are counts on this sample. <code>howsure tune</code> finds a threshold that holds on new rows.</p>
    </div>
    ${groupsTable(view, redact)}
    ${!redact && confusionsTable(view)}
    <h3>The most confident mistakes</h3>
    ${mistakesList(view, redact)}
    ${weakAnswersList(view, redact)}
    ${byTemperature.length > 0 && html`<h3>At other softmax temperatures</h3><p class="muted">A higher one flattens the probabilities of each variant.</p>${table([["temperature", "accuracy", "Brier", "mean risk", "ECE"], ...byTemperature], "Other temperatures")}`}
  </section>`;
}

function groupsTable({ groups: { kind, shown, count } }: MethodView, redact: boolean): Markup {
  if (shown.length < 2) {
    const why =
      shown.length === 1
        ? `every row has the same ${kind}`
        : "the rows have no right answers that repeat, as labels do";
    return html`<p class="muted">There is no table by ${kind}, because ${why}.</p>`;
  }
  const headings = ["rows", "wrong", "pass the threshold", "wrong of those"];
  const row = (tally: Tally, place: number) => html`<tr data-tally="${tallyData(tally)}">
    <th scope="row" class="name" dir="auto">${redact ? `${kind} ${place + 1}` : tally.name.slice(0, LONGEST_NAME)}</th>
    ${[tally.count, percent(at(tally.wrong, 0) / tally.count, 1), slot("coverage"), slot("risk")].map((cell) => html`<td class="figure">${cell}</td>`)}</tr>`;
  return html`<h3>By ${kind}, worst first${count > shown.length && ` (${shown.length} of ${count})`}</h3>
    ${scrolling(`Error and coverage by ${kind}`, html`<thead><tr><th scope="col">${kind}</th>${headings.map((text) => html`<th scope="col" class="figure">${text}</th>`)}</tr></thead><tbody>${shown.map(row)}</tbody>`)}`;
}

function confusionsTable({ confusions }: MethodView): Markup | false {
  const name = (text: string) => html`<td class="name" dir="auto">${text.slice(0, LONGEST_NAME)}</td>`;
  const rows = confusions.map(
    ({ expected, answer, count }) => html`<tr>${name(expected)}${name(answer)}<td class="figure">${count}</td></tr>`,
  );
  const head = html`<thead><tr><th scope="col">right answer</th><th scope="col">mistaken for</th><th scope="col" class="figure">rows</th></tr></thead>`;
  return (
    rows.length > 0 &&
    html`<h3>The commonest confusions</h3>${scrolling("The commonest confusions", html`${head}<tbody>${rows}</tbody>`)}`
  );
}
