import { buffer } from "node:stream/consumers";
import {
  parquetMetadataAsync,
  parquetReadObjects,
  parquetSchema,
  type SchemaElement,
  type SchemaTree,
} from "hyparquet";
import { compressors } from "hyparquet-compressors";
import { inputError, messageOf } from "../core/errors.js";
import type { ColumnType } from "./cells.js";
import type { Input } from "./input.js";
import { meaningOf, toJson } from "./parquet-values.js";
import type { Rows } from "./row.js";

/** The library would round these, refuse them or lose a key's type. */
const UNCONVERTED = ["DECIMAL", "DATE", "TIMESTAMP", "INTERVAL", "JSON", "BSON", "MAP"];
const AS_STORED = { compressors, utf8: false, parsers: { timestampFromNanoseconds: (nanos: bigint) => nanos } };

/** The file is held in memory as it is, and its rows are decoded one group at a time. */
export async function parquetRows(input: Input): Promise<Rows> {
  const file = new Uint8Array(await buffer(input.bytes())).buffer;
  const unreadable = (error: unknown) => inputError(`${input.name} can't be read as Parquet: ${messageOf(error)}`);
  const stored = await parquetMetadataAsync(file).catch((error) => {
    throw unreadable(error);
  });
  const columns = parquetSchema(stored).children;
  const metadata = { ...stored, schema: stored.schema.map(unconverted) };
  return {
    columns: columns.map(({ element }) => element.name),
    types: new Map(columns.map((column) => [column.element.name, typeOf(column)])),
    parquet: file,
    async *rows() {
      let rowStart = 0;
      try {
        for (const group of metadata.row_groups) {
          const rowEnd = rowStart + Number(group.num_rows);
          for (const record of await parquetReadObjects({ ...AS_STORED, file, metadata, rowStart, rowEnd })) {
            const cells = columns.map((column) => [column.element.name, toJson(column, record[column.element.name])]);
            const values = Object.fromEntries(cells);
            yield { source: { values, index: rowStart }, place: `row ${++rowStart}`, values };
          }
        }
      } catch (error) {
        throw unreadable(error);
      }
    },
  };
}

function unconverted(element: SchemaElement): SchemaElement {
  const isListed = UNCONVERTED.includes(meaningOf(element).meaning);
  return isListed ? { ...element, converted_type: undefined, logical_type: undefined } : element;
}

function typeOf({ element }: SchemaTree): ColumnType {
  return ["DATE", "TIMESTAMP"].includes(meaningOf(element).meaning) ? { kind: "date" } : {};
}
