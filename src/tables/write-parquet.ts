import type { SchemaElement, SchemaTree } from "hyparquet";
import { parquetWriteBuffer, type SchemaElement as WrittenElement } from "hyparquet-writer";
import { canonicalJson, type Json } from "../util/json.js";
import { asKind, type ColumnType } from "./cells.js";
import { fromJson, toJson } from "./parquet-values.js";

interface Column {
  schema: SchemaElement[];
  data: unknown[];
}

export function parquetBytes(columns: string[], grid: Json[][], types: (ColumnType | undefined)[]): Uint8Array {
  const made = columns.map((name, index) => {
    const [values, type] = [grid.map((cells) => cells[index] ?? null), types[index]];
    return { name, ...((type?.parquet && asBefore(type.parquet, values)) ?? byValues(name, values, type?.kind)) };
  });
  return new Uint8Array(encode(made, "SNAPPY"));
}

function encode(columns: (Column & { name: string })[], codec: "SNAPPY" | "UNCOMPRESSED"): ArrayBuffer {
  const schema = [{ name: "root", num_children: columns.length }, ...columns.flatMap((column) => column.schema)];
  const columnData = columns.map(({ name, data }) => ({ name, data }));
  // The writer declares the elements of a schema by its own, older copy of the reader.
  return parquetWriteBuffer({ schema: schema as WrittenElement[], columnData, codec, statistics: false });
}

const NANOSECONDS = { type: "TIMESTAMP", isAdjustedToUTC: false, unit: "NANOS" } as const;

function elementsOf({ element, children }: SchemaTree): SchemaElement[] {
  return [writable(element), ...children.flatMap(elementsOf)];
}

function writable(element: SchemaElement): SchemaElement {
  // INT96 is an outdated timestamp, which the library doesn't write.
  if (element.type === "INT96") return { ...element, type: "INT64", logical_type: NANOSECONDS };
  // It writes an integer's logical type in a form that pyarrow refuses. The older annotation beside it says the same.
  return element.logical_type?.type === "INTEGER" ? { ...element, logical_type: undefined } : element;
}

/** The column in the type that it was read with. Undefined if a value no longer fits that, as a corrected one may not. */
function asBefore(node: SchemaTree, values: Json[]): Column | undefined {
  const { name } = node.element;
  try {
    const [schema, data] = [elementsOf(node), values.map((value) => fromJson(node, value))];
    if (data.some((stored, row) => canonicalJson(toJson(node, stored)) !== canonicalJson(values[row])))
      return undefined;
    // Only a trial shows whether the library can write a type.
    encode([{ name, schema, data }], "UNCOMPRESSED");
    return { schema, data };
  } catch {
    return undefined;
  }
}

/** The plainest type that holds all the values. Lists, objects and values of several kinds are stored as JSON. */
function byValues(name: string, values: Json[], kind: ColumnType["kind"]): Column {
  const column = (element: Partial<SchemaElement>, data: unknown[]): Column => ({
    schema: [{ name, repetition_type: "OPTIONAL", ...element }],
    data,
  });
  const all = (list: unknown[], test: (value: unknown) => boolean) => list.every((one) => one === null || test(one));
  const typed = values.map((value) => (kind && value === "" ? null : asKind(value, kind)));
  const integers = () => typed.map((value) => (value === null ? null : BigInt(value as number)));
  if (typed.some((value) => value !== null)) {
    if (all(typed, Number.isSafeInteger)) return column({ type: "INT64" }, integers());
    if (all(typed, (value) => typeof value === "number")) return column({ type: "DOUBLE" }, typed);
    if (all(typed, (value) => typeof value === "boolean")) return column({ type: "BOOLEAN" }, typed);
    if (all(typed, (value) => value instanceof Date))
      return column({ type: "INT64", converted_type: "TIMESTAMP_MILLIS" }, typed);
  }
  const isText = all(values, (value) => typeof value === "string");
  return column({ type: "BYTE_ARRAY", converted_type: isText ? "UTF8" : "JSON" }, values);
}
