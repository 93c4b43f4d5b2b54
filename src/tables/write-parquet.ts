import { bool, type DataType, float64, int64, TimeUnit, timestamp, utf8 } from "@uwdata/flechette";
import { type ColumnChunk, parquetMetadata, parquetSchema, type SchemaElement, type SchemaTree } from "hyparquet";
import { ByteWriter, ParquetWriter } from "hyparquet-writer";
import { writeColumn } from "hyparquet-writer/src/column.js";
import { writeDataPageV2 } from "hyparquet-writer/src/datapage.js";
import { writeDictionaryPage } from "hyparquet-writer/src/dictionary.js";
import { unconvert } from "hyparquet-writer/src/unconvert.js";
import { type Json, own } from "../util/json.js";
import { asKind, type ColumnType } from "./cells.js";
import { type FooterColumn, INDEX_COLUMN, readFooter } from "./parquet-footer.js";
import { bare, type Leaf, leavesOf } from "./parquet-leaves.js";
import { type Rows, storedAt, type Written } from "./row.js";

interface Column extends FooterColumn {
  schema: SchemaElement[];
  leaves(): Leaf[];
}

/** A column of a Parquet file is copied as it is stored, unless a cell of it has changed. */
export function parquetBytes({ columns: names, rows }: Written, from?: Rows): Uint8Array {
  const file = from?.parquet && { bytes: from.parquet, metadata: parquetMetadata(from.parquet) };
  const footer = readFooter(file?.metadata.key_value_metadata);
  const stored = file ? parquetSchema(file.metadata).children : [];
  const columns = names.map((name): Column => {
    const [node, places] = [
      stored.find(({ element }) => element.name === name),
      rows.map((row) => storedAt(row, name)),
    ];
    const leaves = () => (file && node ? leavesOf(file, node, places as number[], footer.isCategorical(name)) : []);
    if (node && !places.includes(undefined)) return { name, schema: elementsOf(node), leaves };
    const values = rows.map((row) => own(row.values, name) ?? null);
    return byValues(name, values, from?.types?.get(name)?.kind);
  });
  const places = rows.map(({ source }) => (typeof source === "object" ? source.index : Number.NaN));
  const isWhole = rows.length === Number(file?.metadata.num_rows) && places.every((place, index) => place === index);
  if (!footer.range || isWhole) return encode(columns, rows.length, footer.keysFor(columns));
  const { start, step } = footer.range;
  const index = places.map((place) => start + step * place);
  const indexed = [byValues(INDEX_COLUMN, index), ...columns.filter(({ name }) => name !== INDEX_COLUMN)];
  return encode(indexed, rows.length, footer.keysFor(indexed));
}

function encode(columns: Column[], count: number, kvMetadata: ParquetWriter["kvMetadata"]): Uint8Array {
  const schema = [{ name: "root", num_children: columns.length }, ...columns.flatMap((column) => column.schema)];
  const writer = new ByteWriter();
  // The writer declares its types by its own, older copy of the reader.
  const file = new ParquetWriter({ writer, schema: schema as ParquetWriter["schema"], kvMetadata });
  const chunks = columns.flatMap((column) => column.leaves().map((leaf) => writeLeaf(file, leaf)));
  file.num_rows = BigInt(count);
  const group = { columns: chunks, num_rows: file.num_rows, total_byte_size: BigInt(writer.offset) };
  if (count > 0) file.row_groups.push(group as ParquetWriter["row_groups"][number]);
  file.finish();
  return new Uint8Array(writer.getBuffer());
}

function elementsOf({ element, children }: SchemaTree): SchemaElement[] {
  const { logical_type: type } = element;
  if (type?.type !== "INTEGER") return [element, ...children.flatMap(elementsOf)];
  // The library writes an integer's logical type in a form that pyarrow refuses. The older annotation says the same.
  const converted_type = `${type.isSigned ? "" : "U"}INT_${type.bitWidth}` as SchemaElement["converted_type"];
  return [{ ...element, logical_type: undefined, converted_type }];
}

