import type { ColumnMetaData, FileMetaData, SchemaElement, SchemaTree } from "hyparquet";
import { parquetHeader, readColumn, readPage } from "hyparquet/src/column.js";
import { DEFAULT_PARSERS } from "hyparquet/src/convert.js";
import { getMaxDefinitionLevel, getSchemaPath } from "hyparquet/src/schema.js";
import { compressors } from "hyparquet-compressors";
import { at } from "../util/lists.js";

// Parquet stores a column as leaves: runs of plain values, with levels that say where each stands in a list or a struct.
// They are copied without being interpreted, so every type comes back exactly. The library exports these steps but may
// change them, which is why its version is fixed.

export interface Leaf {
  /** From the column down. */
  path: SchemaElement[];
  /** One for each level, so null where there is nothing. */
  values: unknown[];
  definitionLevels: number[];
  repetitionLevels: number[];
  maxDefinitionLevel: number;
  /** A categorical's values in their own order, with those that no row has. */
  categories?: Uint8Array[];
}

export interface StoredFile {
  bytes: ArrayBuffer;
  metadata: FileMetaData;
}

/** The element with nothing that the library would convert. It has no INT96, which is twelve bytes. */
export function bare({ name, type, type_length }: SchemaElement): SchemaElement {
  return type === "INT96" ? { name, type: "FIXED_LEN_BYTE_ARRAY", type_length: 12 } : { name, type, type_length };
}

/** The leaves of a stored column, with these of its rows. */
export function leavesOf(file: StoredFile, node: SchemaTree, rows: number[], isCategorical: boolean): Leaf[] {
  if (node.children.length > 0) return node.children.flatMap((child) => leavesOf(file, child, rows, isCategorical));
  const whole = readLeaf(file, node, isCategorical && node.element.type === "BYTE_ARRAY");
  const starts = whole.values.flatMap((_, index) => (whole.repetitionLevels[index] ? [] : index));
  const picked: number[] = [];
  for (const row of rows)
    for (let index = starts[row] ?? 0; index < (starts[row + 1] ?? whole.values.length); index++) picked.push(index);
  const pick = <T>(list: T[]) => picked.map((index) => list[index] as T);
  const [definitionLevels, repetitionLevels] = [pick(whole.definitionLevels), pick(whole.repetitionLevels)];
  return [{ ...whole, values: pick(whole.values), definitionLevels, repetitionLevels }];
}

function readLeaf({ bytes, metadata }: StoredFile, node: SchemaTree, isCategorical: boolean): Leaf {
  const schemaPath = getSchemaPath(metadata.schema, node.path);
  const [element, deepest] = [bare(node.element), getMaxDefinitionLevel(schemaPath)];
  const path = schemaPath.slice(1).map((step) => step.element);
  const leaf: Leaf = { path, values: [], definitionLevels: [], repetitionLevels: [], maxDefinitionLevel: deepest };
  const place = metadata.schema.filter(({ num_children }) => !num_children).indexOf(node.element);
  for (const { columns, num_rows } of metadata.row_groups.filter((group) => group.num_rows > 0)) {
    const chunk = at(columns, place).meta_data as ColumnMetaData;
    const { codec, dictionary_page_offset, data_page_offset, total_compressed_size } = chunk;
    const view = new DataView(bytes, Number(dictionary_page_offset || data_page_offset), Number(total_compressed_size));
    const how = { pathInSchema: node.path, schemaPath, codec, compressors, parsers: DEFAULT_PARSERS, utf8: false };
    const decoder = { ...how, element, type: element.type ?? "BYTE_ARRAY" };
    const select = { groupStart: 0, selectStart: 0, selectEnd: Number(num_rows), groupRows: Number(num_rows) };
    const { data, definitionLevels, repetitionLevels } = readColumn({ view, offset: 0 }, select, decoder);
    const values = data.flatMap((page) => Array.from<unknown>(page));
    // A column without nesting comes with its nulls, and without levels.
    const levels = definitionLevels?.length ? definitionLevels : values.map((value) => (value === null ? 0 : deepest));
    let next = 0;
    for (const [index, level] of levels.entries()) {
      leaf.values.push(level === deepest || levels !== definitionLevels ? values[next++] : null);
      leaf.definitionLevels.push(level);
      leaf.repetitionLevels.push(repetitionLevels?.[index] ?? 0);
    }
    const reader = { view, offset: 0 };
    const header = parquetHeader(reader);
    if (isCategorical && header.type === "DICTIONARY_PAGE")
      leaf.categories = (leaf.categories ?? []).concat(readPage(reader, header, decoder, undefined, 0).data as []);
  }
  return leaf;
}
