import { type Correction, correctionText } from "../review/corrections.js";
import { verdictText } from "../stats/audit.js";
import type { Metrics } from "../stats/level-metrics.js";
import { counted, dollars, percent } from "../util/format.js";
import { beatenBy, type Pair, type ShownMetrics } from "./comparison.js";
import { answeredText, rounded } from "./finding.js";
import { thresholdText } from "./stops.js";
import type { MethodSummary, Summary } from "./summary.js";

/** The report's tables as text cells, for the terminal and the page alike. The first row is the header. */
export type Grid = string[][];

export const figure = (value: number | null | undefined) => (value == null ? "-" : value.toFixed(3));

export function briefMetrics({ accuracy, brier, auroc, ece }: ShownMetrics): string {
  const known = Object.entries({ accuracy, Brier: brier, AUROC: auroc, ECE: ece }).filter(
    ([, value]) => value !== null,
  );
  return known.map(([name, value]) => `${name} ${figure(value)}`).join(", ");
}

const COMPARED: [keyof Metrics, string][] = [
  ["accuracy", "accuracy"],
  ["brier", "Brier"],
  ["aurc", "mean risk"],
  ["auroc", "AUROC"],
  ["ece", "ECE"],
];

export function methodsTable({ methods }: Summary): Grid {
  const hasCost = methods.some(({ calls }) => calls !== undefined);
  const cost = ({ calls = 0, tokens = 0 }: MethodSummary) => (hasCost ? [calls.toFixed(1), tokens.toFixed(0)] : []);
  const hasPrice = methods.some(({ cost }) => cost);
  const price = ({ cost }: MethodSummary) => (hasPrice ? [cost == null ? "unknown" : dollars(cost * 1000)] : []);
  const line = (method: MethodSummary) => [
    method.name,
    ...[...COMPARED.map(([name]) => method[name]), method.eceNoiseFloor, method.confidenceWhenWrong].map(figure),
    ...cost(method),
    ...price(method),
  ];
  return [
    [
      "method",
      ...COMPARED.map(([, label]) => label),
      "ECE floor",
      "conf. if wrong",
      ...(hasCost ? ["calls", "tokens"] : []),
      ...(hasPrice ? ["1,000 rows cost"] : []),
    ],
    ...methods.flatMap((method) => {
      const { name, answeredOnly } = method;
      const answers = answeredOnly && {
        ...method,
        ...answeredOnly,
        name: `${name}, answers only`,
        eceNoiseFloor: null,
      };
      return answers ? [line(method), line(answers)] : [line(method)];
    }),
  ];
}

/** Every pair's verdict at a glance. With two methods, the headline has said it all. */
export function rankingTable({ comparison }: Summary): Grid {
  const lines = comparison.ranking.map(({ name, aurc }) => [
    name,
    figure(aurc),
    beatenBy(name, comparison).join(", ") || "-",
  ]);
  return lines.length > 2 ? [["best first", "mean risk", "clearly better than"], ...lines] : [];
}

/** The pairs that hold the best method or the baseline, which is the first. */
export function differencesTable({ methods, comparison: { pairs, ranking } }: Summary): Grid {
  const signed = (value: number) => `${value <= -0.0005 ? "-" : "+"}${Math.abs(value).toFixed(3)}`;
  const isShown = ({ name, against }: Pair) =>
    name === ranking[0]?.name || [name, against].includes(methods[0]?.name ?? "");
  const lines = pairs.filter(isShown).flatMap(({ name, against, differences }) =>
    COMPARED.flatMap(([metric, label]) => {
      const gap = differences[metric];
      const span = gap && `${signed(gap.low)} to ${signed(gap.high)}`;
      return span ? [[`${name} against ${against}`, label, signed(gap.value), span, gap.verdict]] : [];
    }),
  );
  return lines.length > 0 ? [["pair", "metric", "difference", "95% interval", "verdict"], ...lines] : [];
}

/** What the two tables above rest on. */
export function comparisonNote(summary: Summary): string {
  const { length } = summary.comparison.pairs;
  const together =
    length > 1 ? ` Each metric's intervals are widened, so that they hold for all ${length} pairs at once.` : "";
  return length > 0 ? `The methods are compared on ${answeredText(summary)}.${together}` : "";
}

