import { type DataType, field, Table, Type, tableFromIPC, tableToIPC } from "@uwdata/flechette";
import type { KeyValue } from "hyparquet";
import { tryParseJson } from "../util/json.js";

// Much of a frame is in the footer's keys: Arrow's schema has the time zones, durations and categoricals, and pandas'
// key has the index and the nullable types. Both list the columns, so they are brought up to date.

/** Holds pandas' index where the footer gave it as a range, and the rows are no longer that range. */
export const INDEX_COLUMN = "howsure_index";
const ARROW = "ARROW:schema";
/** Their readers would go by these, and not see the new columns. */
const OTHER_SCHEMAS =
  /^(?:org\.apache\.spark\.sql\.parquet\.row\.metadata|(?:parquet\.)?avro\.schema|iceberg\.schema)$/;

interface Pandas {
  index_columns?: (string | { name: string | null; start: number; step: number })[];
  column_indexes?: { pandas_type: string }[];
  columns?: { name: string | null; field_name?: string; pandas_type: string; numpy_type: string }[];
}

/** A column that is written. One that was copied has no type here, since it keeps its own. */
export interface FooterColumn {
  name: string;
  arrow?: DataType;
}

export function readFooter(keys: KeyValue[] = []) {
  const valueAt = (wanted: string) => keys.find(({ key }) => key === wanted)?.value;
  const [encoded, pandas] = [valueAt(ARROW), tryParseJson(valueAt("pandas") ?? "") as Pandas | undefined];
  const schema = encoded ? tableFromIPC(Buffer.from(encoded, "base64")).schema : undefined;
  const fields = new Map(schema?.fields.map((one) => [one.name, one]));
  return {
    range: pandas?.index_columns?.find((index) => typeof index !== "string"),
    isCategorical: (name: string) => fields.get(name)?.type.typeId === Type.Dictionary,
    keysFor(columns: FooterColumn[]): KeyValue[] {
      const changed = new Map(pandas && [["pandas", JSON.stringify(pandasFor(pandas, columns))]]);
      if (schema) {
        const metadata = new Map([...(schema.metadata ?? []), ...changed]);
        const now = columns.flatMap(({ name, arrow }) => (arrow ? field(name, arrow) : (fields.get(name) ?? [])));
        const message = tableToIPC(new Table({ ...schema, metadata, fields: now }, []), { format: "stream" });
        changed.set(ARROW, Buffer.from(message ?? []).toString("base64"));
      }
      const kept = keys.filter(({ key }) => !OTHER_SCHEMAS.test(key));
      return kept.map(({ key, value }) => ({ key, value: changed.get(key) ?? value }));
    },
  };
}

function pandasFor(pandas: Pandas, written: FooterColumn[]): Pandas {
  const copied = new Set(written.filter(({ arrow }) => !arrow).map(({ name }) => name));
  const has = (wanted: string) => written.some(({ name }) => name === wanted);
  const columns = (pandas.columns ?? []).filter(({ name, field_name }) => copied.has(field_name ?? name ?? ""));
  const indexes = (pandas.index_columns ?? []).flatMap((index) => {
    if (typeof index === "string") return columns.some(({ field_name }) => field_name === index) ? index : [];
    if (!has(INDEX_COLUMN)) return index;
    columns.push({ name: index.name, field_name: INDEX_COLUMN, pandas_type: "int64", numpy_type: "int64" });
    return INDEX_COLUMN;
  });
  // The new names are text, which pandas can't put among numbers or tuples.
  const [names, ...levels] = pandas.column_indexes ?? [];
  const column_indexes = names?.pandas_type === "unicode" && levels.length === 0 ? [names] : [];
  return { ...pandas, index_columns: indexes, column_indexes, columns };
}
