import { createHash } from "node:crypto";
import { inputError } from "../../core/errors.js";
import { flattened, isVerdictColumn } from "../../records/cells.js";
import { openScoreOutput } from "../../sources/score-output.js";
import type { Input } from "../../tables/input.js";
import type { TableOptions } from "../../tables/table.js";
import { formatOf, openTableWriter } from "../../tables/write-table.js";
import { type JsonObject, own } from "../../util/json.js";
import { answerKey } from "../job.js";
import type { Item } from "../source.js";
import type { Label, State } from "../state.js";
import { ANSWERED_BY, FINAL_ANSWER } from "./columns.js";

export interface Layout {
  input: Input;
  options: TableOptions;
  items: Item[];
  columns: string[];
  answerColumn?: string;
  /** A sample gets its labels here, for `tune` and `audit`. Any other file gets the final answer and who gave it. */
  labelColumn?: string;
  /** Of the cells, as they were when the review opened. */
  digest: string;
}

/** Copies the input with the review's columns. The rows are read again, so that only what is shown stays in memory. */
export async function writeReviewed(layout: Layout, output: string, state?: State): Promise<void> {
  const { input, options, items, labelColumn } = layout;
  const table = await openScoreOutput(input, { ...options, onNotice: undefined });
  const columns = [...new Set([...layout.columns, ...(labelColumn ? [labelColumn] : [FINAL_ANSWER, ANSWERED_BY])])];
  const writer = await openTableWriter(output, { columns, from: table, inputs: [input.name] });
  if (!state) return void (await writer.abandon());
  try {
    const cells = createHash("sha256");
    let row = 0;
    for await (const { values, source } of table.rows()) {
      cells.update(JSON.stringify(values));
      const flat = flattened(values);
      const added = addedCells(layout, flat, items[row], state.labels.get(row++));
      await writer.write({ ...(formatOf(output) === "jsonl" ? values : flat), ...added }, source);
    }
    if (cells.digest("hex") !== layout.digest)
      throw inputError(`${input.name} has changed since this review opened. Run the command again.`);
    await writer.commit();
  } catch (error) {
    await writer.abandon();
    throw error;
  }
}

function addedCells(
  { labelColumn, answerColumn = "" }: Layout,
  values: JsonObject,
  item?: Item,
  label?: Label,
): JsonObject {
  const [given, answer] = [label?.answer ?? null, item?.answer ?? null];
  if (labelColumn === undefined)
    return {
      [FINAL_ANSWER]: given ?? answer ?? own(values, answerColumn) ?? null,
      [ANSWERED_BY]: given === null ? "model" : "person",
    };
  if (given === null) return {};
  const verdict = answer !== null && label?.key === answerKey(answer) ? "yes" : "no";
  return { [labelColumn]: isVerdictColumn(labelColumn) ? verdict : given };
}
