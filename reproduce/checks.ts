import type { DataSet } from "./data.js";
import { measure, orReason, rowsOf, type Settings, type Study, scoredOutcomes } from "./study.js";
import { notRun, table } from "./tables.js";

const VOTES = ["paraphrase", "swap", "insert", "backtranslate", "autoaugment"];
const CHECKS: [label: string, data: DataSet, settings: Settings][] = [
  ...VOTES.map((name): (typeof CHECKS)[number] => [name, "StrategyQA", { name, reasoning: false }]),
  ["cape, text reader", "MMLU", { name: "cape", read: "text" }],
  ["sampling, reasoned", "GSM8K", { name: "sampling" }],
];

/** What the small size leaves out, on too few rows for a figure: it shows only that each runs and its replies are read. */
export async function* checks(study: Study): AsyncGenerator<string> {
  for (const model of study.models) {
    const lines: (string[] | string)[] = [];
    for (const [label, data, settings] of CHECKS) {
      const rows = await rowsOf({ ...study, scale: 1 }, data, 5);
      const column = await orReason(
        measure(label, settings, { model, rewriter: study.rewriter, rows, onRow: study.onRow }),
      );
      if (typeof column === "string") lines.push(notRun(label, column));
      else {
        const outcomes = scoredOutcomes(column);
        const variants = outcomes.flatMap(({ variants = [] }) => variants);
        const read = variants.filter(({ reading }) => reading.length > 0);
        lines.push([label, data, `${outcomes.length} of ${rows.length}`, `${read.length} of ${variants.length}`]);
      }
    }
    yield table(`Checks: ${model.id}`, ["Method", "Data", "Rows scored", "Variants that gave an answer"], lines);
  }
}
