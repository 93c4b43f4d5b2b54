import { verdictText } from "../stats/audit.js";
import type { Interval } from "../stats/intervals.js";
import type { Metrics } from "../stats/level-metrics.js";
import { counted, dollars, percent } from "../util/format.js";
import type { ShownMetrics } from "./finding.js";
import { FEWEST_ROWS, isClear } from "./finding.js";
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
  return [
    [
      "method",
      ...COMPARED.map(([, label]) => label),
      "ECE floor",
      "conf. if wrong",
      ...(hasCost ? ["calls", "tokens"] : []),
      ...(hasPrice ? ["1,000 rows cost"] : []),
    ],
    ...methods.map((method) => [
      method.name,
      ...COMPARED.map(([name]) => figure(method[name])),
      figure(method.eceNoiseFloor),
      figure(method.confidenceWhenWrong),
      ...cost(method),
      ...price(method),
    ]),
  ];
}

/** Each method against the first, and then the best against the runner-up, unless that pair is in the first table. */
export function differenceTables({ methods, rows, runnerUp }: Summary): Grid[] {
  const baseline = methods[0]?.name ?? "";
  const isNew = runnerUp && runnerUp.winner !== baseline && runnerUp.name !== baseline;
  const second = isNew ? [differencesTable(runnerUp.name, [{ ...runnerUp, name: runnerUp.winner }], rows)] : [];
  return [differencesTable(baseline, methods, rows), ...second];
}

function differencesTable(against: string, methods: Pick<MethodSummary, "name" | "difference">[], rows: number): Grid {
  const signed = (value: number) => `${value <= -0.0005 ? "-" : "+"}${Math.abs(value).toFixed(3)}`;
  const verdict = (name: keyof Metrics, interval: Interval) => {
    if (rows < FEWEST_ROWS) return "too few rows";
    if (!isClear(interval, rows)) return "no clear difference";
    return interval.value > 0 === (name === "accuracy" || name === "auroc") ? "better" : "worse";
  };
  const lines = methods.flatMap(({ name: method, difference }) =>
    COMPARED.flatMap(([name, label]) => {
      const interval = difference?.[name];
      if (!interval) return [];
      const span = `${signed(interval.low)} to ${signed(interval.high)}`;
      return [[method, label, signed(interval.value), span, verdict(name, interval)]];
    }),
  );
  return lines.length > 0 ? [[`against ${against}`, "metric", "difference", "95% interval", "verdict"], ...lines] : [];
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

export function notesOn({ methods, failedRows }: Summary): string[] {
  const failed = failedRows > 0 ? [`${counted(failedRows, "row")} failed, and no method's figures include them.`] : [];
  return [...failed, ...methods.flatMap(methodNotes)];
}

function methodNotes(method: MethodSummary): string[] {
  const { name, scale, accuracy, unanswered, answeredOnly, members, accepted, escalated } = method;
  const without = answeredOnly ? ` Without them: ${briefMetrics(answeredOnly)}.` : "";
  const wrong = accepted?.error == null ? "" : `, and ${percent(accepted.error, 1)} of those are wrong`;
  return [
    scale === "rank" && `${name} only ranks answers, so it has no ECE or Brier score.`,
    accuracy === 1 && `${name} has no wrong answer, so it has no AUROC and no confidence if wrong.`,
    accuracy !== 1 && method.auroc === null && `${name} has no AUROC, which takes both right and wrong answers.`,
    unanswered > 0 &&
      `${name} gave no answer on ${counted(Number(unanswered.toFixed(1)), "row")}, counted as wrong.${without}`,
    members && `${name}'s variants, each alone: ${briefMetrics(members)}.`,
    escalated !== undefined && `${name} asked the dearer model on ${percent(escalated, 1)} of the rows.`,
    accepted && `${name} accepts ${percent(accepted.coverage, 1)} of the answers${wrong}${standing(accepted)}`,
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

export function reportText(summary: Summary): string {
  const parts = [
    summary.finding,
    alignedText(methodsTable(summary)),
    ...differenceTables(summary).map(alignedText),
    alignedText(groupsTable(summary)),
    notesOn(summary).join("\n"),
  ];
  return parts.filter(Boolean).join("\n\n");
}
