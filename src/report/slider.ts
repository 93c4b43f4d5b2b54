import { counted } from "../util/format.js";
import { at } from "../util/lists.js";
import { html, type Markup, withCommas } from "./layout.js";
import { type Stops, type Tally, thresholdText } from "./stops.js";
import type { MethodView } from "./views.js";

/** A share that is not all or nothing never shows as 100% or as 0%. */
export function shareText(part: number, whole: number): string {
  return `${Math.min(part < whole ? 99.9 : 100, Math.max(part > 0 ? 0.1 : 0, (100 * part) / whole)).toFixed(1)}%`;
}

/** Text that follows the slider. It is written out for the first position, so that it reads without a script. */
function following({ thresholds, start }: Stops, textAt: (stop: number) => string): Markup {
  const texts = thresholds.map((_, stop) => textAt(stop));
  const changes = texts.map((text, stop) => (text === texts[stop - 1] ? "" : text));
  return html`<span data-stops="${changes.join("|")}">${texts[start]}</span>`;
}

/** The share of a group that passes, and the share of those that is wrong. */
export function passingCells(stops: Stops, { count, passed, wrongPassed }: Tally): Markup[] {
  return [
    following(stops, (stop) => shareText(at(passed, stop), count)),
    following(stops, (stop) => (passed[stop] ? shareText(at(wrongPassed, stop), at(passed, stop)) : "none pass")),
  ];
}

function sentence({ count, passed: allPassed, wrongPassed }: Tally, stop: number): string {
  const [passed, wrong] = [at(allPassed, stop), at(wrongPassed, stop)];
  const rest = count - passed;
  return [
    `${withCommas(passed)} of ${counted(count, "row")} ${passed === 1 ? "passes" : "pass"} (${shareText(passed, count)}),`,
    `and ${withCommas(wrong)} of those ${wrong === 1 ? "is" : "are"} wrong (${shareText(wrong, passed || 1)}).`,
    rest === 0
      ? "None goes to a person."
      : `The other ${rest === 1 ? "one goes" : `${withCommas(rest)} go`} to a person.`,
  ].join(" ");
}

export function slider({ stops, overall, seeds }: MethodView): Markup {
  const { thresholds, start } = stops;
  if (thresholds.length === 0)
    return html`<p class="slider">No row passes at any threshold, because none has an answer that could be accepted.</p>`;
  const threshold = following(stops, (stop) => thresholdText(at(thresholds, stop)));
  return html`<div class="slider">
    <label>Accept at <b class="threshold">${threshold}</b> or above <input type="range" hidden autocomplete="off" min="0" max="${thresholds.length - 1}" value="${start}"></label>
    <output>${following(stops, (stop) => sentence(overall, stop))}</output>
    <p class="muted">These are counts on this sample${seeds > 1 && `, as a mean of ${seeds} seeds`}.
      ${at(overall.passed, 0) < overall.count && "A row with no answer, or with one that can't be checked, never passes."}
      <code>howsure tune</code> finds a threshold that holds on new rows.</p>
  </div>`;
}

/** Shows each slider and makes its section follow it. An empty text stands for that of the stop before. */
export const SLIDER_SCRIPT = `
for (const slider of document.querySelectorAll(".slider input")) {
  const section = slider.closest("section");
  const update = () => {
    const stop = Number(slider.value);
    for (const span of section.querySelectorAll("[data-stops]"))
      span.textContent = span.dataset.stops.split("|", stop + 1).findLast(Boolean);
    slider.setAttribute("aria-valuetext", section.querySelector(".threshold").textContent);
    section.querySelectorAll(".steps circle").forEach((dot, index) => dot.classList.toggle("current", index === stop));
  };
  slider.hidden = false;
  slider.addEventListener("input", update);
  // A browser puts the slider back where it was when one returns to the page, and fires no input event for that.
  addEventListener("pageshow", () => setTimeout(update));
  update();
}
`;
