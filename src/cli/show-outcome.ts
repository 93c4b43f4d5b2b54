import { option } from "../core/errors.js";
import { type EstimateTable, tablesOf } from "../page/wording.js";
import { correctionText } from "../review/corrections.js";
import { expectationOf } from "../review/expect.js";
import type { Outcome } from "../review/outcome.js";
import type { Review } from "../review/review.js";
import { counted } from "../util/format.js";
import { say } from "./terminal.js";

const MOST_LINES = 12;

export function outcomeText(outcome: Outcome): string {
  const { summary, corrections } = outcome;
  const parts = [
    summary,
    ...tablesOf(outcome).map(tableText),
    corrections.length > 0 && ["The commonest corrections:", ...corrections.map(correctionText)].join("\n  "),
  ];
  return parts.filter(Boolean).join("\n\n");
}

/** Names stand to the left, and figures to the right. */
function tableText({ names, header, rows }: EstimateTable): string {
  const most = names === 1 ? MOST_LINES : 3 * MOST_LINES;
  const table = [header, ...rows.slice(0, most).map(({ cells }) => cells)];
  const widths = header.map((_, column) => Math.max(...table.map((row) => row[column]?.length ?? 0)));
  const lines = table.map((row) =>
    row.map((cell, at) => cell[at < names ? "padEnd" : "padStart"](widths[at] ?? 0)).join("   "),
  );
  const more = rows.length - most;
  return [...lines, ...(more > 0 ? [`${option("json")} gives the other ${counted(more, "line")} too.`] : [])].join(
    "\n",
  );
}

/** Says what the goal will probably take. The first guess rests on few labels, so it speaks again when that proves far off. */
export function forecaster(review: Review, tell = say): (price?: number | null) => void {
  let told: number | undefined;
  return (price) => {
    const { rows, sentence } = expectationOf(review, price) ?? {};
    if (!rows || !sentence || (told && Math.max(rows / told, told / rows) < 1.5)) return;
    told = rows;
    tell(sentence);
  };
}
