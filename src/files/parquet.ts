import { buffer } from "node:stream/consumers";
import { parquetMetadata, parquetReadObjects } from "hyparquet";
import { compressors } from "hyparquet-compressors";
import { inputError, messageOf } from "../core/errors.js";
import type { Json, JsonObject } from "../core/json.js";
import { isObject } from "../core/json.js";
import { mapValues } from "../core/lists.js";
import type { Input } from "./input.js";
import type { Rows } from "./row.js";
import { dateText } from "./row.js";

/** The file is held in memory as it is, and its rows are decoded one group at a time. */
export async function parquetRows(input: Input): Promise<Rows> {
  const file = new Uint8Array(await buffer(input.bytes())).buffer;
  return {
    async *rows() {
      let rowStart = 0;
      try {
        const metadata = parquetMetadata(file);
        for (const group of metadata.row_groups) {
          const rowEnd = rowStart + Number(group.num_rows);
          for (const record of await parquetReadObjects({ file, metadata, compressors, rowStart, rowEnd }))
            yield { place: `row ${++rowStart}`, values: toJson(record) as JsonObject };
        }
      } catch (error) {
        throw inputError(`${input.name} can't be read as Parquet: ${messageOf(error)}`);
      }
    },
  };
}

function toJson(value: unknown): Json {
  if (typeof value === "bigint") return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  if (value instanceof Date) return dateText(value);
  if (value instanceof Uint8Array) return Buffer.from(value).toString("base64");
  if (Array.isArray(value)) return value.map(toJson);
  if (isObject(value)) return mapValues(value, toJson);
  // pandas writes a missing number as NaN.
  return value === undefined || Number.isNaN(value) ? null : (value as Json);
}
