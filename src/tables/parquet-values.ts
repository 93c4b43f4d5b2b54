import { isUtf8 } from "node:buffer";
import type { SchemaElement, SchemaTree } from "hyparquet";
import { mediaTypeOf } from "../attachments/attach.js";
import { isObject, type Json } from "../util/json.js";
import { mapValues } from "../util/lists.js";
import { bytesIn, bytesText, bytesType, dateText } from "./cells.js";

// Between the values that Parquet stores and JSON. The library would round decimals and times, so it gives them as stored.

type Change = (value: unknown, element: SchemaElement) => unknown;

const DAY = 86_400_000;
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

/** Changes each plain value within a list, a map or a struct. */
function mapLeaves(node: SchemaTree, value: unknown, change: Change, isItem = false): unknown {
  const { element, children } = node;
  const [first] = children;
  if (value === null || value === undefined) return null;
  if (element.repetition_type === "REPEATED" && !isItem)
    return Array.from(value as unknown[], (item) => mapLeaves(node, item, change, true));
  if (!first || element.logical_type?.type === "VARIANT") return change(value, element);
  if (element.converted_type === "LIST" && Array.isArray(value)) {
    const item = first.children.length === 1 ? first.children[0] : undefined;
    return item ? value.map((one) => mapLeaves(item, one, change)) : mapLeaves(first, value, change);
  }
  const mapped = element.converted_type === "MAP" ? first.children[1] : undefined;
  return mapValues(value as Record<string, unknown>, (part, name) => {
    const child = mapped ?? children.find((one) => one.element.name === name);
    return child ? mapLeaves(child, part, change) : plain(part);
  });
}

export const toJson = (node: SchemaTree, value: unknown) => mapLeaves(node, value, readLeaf) as Json;
export const fromJson = (node: SchemaTree, value: Json) => mapLeaves(node, value, storeLeaf);

function readLeaf(value: unknown, element: SchemaElement): Json {
  const { meaning, digits, zone } = meaningOf(element);
  if (meaning === "DECIMAL") return decimal(integerOf(value), digits);
  if (meaning === "DATE") return dateText(new Date(Number(value) * DAY));
  if (meaning === "TIME") return instant(integerOf(value), digits).slice(11);
  if (meaning === "TIMESTAMP") return (instant(integerOf(value), digits) + zone).replace(/T00:00:00\.000Z?$/, "");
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

function storeLeaf(value: unknown, element: SchemaElement): unknown {
  const { meaning, digits } = meaningOf(element);
  const text = String(value);
  const [whole = "", fraction = ""] = text.replace(/Z$/, "").split(".");
  const ticks = (seconds: number) => BigInt(seconds) * 10n ** BigInt(digits) + BigInt(fraction.padEnd(digits, "0"));
  const integer = (exact: bigint) => (element.type === "INT32" ? Number(exact) : exact);
  if (meaning === "DECIMAL") return BigInt(whole + fraction.padEnd(digits, "0"));
  if (meaning === "DATE") return Date.parse(text) / DAY;
  if (meaning === "TIME") return integer(ticks(Date.parse(`1970-01-01T${whole}Z`) / 1000));
  if (meaning === "TIMESTAMP") return ticks(Date.parse(whole.includes("T") ? `${whole}Z` : whole) / 1000);
  if (element.type === "INT32" || element.type === "INT64") return integer(BigInt(text));
  if (element.type === "BOOLEAN") return value === true;
  if (element.type === "FLOAT") return Math.fround(Number(text));
  if (element.type === "DOUBLE" || meaning === "FLOAT16") return Number(text);
  if (meaning === "UTF8" || meaning === "STRING" || meaning === "UUID") return text;
  return meaning === undefined || meaning === "ENUM" ? (bytesIn(text) ?? Buffer.from(text)) : value;
}
