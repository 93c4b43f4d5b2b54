import { option } from "../core/errors.js";
import { intervalText } from "../page/share-text.js";
import { correctionText } from "../review/corrections.js";
import type { Outcome } from "../review/outcome.js";
import { counted, percent } from "../util/format.js";

const MOST_SHARES = 12;

export function outcomeText(outcome: Outcome): string {
  const corrections = outcome.corrections.map((one) => `  ${correctionText(one)}`);
  const heading = corrections.length > 0 ? ["", "The commonest corrections:"] : [];
  return [outcome.summary, ...sharesText(outcome), ...heading, ...corrections].join("\n");
}

function sharesText({ shares, certainty = 0 }: Outcome): string[] {
  if (shares.length === 0) return [];
  const rows = shares
    .slice(0, MOST_SHARES)
    .map((one) => [one.label, percent(one.share, 1), intervalText(one), percent(one.modelShare, 1)]);
  const table = [["Label", "Share", `${percent(certainty, 3)} interval`, "By the model"], ...rows];
  const widthOf = (column: number) => Math.max(...table.map((row) => row[column]?.length ?? 0));
  const lines = table.map((row) => row.map((cell, at) => cell[at ? "padStart" : "padEnd"](widthOf(at))).join("   "));
  const more = shares.length - rows.length;
  return ["", ...lines, ...(more > 0 ? [`${option("json")} gives the other ${counted(more, "label")} too.`] : [])];
}
