import type { RankedSetup } from "../choose/rank-setups.js";
import { counted, dollars, percent } from "../core/format.js";
import { uniqueBy } from "../core/lists.js";
import { html, Markup } from "./html.js";
import { STYLE } from "./page-assets.js";
import { alignedText } from "./tables.js";

/** What `choose` found. Each set-up has the flags that use it. */
export interface Choice {
  rows: number;
  failedRows: number;
  labelled: boolean;
  maxError: number;
  setups: (RankedSetup & { flags: string })[];
}

const PAGE_ROWS = 100;

function nameOf({ kind, models }: RankedSetup): string {
  return kind === "cascade" ? `${models.slice(0, -1).join(" + ")}, then ${models.at(-1)}` : models.join(" + ");
}

function gridOf(
  { setups, labelled, maxError }: Choice,
  isShown: (setup: RankedSetup, rank: number) => boolean,
): string[][] {
  const header = ["set-up", "rank", ...(labelled ? [`passes at ${percent(maxError, 3)}`, "right", "mean risk"] : [])];
  const lines = setups.flatMap((setup, index) => {
    const { passes = 0, accuracy = 0, meanRisk = 0, calls, cost } = setup;
    const figures = labelled ? [percent(passes), percent(accuracy), meanRisk.toFixed(3)] : [];
    const price = cost === null ? "unknown" : dollars(cost * 1000);
    return isShown(setup, index) ? [[nameOf(setup), String(index + 1), ...figures, calls.toFixed(2), price]] : [];
  });
  return [[...header, "calls a row", "1,000 rows"], ...lines];
}

/** The best at each cost, and the best of each kind and size. */
function shortList(choice: Choice): string[][] {
  const leaders = new Set(uniqueBy(choice.setups, ({ kind, models }) => (kind === "panel" ? models.length : kind)));
  return gridOf(choice, (setup) => setup.isBestAtItsCost || leaders.has(setup as Choice["setups"][number]));
}

function notesOn({ rows, failedRows, labelled, setups }: Choice): string[] {
  const failed =
    failedRows > 0
      ? ` Another ${counted(failedRows, "row")} failed, and ${failedRows > 1 ? "are" : "is"} left out.`
      : "";
  return [
    `${counted(setups.length, "set-up")}, compared on ${counted(rows, "row")}.${failed} These are the best at each cost, and of each kind.`,
    labelled
      ? "They are ranked by mean risk: the share of accepted answers that is wrong, averaged over all thresholds. The shares that pass were picked with these labels, so tune will certify less. Certify on other rows."
      : "The rows have no labels, so this is only an order, by agreement with all the candidates together. It favours models that share their mistakes, and larger panels.",
  ];
}

/** The best set-up, and the best that costs at most half as much. */
function picksOf({ setups }: Choice): [string, string][] {
  const [best] = setups;
  const priceOf = ({ cost, calls }: RankedSetup) => (setups.some((one) => one.cost === null) ? calls : (cost ?? 0));
  const cheaper = best && priceOf(best) > 0 && setups.find((setup) => priceOf(setup) <= priceOf(best) / 2);
  return [
    ...(cheaper ? [["At half the cost or less", cheaper.flags] as [string, string]] : []),
    ["The best", best?.flags ?? ""],
  ];
}

export function choiceText(choice: Choice): string {
  const picks = picksOf(choice).map(([name, flags]) => `${name}:\n  ${flags}`);
  return [alignedText(shortList(choice)), notesOn(choice).join("\n"), picks.join("\n")].join("\n\n");
}

function tableOf([header = [], ...lines]: string[][], label: string): Markup {
  const cell = (text: string, index: number) => html`<td class="${index > 0 ? "figure" : "name"}">${text}</td>`;
  return html`<div class="scroll" role="region" tabindex="0" aria-label="${label}"><table>
<thead><tr>${header.map((text, index) => html`<th scope="col" class="${index > 0 ? "figure" : "name"}">${text}</th>`)}</tr></thead>
<tbody>${lines.map((line) => html`<tr>${line.map(cell)}</tr>`)}</tbody>
</table></div>`;
}

/** The same as one HTML page that needs nothing else. */
export function choicePage(choice: Choice): string {
  const [best] = choice.setups;
  return html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>howsure: choosing models</title>
<style>${new Markup(STYLE)}</style>
</head>
<body>
<header><p class="muted">howsure choose</p><h1>${best && nameOf(best)} ranks first.</h1></header>
<main>
${tableOf(shortList(choice), "The best set-ups")}
${notesOn(choice).map((note) => html`<p class="muted">${note}</p>`)}
<h2>The flags to use</h2>
${picksOf(choice).map(([name, flags]) => html`<h3>${name}</h3><p class="reply">${flags}</p>`)}
<h2>${choice.setups.length > PAGE_ROWS ? `The first ${PAGE_ROWS} set-ups` : "Every set-up"}</h2>
${tableOf(
  gridOf(choice, (_, rank) => rank < PAGE_ROWS),
  "All set-ups",
)}
</main>
</body>
</html>
`.text;
}
