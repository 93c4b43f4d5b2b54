import { THEME } from "../page/theme.js";

/** A table that is too wide for the screen gives each row a block, with every figure under its column's name. */
const stacked = (table: string) => `
  ${table}, ${table} tbody { display: block; }
  ${table} thead { display: none; }
  ${table} tr { display: flex; flex-wrap: wrap; gap: .3rem 1rem; padding: .6rem 0; border-top: 1px solid var(--line); }
  ${table} tr > * { padding: 0; border: 0; text-align: start; }
  ${table} th { flex: 0 0 100%; font-weight: 600; }
  ${table} td::before { content: attr(data-column); display: block; color: var(--muted); font-size: .75rem; }`;

export const STYLE = `${THEME}
:root {
  --right: var(--accent); --wrong: #d9822b;
  --series-0: var(--accent); --series-1: #c9640f; --series-2: #3a66c4; --series-3: #a8449c;
  --series-4: #857400; --series-5: #c23a49; --series-6: #1290b4; --series-7: #6c727a;
}
@media screen and (prefers-color-scheme: dark) {
  :root {
    --wrong: var(--doubt);
    --series-1: #f2a35a; --series-2: #8fb0f9; --series-3: #df8fd5;
    --series-4: #cfc055; --series-5: #f2838f; --series-6: #4db4e0; --series-7: #aab1ba;
  }
}
body { margin: 0 auto; max-width: 70rem; padding: 1.25rem 1.5rem 3rem; }
.brand { margin-right: .4rem; color: var(--accent); font-size: 1.15rem; font-weight: 700; letter-spacing: -.02em; }
h1 { margin: 1rem 0 .5rem; font-size: clamp(1.15rem, 3.4vw, 1.6rem); line-height: 1.3; letter-spacing: -.02em; }
h1 small { display: block; margin-top: .4rem; font-size: 1rem; font-weight: 400; line-height: 1.45; letter-spacing: 0; }
h2 { margin: 0 0 .6rem; font-size: 1.25rem; font-weight: 600; }
h3 { margin: 1.5rem 0 .4rem; font-size: 1rem; font-weight: 600; }
p { margin: .4rem 0; }
code { padding: .1em .35em; border-radius: .3rem; background: var(--panel); font: .9em var(--mono); }
section { margin-top: 1rem; padding: 1.25rem 1.5rem; border: 1px solid var(--line); border-radius: var(--radius); background: var(--card); }
.muted, figcaption span { color: var(--muted); font-size: .85rem; }
.notice { margin-top: 1rem; padding: .4rem 1rem; border-radius: .5rem; background: var(--doubt-soft); color: var(--doubt); }
.notice code { padding: 0; background: none; font-weight: 600; }
table { margin: .6rem 0; width: 100%; border-collapse: collapse; font-size: .9rem; font-variant-numeric: tabular-nums; }
th, td { padding: .4rem 0 .4rem 1rem; border-bottom: 1px solid var(--line); font-weight: 400; text-align: start; }
thead th { color: var(--muted); vertical-align: bottom; }
tr > :first-child { padding-left: 0; text-align: start; }
thead th, .words, .figure { overflow-wrap: normal; }
tbody th { min-width: 6em; }
.words, .figure { text-align: right; }
dl { margin: .8rem 0; columns: 24rem; column-gap: 2rem; }
dl div { break-inside: avoid; }
dt, dd { display: inline; margin: 0; }
dt { font-weight: 600; }
dt::after { content: ": "; }
.charts { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(100%, 19rem), 1fr)); gap: 1rem 1.5rem; margin: 1rem 0; }
figure { margin: 0; display: grid; grid-template-rows: subgrid; grid-row: span 2; gap: .3rem; }
figcaption b, figcaption > span { display: block; }
figcaption b { font-weight: 600; }
svg { width: 100% !important; height: auto; background: none !important; font-family: inherit; --plot-background: var(--card) !important; }
.key { display: inline-block; margin-right: 1rem; }
.key::before { content: ""; display: inline-block; width: .7em; height: .7em; margin-right: .35em; border-radius: 2px; background: var(--key); }
.steps circle:not(.current) { display: none; }
.slider { padding: .8rem 1rem; border-radius: .5rem; background: var(--panel); }
.slider label { display: block; }
.slider input { width: 100%; height: 2rem; margin: 0; accent-color: var(--key); }
details { padding: .45rem 0; border-bottom: 1px solid var(--line); }
summary { cursor: pointer; }
summary b { margin-right: .4rem; font-variant-numeric: tabular-nums; }
.corrections { margin: 0; padding-left: 1.4rem; }
details > :not(summary, table) { margin-left: 1.1rem; }
details :is(ol, ul) { margin-block: 0; padding-left: 1.6rem; }
details li { margin: .5rem 0; }
.weak { color: var(--doubt); }
.text, .reply { white-space: pre-wrap; unicode-bidi: plaintext; }
.reply { padding: .25rem .5rem; border-radius: .3rem; background: var(--panel); font: .85rem/1.4 var(--mono); }
@media screen and (max-width: 56rem) {${stacked(".widest")}
}
@media screen and (max-width: 46rem) {
  body { padding: .75rem .75rem 2rem; }
  section { padding: 1rem; }
  table { font-size: .85rem; }
  th, td { padding-left: .6rem; }${stacked(".wide")}
}
@media print {
  :root { --page: #fff; font-size: 10pt; }
  body { max-width: none; padding: 0; print-color-adjust: exact; }
  section { margin-top: 1.5rem; padding: 1rem 0 0; border-width: 1px 0 0; border-radius: 0; }
  th, td { padding: .2rem 0 .2rem .6rem; }
  .charts { display: block; orphans: 1; widows: 1; }
  figure { display: inline-block; width: 49%; padding: 0 1rem 1rem 0; vertical-align: bottom; }
  .slider input { display: none; }
  summary { list-style: none; }
  details::details-content { content-visibility: visible; }
  tr, li, .slider { break-inside: avoid; }
  h2, h3, summary, p:has(+ .charts) { break-after: avoid; }
}
`;
