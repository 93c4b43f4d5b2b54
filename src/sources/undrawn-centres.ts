import { openQuestions } from "../files/items.js";
import { flattened, traceIn } from "../records/cells.js";
import { drawOrder } from "../records/draw.js";
import type { Setup } from "../records/setup.js";
import type { AnsweredRow, Reporting } from "../similar/rows.js";
import { MOST_STORED_ROWS, storedCentresOf } from "../similar/stored.js";
import type { Input } from "../tables/input.js";
import type { TableOptions } from "../tables/table.js";

export interface Drawn {
  setup: Setup;
  size: number;
  seed?: number;
}

/** The centres of the rows that come after a sample in its draw, so that none of the rows that certify is in them. */
export async function undrawnCentres(input: Input, { setup, size, seed }: Drawn, options: TableOptions & Reporting) {
  const reading = { ...options, ...setup.columns, answerColumn: undefined, confidenceColumn: undefined };
  const table = await openQuestions(input, { ...reading, ignoreChoices: true, leavesFilesUnread: true });
  const wanted = new Set(drawOrder(table.count, seed).slice(size, size + MOST_STORED_ROWS));
  const rows: AnsweredRow[] = [];
  let index = 0;
  for await (const row of table.rows()) {
    const plain = wanted.has(index++) && traceIn(flattened(row.values))?.plain;
    const item = plain && table.itemOf(row);
    if (item && !(item instanceof Error)) rows.push({ question: item.input, answer: plain.answer });
  }
  // With fewer than the sample holds, `tune` does better to give up some of the sample's rows.
  return rows.length * 2 < size ? undefined : storedCentresOf(rows, options);
}
