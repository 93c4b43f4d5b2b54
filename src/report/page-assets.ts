export const STYLE = `
:root {
  color-scheme: light dark;
  --page: #fff; --panel: #f5f6f8; --text: #1b1f24; --muted: #59636e; --line: #d5dae0; --right: #2a7ab9; --wrong: #d1591f;
  --series-0: #2a66c9; --series-1: #c9640f; --series-2: #1a8460; --series-3: #a8449c;
  --series-4: #857400; --series-5: #c23a49; --series-6: #12839b; --series-7: #6c727a;
}
@media screen and (prefers-color-scheme: dark) {
  :root {
    --page: #14171b; --panel: #1e2329; --text: #e7eaee; --muted: #a0aab5; --line: #373f48; --right: #6cb4ee; --wrong: #f59a62;
    --series-0: #79a9f7; --series-1: #f2a35a; --series-2: #55c79f; --series-3: #df8fd5;
    --series-4: #cfc055; --series-5: #f2838f; --series-6: #58c6dc; --series-7: #aab1ba;
  }
}
* { box-sizing: border-box; }
body { margin: 0 auto; max-width: 72rem; padding: 1.5rem 1rem 4rem; background: var(--page); color: var(--text); font: 1rem/1.5 system-ui, sans-serif; overflow-wrap: anywhere; }
h1 { font-size: clamp(1.2rem, 3.4vw, 1.65rem); line-height: 1.3; margin: .3rem 0 .6rem; max-width: 56rem; }
h2 { font-size: 1.25rem; margin: 2.5rem 0 .6rem; padding-top: 1.2rem; border-top: 1px solid var(--line); }
h3 { font-size: 1rem; margin: 1.4rem 0 .4rem; }
p { margin: .4rem 0; }
.muted, figcaption span { color: var(--muted); font-size: .875rem; }
.scroll { overflow: auto; margin: .6rem 0; max-height: 28rem; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; font-size: .925rem; overflow-wrap: normal; }
th, td { padding: .3rem .7rem; border-bottom: 1px solid var(--line); text-align: left; white-space: nowrap; font-weight: 400; }
thead th { color: var(--muted); position: sticky; top: 0; background: var(--page); }
tr > :first-child { padding-left: 0; }
.figure { text-align: right; }
.name { white-space: normal; overflow-wrap: anywhere; min-width: 8rem; max-width: 30rem; text-align: start; }
dl { margin: .6rem 0; }
dt, dd { display: inline; margin: 0; }
dt { font-weight: 600; }
dt::after { content: ": "; }
.text, .reply { unicode-bidi: plaintext; }
.charts { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(100%, 20rem), 1fr)); gap: 1rem 1.5rem; margin: 1rem 0; }
figure { margin: 0; display: grid; grid-template-rows: subgrid; grid-row: span 2; gap: 0; }
figcaption b, figcaption > span { display: block; }
svg { width: 100% !important; height: auto; background: none !important; }
.key { margin-right: 1rem; white-space: nowrap; }
.key::before { content: ""; display: inline-block; width: .7em; height: .7em; margin-right: .35em; border-radius: 2px; background: var(--key); }
.steps circle:not(.current) { display: none; }
.slider { background: var(--panel); border-radius: .5rem; padding: .8rem 1rem; }
.slider input { display: block; width: 100%; height: 2rem; margin: 0; accent-color: var(--key); }
details { border-bottom: 1px solid var(--line); padding: .45rem 0; }
summary { cursor: pointer; }
summary b { font-variant-numeric: tabular-nums; margin-right: .4rem; }
details > :not(summary) { margin-left: 1.1rem; }
details li { margin: .5rem 0; }
.weak { color: var(--wrong); }
.text { white-space: pre-wrap; }
.reply { white-space: pre-wrap; background: var(--panel); border-radius: .3rem; padding: .25rem .5rem; font: .85rem/1.4 ui-monospace, monospace; }
:focus-visible { outline: 2px solid var(--series-0); outline-offset: 2px; }
@media print {
  body { max-width: none; padding: 0; font-size: 10pt; print-color-adjust: exact; }
  .scroll { overflow: visible; max-height: none; }
  table { font-size: 8.5pt; }
  th, td { padding: .2rem .35rem; white-space: normal; }
  thead th { position: static; }
  .charts { display: flex; gap: 1rem; align-items: end; break-inside: avoid; }
  figure { display: block; flex: 0 1 32%; }
  .muted, figcaption span { font-size: 8.5pt; }
  .slider input { display: none; }
  tr, .slider, details { break-inside: avoid; }
  h2, h3 { break-after: avoid; }
}
`;

/** Moves the marker and rewrites the counts when a threshold changes. The counts come from data attributes. */
export const SCRIPT = `
for (const section of document.querySelectorAll("[data-method]")) {
  const slider = section.querySelector("input[type=range]");
  const share = (part, whole) => (whole ? Math.min(part < whole ? 99.9 : 100, Math.max(part > 0 ? 0.1 : 0, 100 * part / whole)).toFixed(1) + "%" : "-");
  const update = () => {
    const step = Number(slider.value);
    const threshold = JSON.parse(slider.dataset.thresholds)[step];
    slider.setAttribute("aria-valuetext", threshold);
    section.querySelector(".threshold").textContent = threshold;
    section.querySelectorAll(".steps circle").forEach((dot, index) => dot.classList.toggle("current", index === step));
    for (const element of section.querySelectorAll("[data-tally]")) {
      const [count, allPassed, allWrong] = JSON.parse(element.dataset.tally);
      const [passed, wrong] = [allPassed[step], allWrong[step]];
      const values = { passed: passed.toLocaleString("en"), wrong: wrong.toLocaleString("en"), review: (count - passed).toLocaleString("en"), coverage: share(passed, count), risk: share(wrong, passed) };
      for (const slot of element.querySelectorAll("[data-show]")) slot.textContent = values[slot.dataset.show];
    }
  };
  slider.addEventListener("input", update);
  // A browser puts the slider back where it was when one returns to the page, and fires no input event for that.
  addEventListener("pageshow", () => setTimeout(update));
  update();
}
`;
