import type { Summary } from "howsure";
import { type Column, compare, mean, scoredOutcomes } from "./study.js";

export type Figures = Summary["methods"][number];
type Interval = Figures["intervals"]["ece"] | undefined;

/** As Markdown. Lines that are text, not cells, go underneath. */
export function table(title: string, head: string[], lines: (string[] | string)[]): string {
  const cells = [head, head.map(() => "---"), ...lines.filter((line) => typeof line !== "string")];
  const notes = new Set(lines.filter((line) => typeof line === "string" && line));
  return [`### ${title}`, cells.map((row) => `| ${row.join(" | ")} |`).join("\n"), ...notes].join("\n\n");
}

/** A difference that rounds to nothing has no sign. */
function rounded(value: number, digits: number): string {
  return Number(value.toFixed(digits)).toFixed(digits);
}

export const hundred = (value: number) => rounded(value * 100, 1);

/** Without the leading 0, as the papers write them. */
export function share(value: number | null | undefined): string {
  return value === null || value === undefined ? "-" : rounded(value, 3).replace(/^(-?)0/, "$1");
}

export function withInterval(interval: Interval, show: (value: number) => string = share): string {
  return interval ? `${show(interval.value)} (${show(interval.low)} to ${show(interval.high)})` : "-";
}

export const METRICS = ["accuracy", "ece", "auroc", "brier"] as const;
export const METRIC_HEADS = ["Accuracy", "ECE", "AUROC", "Brier"];

/** A method's paired differences from the first of its summary, as cells under METRIC_HEADS. */
export function differences(method: Figures | undefined): string[] {
  return METRICS.map((metric) => withInterval(method?.difference?.[metric]));
}

export function differenceTable({ methods: [first, ...others], rows }: Summary): string {
  return table(
    `Each less ${first?.name}, on ${rows} questions, with paired 95% intervals`,
    ["Method", ...METRIC_HEADS],
    others.map((method) => [method.name, ...differences(method)]),
  );
}

/** How often each vote method is right, and how sure it is. */
export function votesTable(title: string, columns: Column[]): string {
  const summary = compare(columns);
  const lines = summary.methods.map(({ name, intervals, confidenceWhenWrong }, index) => [
    name,
    ...METRICS.map((metric) => withInterval(intervals[metric])),
    share(mean(scoredOutcomes(columns[index] as Column).map(({ confidence }) => confidence))),
    share(confidenceWhenWrong),
  ]);
  const head = ["Method", ...METRIC_HEADS, "Mean confidence", "When wrong"];
  return table(`${title}, ${summary.rows} questions`, head, [...lines, failures(summary)]);
}

export function failures({ failedRows }: Summary, where = ""): string {
  return failedRows > 0 ? `Rows left out${where && ` of ${where}`} because a call failed: ${failedRows}.` : "";
}

export const notRun = (what: string, reason: string) => `Not run: ${what}. ${reason}`;
