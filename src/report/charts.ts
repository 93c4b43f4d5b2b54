import * as Plot from "@observablehq/plot";
import { parseHTML } from "linkedom";
import type { Bin } from "../stats/level-metrics.js";
import { Markup } from "./layout.js";
import type { MethodView } from "./views.js";

/** Colours are the page's variables, so that the charts follow dark mode. */
export const methodColour = (index: number) => `var(--series-${index % 8})`;

/** A label keeps a margin of the card's colour, where a line runs behind it. */
const LEGIBLE = { fill: "var(--text)", stroke: "var(--card)", strokeWidth: 3 };

const SHARE = { domain: [0, 1], ticks: 5, tickFormat: ".0%", grid: true };

/** Of the dots that mark the slider's stops, the one at `stop` shows. */
function draw(label: string, options: Plot.PlotOptions, stop?: number): Markup {
  const { document } = parseHTML("<html></html>");
  const frame = {
    width: 340,
    height: 260,
    marginLeft: 48,
    marginRight: 20,
    marginTop: 38,
    marginBottom: 42,
    style: { fontSize: "12px" },
  };
  const chart = Plot.plot({ document, ariaLabel: label, ...frame, ...options });
  chart.setAttribute("role", "img");
  if (stop !== undefined) chart.querySelectorAll(".steps circle")[stop]?.classList.add("current");
  return new Markup(chart.outerHTML);
}

export function reliabilityChart({ bins }: MethodView, colour: string): Markup {
  const position = { x: "confidence", y: "accuracy" };
  return draw("Accuracy against confidence, with the number of answers in each bin", {
    x: { ...SHARE, label: "Confidence" },
    y: { ...SHARE, label: "Share right" },
    marks: [
      Plot.line(
        [
          [0, 0],
          [1, 1],
        ],
        { stroke: "var(--muted)", strokeDasharray: "4 4", strokeWidth: 1 },
      ),
      Plot.line(bins, { ...position, stroke: colour }),
      Plot.dot(bins, { ...position, fill: colour, r: 4 }),
      Plot.text(uncrowded(bins), { ...position, text: "count", dy: -12, ...LEGIBLE }),
    ],
  });
}

/** Bins of equal count crowd together near certainty, where their labels would overlap. */
function uncrowded(bins: Bin[]): Bin[] {
  const isNear = (a: Bin, b: Bin) =>
    Math.abs(a.confidence - b.confidence) < 0.036 * String(a.count).length && Math.abs(a.accuracy - b.accuracy) < 0.12;
  return bins.reduceRight<Bin[]>(
    (kept, bin) => (kept.some((other) => isNear(bin, other)) ? kept : kept.concat(bin)),
    [],
  );
}

export function histogramChart({ histogram }: MethodView): Markup {
  const offset = ({ verdict }: { verdict: string }) => (verdict === "right" ? 0.05 : 0.008);
  return draw("How the confidence of right and of wrong answers is spread", {
    x: { ...SHARE, grid: false, label: "Confidence" },
    y: { label: "Share of each kind", tickFormat: ".0%", ticks: 5, grid: true },
    marks: [
      Plot.rectY(histogram, {
        x1: (bar) => bar.from + offset(bar),
        x2: (bar) => bar.from + offset(bar) + 0.042,
        y: "share",
        fill: (bar) => `var(--${bar.verdict})`,
      }),
      Plot.ruleY([0]),
    ],
  });
}

/** `only` draws one method, with a marker that the slider moves. */
export function riskChart(views: MethodView[], only?: number): Markup {
  const shown = views.flatMap((view, index) =>
    only === undefined || only === index ? [{ view, colour: methodColour(index) }] : [],
  );
  const highest = Math.max(0.05, ...shown.flatMap(({ view }) => view.curve.map(({ risk }) => risk)));
  const position = { x: "coverage", y: "risk" };
  const alone = only === undefined ? undefined : views[only];
  return draw(
    "The share of accepted answers that is wrong, against the share accepted",
    {
      x: { ...SHARE, label: "Coverage: share accepted" },
      y: { ...SHARE, domain: [0, Math.min(1, highest * 1.1)], label: "Risk: share of those that is wrong" },
      marks: [
        ...shown.map(({ view, colour }) =>
          Plot.line(view.curve, { ...position, stroke: colour, strokeWidth: 2, marker: view.curve.length < 12 }),
        ),
        alone && Plot.dot(pointsAtStops(alone), { ...position, r: 6, fill: "var(--text)", className: "steps" }),
      ],
    },
    alone?.stops.start,
  );
}

function pointsAtStops({ overall: { count, passed, wrongPassed } }: MethodView): { coverage: number; risk: number }[] {
  return passed.map((accepted, stop) => ({
    coverage: accepted / count,
    risk: (wrongPassed[stop] ?? 0) / (accepted || 1),
  }));
}

export function sizesChart(views: MethodView[], x: "calls" | "ambiguity", y: "aurc" | "ece"): Markup {
  const labels = { calls: "Calls a question", ambiguity: "Ambiguity", aurc: "Mean risk", ece: "ECE" };
  // An axis has a least length, since one whose values are all 0 would have no scale.
  const axis = (name: typeof x | typeof y) => {
    const highest = Math.max(0.01, ...views.flatMap(({ sizes }) => sizes.map((size) => size[name])));
    return { label: labels[name], grid: true, ticks: 4, nice: true, domain: [0, highest] };
  };
  return draw(`${labels[y]} against ${labels[x].toLowerCase()}, for each size of ensemble`, {
    x: axis(x),
    y: axis(y),
    marks: views.flatMap(({ sizes }, index) => [
      Plot.line(sizes, { x, y, stroke: methodColour(index), strokeOpacity: x === "calls" ? 1 : 0.35 }),
      Plot.dot(sizes, { x, y, fill: methodColour(index), r: sizes.length === 1 ? 6 : 3.5 }),
      Plot.text(
        sizes.filter((_, position) => position === 0 || position === sizes.length - 1),
        { x, y, text: "size", dy: -10, ...LEGIBLE },
      ),
    ]),
  });
}
