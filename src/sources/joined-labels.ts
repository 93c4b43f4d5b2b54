import { inputError, option } from "../core/errors.js";
import type { LabelledOptions } from "../files/labelled.js";
import { readReviewed } from "../files/reviewed-table.js";
import { CORRECT, toVerdict } from "../files/scored.js";
import { answerPrint } from "../records/prints.js";
import type { Draw } from "../records/record.js";
import type { Sorted } from "../records/reviewed.js";
import { findColumn, USUAL_NAMES } from "../tables/columns.js";
import { EXCHANGE_COLUMN } from "../tables/exchange-rows.js";
import type { Input } from "../tables/input.js";
import { openTable, type Table } from "../tables/table.js";
import type { Listed } from "../traffic/store-reader.js";
import { counted, someOf } from "../util/format.js";
import { cellText, type Json, type JsonObject, own } from "../util/json.js";
import { defined, groupBy } from "../util/lists.js";
import { tracedRows } from "./score-output.js";

/** What a person or a service said of an exchange, as they wrote it. */
export interface Said {
  expected?: Json;
  verdict?: boolean;
  /** The answer that was typed over the model's. */
  corrected?: Json;
}

export interface LabelRow {
  id: string;
  place: string;
  values: JsonObject;
  said?: Said;
  draw?: Draw;
  labelledBy?: string;
  group?: string;
}

export function openLabels(source: string | Input, options: LabelledOptions): Promise<Table> {
  return openTable(source, ["id", "howsure_id", EXCHANGE_COLUMN], options);
}

/** The rows of a sample, or of a service's own table of ids and labels. */
export async function labelRows(table: Table, options: LabelledOptions): Promise<LabelRow[]> {
  const isSample = table.columns.includes(EXCHANGE_COLUMN);
  const id = findColumn(table, undefined, ["howsure_id", "id"]);
  if (id === undefined && !isSample)
    throw inputError(`${table.name} has no column "id", to say which exchange a label is for.`);
  const named = (name?: string) =>
    isSample ? findColumn(table, name) : findColumn(table, undefined, name ? [name] : []);
  // In a service's log, "answer" is as likely to be what the model said.
  const usual = USUAL_NAMES.expected.filter((name) => !/^answers?$/.test(name));
  const expected = named(options.expectedColumn) ?? findColumn(table, undefined, usual);
  const [correct, group] = [findColumn(table, undefined, CORRECT), named(options.groupBy)];
  const reviewed = (await readReviewed(table))?.sorted(expected === correct ? undefined : expected);
  if (!expected && !correct && !reviewed)
    throw inputError(`${table.name} has no column of labels. Name it "expected" or "correct".`);
  const rows: LabelRow[] = [];
  let isOfStore = isSample;
  for await (const { values, trace, problem, ...row } of tracedRows(table)) {
    const place = `${table.name}, ${row.place}`;
    if (problem) throw inputError(`${place}: ${problem}`);
    const cell = (column?: string) => (column && cellText(own(values, column)) ? own(values, column) : undefined);
    const isCorrected = trace?.answer !== undefined && trace.answer !== answerPrint(values.howsure_answer);
    const verdict = toVerdict(cellText(cell(correct)), place);
    const { label, draw, labelledBy }: Sorted = reviewed?.[rows.length] ?? {
      label: { expected: expected === correct ? undefined : cell(expected), verdict },
      draw: trace?.draw,
    };
    isOfStore ||= Boolean(trace?.recorded);
    const said = defined({
      ...label,
      corrected: isCorrected ? (values.howsure_answer ?? "") : undefined,
    });
    rows.push({
      id: cellText(cell(id)),
      place,
      values,
      said: Object.keys(said).length > 0 ? said : undefined,
      draw: isSample || draw?.isReached ? draw : undefined,
      labelledBy,
      group: cellText(cell(group)) || undefined,
    });
  }
  // A review of a service's own table draws from that table, and not from the traffic.
  return isOfStore ? rows : rows.map((row) => ({ ...row, draw: undefined }));
}

export async function readJoined(paths: string[], options: LabelledOptions): Promise<LabelRow[]> {
  const tables: LabelRow[][] = [];
  for (const path of paths) tables.push(await labelRows(await openLabels(path, options), options));
  return tables.flat();
}

type Known = Pick<Listed, "id"> & { replyId?: string | null };

/** A service's own labels by the result's id. A label may name the provider's id instead, if only one reply had that. */
export function byExchange(rows: LabelRow[], known: Known[], onNotice?: (message: string) => void) {
  const ids = new Set(known.map(({ id }) => id));
  const byReply = groupBy(known, ({ replyId }) => replyId);
  const [labels, strays] = [new Map<string, LabelRow>(), [] as string[]];
  for (const row of rows.filter(({ said, draw }) => said || draw)) {
    const [only, another] = byReply.get(row.id) ?? [];
    const id = ids.has(row.id) ? row.id : another ? undefined : only?.id;
    const earlier = id === undefined ? undefined : labels.get(id);
    if (earlier && answerPrint(earlier.said as Json) !== answerPrint(row.said as Json))
      throw inputError(`${earlier.place} and ${row.place} give one exchange two labels. Keep the right one.`);
    if (id === undefined) strays.push(row.place);
    else labels.set(id, row);
  }
  if (strays.length > 0)
    onNotice?.(
      `${counted(strays.length, "label")} given with ${option("join")} matched no exchange here: ${someOf(strays, 2)}.`,
    );
  return labels;
}
