import { option } from "../core/errors.js";
import { differenceText, intervalText } from "../page/wording.js";
import { correctionText } from "../review/corrections.js";
import { expectationOf } from "../review/expect.js";
import type { Outcome } from "../review/outcome.js";
import type { Review } from "../review/review.js";
import type { Share } from "../review/targets/target.js";
import { counted, percent } from "../util/format.js";
import { say } from "./terminal.js";

const MOST_LINES = 12;

export function outcomeText(outcome: Outcome): string {
  const { summary, shares, groups = [], differences = [], corrections, certainty = 0 } = outcome;
  const interval = `${percent(certainty, 3)} interval`;
  const hasAnswers = shares.some(({ modelShare }) => modelShare > 0);
  const byModel = (text: string) => (hasAnswers ? [text] : []);
  const figures = (one: Share) => [percent(one.estimate, 1), intervalText(one), ...byModel(percent(one.modelShare, 1))];
  // With two labels, the second's figures follow from the first's.
  const isShown = ({ label }: { label: string }) => shares.length !== 2 || label === shares[0]?.label;
  const parts = [
    summary,
    tableText(
      1,
      ["Label", "Estimate", interval, ...byModel("By the model"), "In the file"],
      shares.map((one) => [one.label, ...figures(one), percent(one.share, 1)]),
    ),
    tableText(
      2,
      ["Group", "Label", "Estimate", interval, ...byModel("By the model")],
      groups.flatMap(({ group, shares }) => shares.filter(isShown).map((one) => [group, one.label, ...figures(one)])),
      3 * MOST_LINES,
    ),
    tableText(
      2,
      ["Groups", "Label", "Difference", interval],
      differences.filter(isShown).map((one) => [`${one.group} less ${one.minus}`, one.label, ...differenceText(one)]),
      3 * MOST_LINES,
    ),
    corrections.length > 0 && ["The commonest corrections:", ...corrections.map(correctionText)].join("\n  "),
  ];
  return parts.filter(Boolean).join("\n\n");
}

/** The first `names` columns stand to the left, and the figures to the right. */
function tableText(names: number, header: string[], all: string[][], most = MOST_LINES): string {
  if (all.length === 0) return "";
  const table = [header, ...all.slice(0, most)];
  const widths = header.map((_, column) => Math.max(...table.map((row) => row[column]?.length ?? 0)));
  const lines = table.map((row) =>
    row.map((cell, at) => cell[at < names ? "padEnd" : "padStart"](widths[at] ?? 0)).join("   "),
  );
  const more = all.length - most;
  return [...lines, ...(more > 0 ? [`${option("json")} gives the other ${counted(more, "line")} too.`] : [])].join(
    "\n",
  );
}

/** Says what the goal will probably take, and gives whether that is known yet. */
export function sayExpected(review: Review, price?: number | null): boolean {
  const expectation = expectationOf(review, price);
  if (expectation) say(expectation);
  return expectation !== undefined;
}
