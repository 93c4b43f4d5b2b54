import { STYLE } from "./style.js";
import { type Grid, isFigureColumn } from "./tables.js";

/** Text that is already HTML. Everything else that goes into `html` is escaped. */
export class Markup {
  constructor(readonly text: string) {}
}

type Part = Markup | string | number | false | null | undefined | Part[];

function render(part: Part): string {
  if (part instanceof Markup) return part.text;
  if (Array.isArray(part)) return part.map(render).join("");
  return part === false || part == null
    ? ""
    : String(part).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

export function html(strings: TemplateStringsArray, ...parts: Part[]): Markup {
  return new Markup(strings.map((text, index) => text + render(parts[index])).join(""));
}

interface Page {
  /** The command that wrote it. */
  command: string;
  source?: string;
  headline: string;
  /** The rest of the headline, in smaller type. */
  more?: string;
  facts?: string;
  body: Markup;
  script?: string;
}

/** One HTML page that needs nothing else, and may load nothing. */
export function wholePage({ command, source, headline, more, facts, body, script }: Page): string {
  const policy = `default-src 'none'; style-src 'unsafe-inline'${script ? "; script-src 'unsafe-inline'" : ""}`;
  return html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<title>howsure ${command}${source && `: ${source}`}</title>
<style>${new Markup(STYLE)}</style>
</head>
<body>
<header>
  <p><span class="brand">howsure</span> ${command}${source && html` on <bdi>${source}</bdi>`}</p>
  <h1>${headline}${more && html` <small>${more}</small>`}</h1>
  ${facts && html`<p class="muted">${facts}</p>`}
</header>
<main>${body}</main>
${script && html`<script>${new Markup(script)}</script>`}
</body>
</html>
`.text;
}

/** What a cell holds: a name, which may be a user's and of any length, a few words of ours, or a figure. */
type Column = [title: string, kind: "name" | "words" | "figure"];

const OPEN_ROWS = 12;

/** The first cell names its row. No table scrolls by itself, since a phone shows no scroll bar: a long one folds its end. */
export function table(label: string, columns: Column[], rows: (Markup | string | number)[][]): Markup {
  const width = columns.length > 7 ? "widest" : columns.length > 4 ? "wide" : "";
  const cells = (row: (typeof rows)[number]) =>
    columns.map(([title, kind], index) => {
      if (index === 0) return html`<th scope="row" dir="auto">${row[0]}</th>`;
      return html`<td class="${kind}"${kind === "name" && html` dir="auto"`}${width && html` data-column="${title}"`}>${row[index]}</td>`;
    });
  const part = (some: typeof rows) => html`<table class="${width}" aria-label="${label}">
<thead><tr>${columns.map(([title, kind]) => html`<th scope="col" class="${kind}">${title}</th>`)}</tr></thead>
<tbody>${some.map((row) => html`<tr>${cells(row)}</tr>`)}</tbody>
</table>`;
  if (rows.length <= OPEN_ROWS * 1.5) return part(rows);
  const rest = rows.slice(OPEN_ROWS);
  return html`${part(rows.slice(0, OPEN_ROWS))}<details class="rest"><summary>The other ${rest.length}</summary>${part(rest)}</details>`;
}

/** A table of the terminal's, whose first row is the header. */
export function gridTable(label: string, grid: Grid): Markup | false {
  const columns = grid[0]?.map((title, index): Column => [title, isFigureColumn(grid, index) ? "figure" : "words"]);
  return columns !== undefined && table(label, columns, grid.slice(1));
}

export function chart(title: string, hint: Markup | string, drawing: Markup): Markup {
  return html`<figure><figcaption><b>${title}</b><span>${hint}</span></figcaption>${drawing}</figure>`;
}

export const key = (name: string, colour: string) => html`<span class="key" style="--key: ${colour}">${name}</span> `;

/** For the heading of a list that is cut short. */
export const partOf = (shown: number, count: number) => (count > shown ? ` (${shown} of ${withCommas(count)})` : "");

export const withCommas = (count: number) => count.toLocaleString("en", { maximumFractionDigits: 1 });