function writeLeaf({ writer, compressors }: ParquetWriter, leaf: Leaf): ColumnChunk {
  const { path, values, categories } = leaf;
  const last = path.at(-1) as SchemaElement;
  const column = {
    ...{ columnName: last.name, element: bare(last), schemaPath: [{ name: "root" }, ...path], compressors },
    ...{ codec: "SNAPPY", stats: false, pageSize: 1_048_576, columnIndex: false, offsetIndex: false },
    // A dictionary would take -0 for 0.
    encoding: last.type === "DOUBLE" || last.type === "FLOAT" ? "PLAIN" : undefined,
  } as Parameters<typeof writeColumn>[0]["column"];
  const start = BigInt(writer.offset);
  if (!categories) {
    const { chunk } = writeColumn({ writer, column, pageData: leaf });
    return { ...chunk, meta_data: { ...chunk.meta_data, type: last.type } } as ColumnChunk;
  }
  // Only its dictionary holds a categorical's order, and the library would make a new one in the order of the rows.
  const keyOf = (value: unknown) => Buffer.from(value as Uint8Array).toString("latin1");
  const keys = [...new Set([...categories, ...values.filter(Boolean)].map(keyOf))];
  const numbers = new Map(keys.map((key, index) => [key, index]));
  const dictionary = keys.map((key) => Buffer.from(key, "latin1"));
  const [size, data_page_offset] = [writeDictionaryPage(writer, column, dictionary), BigInt(writer.offset)];
  const pageData = { ...leaf, values: values.map((value) => value && numbers.get(keyOf(value))) };
  const total = size + writeDataPageV2({ writer, column, encoding: "RLE_DICTIONARY", pageData });
  const meta_data: ColumnChunk["meta_data"] = {
    type: "BYTE_ARRAY",
    encodings: ["PLAIN", "RLE_DICTIONARY"],
    path_in_schema: path.map(({ name }) => name),
    codec: "SNAPPY",
    num_values: BigInt(values.length),
    total_uncompressed_size: BigInt(total),
    total_compressed_size: BigInt(writer.offset) - start,
    dictionary_page_offset: start,
    data_page_offset,
  };
  return { file_offset: start, meta_data };
}

/** The plainest type that holds all the values. Lists, objects and values of several kinds are stored as JSON. */
function byValues(name: string, values: Json[], kind?: ColumnType["kind"]): Column {
  const column = (type: Pick<SchemaElement, "type" | "converted_type">, arrow: DataType, data: unknown[]): Column => {
    const element = { name, repetition_type: "OPTIONAL" as const, ...type };
    const definitionLevels = data.map((value) => (value === null ? 0 : 1));
    const leaf = { path: [element], definitionLevels, repetitionLevels: [], maxDefinitionLevel: 1 };
    return { name, arrow, schema: [element], leaves: () => [{ ...leaf, values: [...unconvert(element, data)] }] };
  };
  const all = (list: unknown[], test: (value: unknown) => boolean) => list.every((one) => one === null || test(one));
  const typed = values.map((value) => (kind && value === "" ? null : asKind(value, kind)));
  const integers = () => typed.map((value) => (value === null ? null : BigInt(value as number)));
  if (typed.some((value) => value !== null)) {
    if (all(typed, Number.isSafeInteger)) return column({ type: "INT64" }, int64(), integers());
    if (all(typed, (value) => typeof value === "number")) return column({ type: "DOUBLE" }, float64(), typed);
    if (all(typed, (value) => typeof value === "boolean")) return column({ type: "BOOLEAN" }, bool(), typed);
    if (all(typed, (value) => value instanceof Date))
      return column(
        { type: "INT64", converted_type: "TIMESTAMP_MILLIS" },
        timestamp(TimeUnit.MILLISECOND, "UTC"),
        typed,
      );
  }
  const isText = all(values, (value) => typeof value === "string");
  return column({ type: "BYTE_ARRAY", converted_type: isText ? "UTF8" : "JSON" }, utf8(), values);
}
