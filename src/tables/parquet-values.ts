import { isUtf8 } from "node:buffer";
import type { SchemaElement, SchemaTree } from "hyparquet";
import { mediaTypeOf } from "../attachments/attach.js";
import { cellOf, isObject, type Json, type JsonObject, keepLongIntegers, tryParseJson } from "../util/json.js";
import { mapValues } from "../util/lists.js";
import { bytesText, bytesType, DAY, dateText } from "./cells.js";

// From the values that Parquet stores to JSON. The library would round decimals and times, so it gives them as stored.

/** The last that a `Date` holds, in the year 275760. */
const LAST_TIME = 8.64e15;
const DIGITS: Record<string, number> = { MILLIS: 3, MICROS: 6, NANOS: 9 };

/** What an element's numbers stand for, and how many of their digits follow the decimal point. */
export function meaningOf({ type, converted_type, logical_type, scale }: SchemaElement) {
  if (type === "INT96") return { meaning: "TIMESTAMP", digits: 9, zone: "" };
  const [old, oldUnit = ""] = converted_type?.split("_") ?? [];
  const { type: meaning = old, unit = oldUnit, isAdjustedToUTC = true } = Object(logical_type);
  return {
    meaning,
    digits: DIGITS[unit] ?? scale ?? Object(logical_type).scale ?? 0,
    zone: isAdjustedToUTC ? "Z" : "",
  };
}

/** A cell as JSON, with each plain value within a list, a map or a struct. */
export function toJson(node: SchemaTree, value: unknown, isItem = false): Json {
  const { element, children } = node;
  const [first] = children;
  if (value === null || value === undefined) return null;
  if (element.repetition_type === "REPEATED" && !isItem)
    return Array.from(value as unknown[], (item) => toJson(node, item, true));
  if (!first || element.logical_type?.type === "VARIANT") return readLeaf(value, element);
  if (element.converted_type === "LIST" && Array.isArray(value)) {
    const item = first.children.length === 1 ? first.children[0] : undefined;
    return item ? value.map((one) => toJson(item, one)) : toJson(first, value);
  }
  const parts = children.map((child) => [child.element.name, toJson(child, Object(value)[child.element.name])]);
  if (element.converted_type !== "MAP") return Object.fromEntries(parts);
  const entries = ((parts[0]?.[1] ?? []) as JsonObject[]).map((entry) => Object.values(entry));
  return Object.fromEntries(entries.map(([key, item = null]) => [cellOf(key), item]));
}

function readLeaf(value: unknown, element: SchemaElement): Json {
  const { meaning, digits, zone } = meaningOf(element);
  if (meaning === "DECIMAL") return decimal(integerOf(value), digits);
  if (meaning === "TIME") return instant(integerOf(value), digits).slice(11);
  if (meaning === "INTERVAL") return interval(Buffer.from(value as Uint8Array));
  if (meaning === "JSON") return jsonIn(Buffer.from(value as Uint8Array).toString());
  if (meaning === "DATE" || meaning === "TIMESTAMP") {
    const time = meaning === "DATE" ? Number(value) * DAY : Number(value) / 10 ** (digits - 3);
    // DuckDB and PostgreSQL store infinity as the largest number that fits.
    if (Math.abs(time) > LAST_TIME || Math.abs(Number(value)) === 2 ** 63) return time < 0 ? "-infinity" : "infinity";
    if (meaning === "DATE") return dateText(new Date(time));
    return (instant(integerOf(value), digits) + zone).replace(/T00:00:00\.000Z?$/, "");
  }
  // Widened to a double, 0.1 would be 0.10000000149.
  const shorter =
    element.type === "FLOAT" ? [6, 7, 8, 9].map((length) => Number(Number(value).toPrecision(length))) : [];
  return plain(shorter.find((one) => Math.fround(one) === value) ?? value);
}

function plain(value: unknown): Json {
  if (typeof value === "bigint") return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  if (value instanceof Date) return dateText(value);
  if (value instanceof Uint8Array) return textOrBytes(value);
  if (Array.isArray(value)) return value.map(plain);
  if (isObject(value)) return mapValues(value, plain);
  // pandas writes a missing number as NaN.
  if (value === undefined || Number.isNaN(value)) return null;
  return typeof value === "number" && !Number.isFinite(value) ? String(value) : (value as Json);
}

/** Some writers store text without saying that it is text. */
function textOrBytes(bytes: Uint8Array): string {
  const text = isUtf8(bytes) && !mediaTypeOf(bytes) ? Buffer.from(bytes).toString() : undefined;
  return text === undefined || /[^\P{Cc}\t\n\r]/u.test(text) || bytesType(text) !== undefined ? bytesText(bytes) : text;
}

function integerOf(value: unknown): bigint {
  if (!(value instanceof Uint8Array)) return BigInt(value as number);
  return BigInt.asIntN(value.length * 8, BigInt(`0x0${Buffer.from(value).toString("hex")}`));
}

/** A number where one holds it exactly, and otherwise its digits. */
function decimal(unscaled: bigint, scale: number): Json {
  const digits = String(unscaled < 0n ? -unscaled : unscaled).padStart(scale + 1, "0");
  const point = digits.length - scale;
  const text = `${unscaled < 0n ? "-" : ""}${digits.slice(0, point)}${scale > 0 ? "." : ""}${digits.slice(point)}`;
  return String(Number(text)) === (scale > 0 ? text.replace(/\.?0*$/, "") : text) ? Number(text) : text;
}

function instant(ticks: bigint, digits: number): string {
  const perSecond = 10n ** BigInt(digits);
  const rest = ((ticks % perSecond) + perSecond) % perSecond;
  const second = new Date(Number((ticks - rest) / perSecond) * 1000).toISOString().slice(0, -5);
  const fraction = String(rest).padStart(digits, "0");
  return `${second}.${fraction.replace(/(?<=\d{3})(?:000)+$/, "")}`;
}

/** Months, days and milliseconds, as ISO 8601 writes a duration. */
function interval(bytes: Buffer): string {
  return `P${bytes.readUInt32LE(0)}M${bytes.readUInt32LE(4)}DT${bytes.readUInt32LE(8) / 1000}S`;
}

function jsonIn(text: string): Json {
  const value = tryParseJson(keepLongIntegers(text));
  return value === undefined ? text : value;
}
