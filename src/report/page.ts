import type { Run } from "../records/run.js";
import type { Correction } from "../review/corrections.js";
import { groupBy } from "../util/lists.js";
import { methodColour, riskChart, sizesChart } from "./charts.js";
import { findingOf, listed } from "./finding.js";
import { chart, gridTable, html, key, type Markup, wholePage } from "./layout.js";
import { correctionsList, methodSection } from "./method-section.js";
import { PRINT_SCRIPT } from "./mistakes.js";
import { withoutNames } from "./redact.js";
import { SLIDER_SCRIPT } from "./slider.js";
import { type Summary, scoredRows, summarize } from "./summary.js";
import { comparisonNote, differencesTable, type Grid, methodsTable, notesOn, rankingTable } from "./tables.js";
import { type MethodView, methodView } from "./views.js";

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

const REDACTED =
  "This page is redacted. It holds no question, reply or answer. Each label, group or field has a number in place of its name, the same under every method.";

/** The report as one HTML page that needs nothing else. */
export function reportPage(given: Run, { redact = false, summary = summarize(given) }: PageOptions = {}): string {
  const run = redact ? withoutNames(given) : given;
  const [headline = "", ...more] = findingOf(summary);
  const rows = scoredRows(run);
  const views = run.methods.map((_, index) => methodView(run, rows, index, summary));
  const facts = [
    run.model && [run.model.id, ...(run.model.panel ?? [])].join(", "),
    run.model?.escalate && `escalating to ${run.model.escalate}`,
    run.grading && `graded by ${run.grading}`,
    (run.seeds?.length ?? 0) > 1 && `mean of ${run.seeds?.length} seeds`,
    run.created?.slice(0, 10),
  ];
  return wholePage({
    command: "report",
    source: run.source,
    headline,
    more: more.join(" "),
    facts: facts.filter(Boolean).join(" · "),
    body: html`${redact && html`<p class="muted">${REDACTED}</p>`}
      ${warningsOf(run, redact)}
      ${comparison(summary, views)}
      ${views.map((_, index) => methodSection(views, index, redact))}`,
    script: SLIDER_SCRIPT + PRINT_SCRIPT,
  });
}

export function correctionsPage(source: string, headline: string, corrections: Correction[]): string {
  return wholePage({
    command: "report",
    source,
    headline,
    body: html`<section>${correctionsList(corrections)}</section>`,
  });
}

/** A warning's message may quote a row, so a redacted page gives only its code. */
function warningsOf({ model, warnings = [] }: Run, redact: boolean): Markup | false {
  const served = model?.servedBy ?? [];
  const changed =
    served.length > 1 &&
    html`<p>The model changed during the run, so these figures mix the replies of ${listed(served)}.</p>`;
  // A count of replies is that of the first question which had any such, and would pass for that of the run.
  const general = (message: string) => message.replace(/^\d+ of \d+ replies/, "Some replies");
  const given =
    warnings.length > 0 &&
    html`<p>The run gave warnings. Each is shown once.</p>
    ${warnings.map(({ code, message }) => html`<p><code>${code}</code> ${!redact && general(message)}</p>`)}`;
  return (changed || given) && html`<aside class="notice" aria-label="Warnings">${changed}${given}</aside>`;
}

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
    ${gridTable("Metrics of each method", methodsTable(summary))}
    ${notesOn(summary).map((note) => html`<p class="muted">${note}</p>`)}
    <dl class="muted">${TERMS.map(([term, meaning]) => html`<div><dt>${term}</dt><dd>${meaning}</dd></div>`)}</dl>
    ${charts.length > 0 && html`<p>${views.map(({ name }, index) => key(name, methodColour(index)))}</p><div class="charts">${charts}</div>`}
    ${summary.comparison.pairs.length > 0 && html`<h3>Which is better</h3><p class="muted">${comparisonNote(summary)}</p>`}
    ${gridTable("The methods by mean risk", rankingTable(summary))}
    ${tableForEachPair(differencesTable(summary))}
  </section>`;
}

/** The pair of methods becomes a heading, which leaves few enough columns for a phone. Many pairs are folded. */
function tableForEachPair([header = [], ...lines]: Grid): Markup[] {
  return [...groupBy(lines, ([pair = ""]) => pair)].map(([pair, own], _, { length }) => {
    const table = gridTable(
      pair,
      [header, ...own].map((cells) => cells.slice(1)),
    );
    return length > 3 ? html`<details><summary>${pair}</summary>${table}</details>` : html`<h3>${pair}</h3>${table}`;
  });
}