function groupsTable({ methods }: Summary): Grid {
  const decides = methods.some(({ accepted }) => accepted);
  const lines = methods.flatMap(({ name: method, groups = [] }) =>
    groups.map(({ name, rows, accuracy, accepted }) => [
      name,
      method,
      String(rows),
      figure(1 - accuracy),
      ...(decides ? [figure(accepted?.coverage), accepted?.coverage === 0 ? "none" : figure(accepted?.error)] : []),
    ]),
  );
  const head = ["group", "method", "rows", "error", ...(decides ? ["accepted", "error if accepted"] : [])];
  return lines.length > 0 ? [head, ...lines] : [];
}

export function notesOn({ methods, rows, failedRows, comparison }: Summary): string[] {
  const failed = failedRows > 0 ? [`${counted(failedRows, "row")} failed, and no method's figures include them.`] : [];
  const differ =
    comparison.pairs.length > 0 && comparison.rows < rows
      ? [`The table of methods counts all ${counted(rows, "row")}, so its mean risks are not those that were compared.`]
      : [];
  return [...failed, ...differ, ...methods.flatMap((method) => methodNotes(method, rows))];
}

function methodNotes(method: MethodSummary, rows: number): string[] {
  const { name, scale, accuracy, unanswered, answeredOnly, members, accepted, escalated } = method;
  const flatters = answeredOnly ? " That flatters its AUROC, so its answers are also measured by themselves." : "";
  const level =
    accepted?.threshold === undefined ? "" : `At a confidence of ${thresholdText(accepted.threshold)} or above, `;
  const wrong = accepted?.error == null ? "" : `, and ${percent(accepted.error, 1)} of those are wrong`;
  return [
    scale === "rank" && `${name} only ranks answers, so it has no ECE or Brier score.`,
    accuracy === 1 && `${name} has no wrong answer, so it has no AUROC and no confidence if wrong.`,
    accuracy !== 1 && method.auroc === null && `${name} has no AUROC, which takes both right and wrong answers.`,
    unanswered > 0 &&
      `${name} gave no answer on ${rounded(unanswered)} of ${counted(rows, "row")}, counted as wrong.${flatters}`,
    members && `${name}'s variants, each alone: ${briefMetrics(members)}.`,
    escalated !== undefined && `${name} asked the dearer model on ${percent(escalated, 1)} of the rows.`,
    accepted &&
      `${level}${name} accepts ${percent(accepted.coverage, 1)} of the ${unanswered > 0 ? "rows" : "answers"}${wrong}${standing(accepted)}`,
  ].filter((note) => typeof note === "string");
}

function standing({ certified, verdict, maxError = 0, certainty = 0 }: NonNullable<MethodSummary["accepted"]>): string {
  if (verdict === "broken" || (verdict && certified)) return `. ${verdictText(verdict, { maxError, certainty })}`;
  return certified ? " (certified)." : " (not certified).";
}

/** Columns of figures go to the right, and the rest to the left. */
export function isFigureColumn(grid: Grid, column: number): boolean {
  return (
    column > 0 &&
    grid.slice(1).every((cells) => /^([-+$\d.,% ]*|[-+\d. ]+to[-+\d. ]+|unknown|none)$/.test(cells[column] ?? ""))
  );
}

export function alignedText(grid: Grid): string {
  const widths = (grid[0] ?? []).map((_, column) =>
    grid.reduce((widest, cells) => Math.max(widest, cells[column]?.length ?? 0), 0),
  );
  const isFigure = widths.map((_, column) => isFigureColumn(grid, column));
  const pad = (cell: string, column: number) =>
    isFigure[column] ? cell.padStart(widths[column] ?? 0) : cell.padEnd(widths[column] ?? 0);
  return grid.map((cells) => cells.map(pad).join("  ").trimEnd()).join("\n");
}

export function correctionsText(corrections: Correction[] = [], method?: string | false): string {
  const title = `The commonest corrections${method ? ` of ${method}` : ""}:`;
  return corrections.length > 0 ? [title, ...corrections.map(correctionText)].join("\n  ") : "";
}

export function reportText(summary: Summary): string {
  const parts = [
    summary.finding,
    alignedText(methodsTable(summary)),
    comparisonNote(summary),
    alignedText(rankingTable(summary)),
    alignedText(differencesTable(summary)),
    alignedText(groupsTable(summary)),
    notesOn(summary).join("\n"),
    ...summary.methods.map(({ name, corrections }, _, { length }) => correctionsText(corrections, length > 1 && name)),
  ];
  return parts.filter(Boolean).join("\n\n");
}
