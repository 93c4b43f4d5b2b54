import { isObject, type Json, type JsonObject, keepLongIntegers, own, tryParseJson } from "../util/json.js";
import { columnKey, type Rows, type Source, sheetCell, type Written } from "./row.js";

// Columns that the writer makes from others. Their names start with howsure_, so no reader takes them for the user's.

/** Past this, the keys of an answer are data and not fields. The whole answer is still in its own cell. */
const MOST_FIELDS = 500;

/** Only a workbook's cell holds both a text and an address. Elsewhere the address gets a column beside it. */
export function linkColumns(columns: string[], from?: Rows) {
  const linked = new Set(columns.filter((column) => from?.types?.get(column)?.hasLinks));
  const withLink = (column: string) => (linked.has(column) ? [column, `howsure_link.${column}`] : [column]);
  return {
    columns: [...new Set(columns.flatMap(withLink))],
    valuesOf(values: JsonObject, source?: Source): JsonObject {
      if (linked.size === 0) return values;
      const cellsOf = ([column, value]: [string, Json]) =>
        withLink(column).map((name, isLink) => [name, isLink ? sheetCell({ values, source }, column)?.link : value]);
      return Object.fromEntries(Object.entries(values).flatMap(cellsOf));
    },
  };
}

/** An answer's fields, as `howsure_answer.vendor.name`. A list is one field. */
function fieldsIn(value: Json | undefined, name: string): [string, Json][] {
  if (!isObject(value)) return value === undefined || value === null ? [] : [[name, value]];
  return Object.entries(value).flatMap(([key, part]) => fieldsIn(part, `${name}.${key}`));
}

/** An answer that came from a CSV file is the text of its JSON. */
function answerIn(values: JsonObject, column: string): Json | undefined {
  const cell = own(values, column);
  return typeof cell === "string" ? tryParseJson(keepLongIntegers(cell)) : cell;
}

const namesIn = (rows: JsonObject[]) => [...new Set(rows.flatMap(Object.keys))].slice(0, MOST_FIELDS);

/** The table with a column for each field, after that of the whole answer. */
export function withFields({ columns, rows }: Written, column?: string): Written {
  if (column === undefined) return { columns, rows };
  const fields = rows.map(({ values }) =>
    Object.fromEntries(fieldsIn(answerIn(values, column), column).filter(([name]) => name !== column)),
  );
  const names = namesIn(fields);
  // A file that was written before has the fields of its earlier answers.
  const blank = Object.fromEntries(names.map((name) => [name, null]));
  return {
    columns: columns.flatMap((name) => (name === column ? [name, ...names] : name)),
    rows: rows.map((row, index) => ({ ...row, values: { ...row.values, ...blank, ...fields[index] } })),
  };
}

/** For each list of objects in the answers, a table with a row for each item, which names the row that it is from. */
export function itemTables({ columns, rows }: Written, column?: string): (Written & { name: string })[] {
  if (column === undefined) return [];
  const id = columns.find((name) => columnKey(name) === "id");
  const lists = new Map<string, JsonObject[]>();
  for (const [index, { values }] of rows.entries()) {
    const origin = { howsure_row: index + 2, ...(id !== undefined && { howsure_row_id: own(values, id) ?? null }) };
    for (const [name, list] of fieldsIn(answerIn(values, column), column)) {
      if (!Array.isArray(list) || !list.some(isObject)) continue;
      const items = lists.get(name) ?? [];
      for (const item of list) items.push({ ...origin, ...Object.fromEntries(fieldsIn(item, name)) });
      lists.set(name, items);
    }
  }
  return [...lists].slice(0, MOST_FIELDS).map(([name, items]) => ({
    name: name.slice(column.length + 1) || "items",
    columns: namesIn(items),
    rows: items.map((values) => ({ values })),
  }));
}
