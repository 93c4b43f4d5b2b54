import type { CellStyle, MergeRange } from "hucre/xlsx";
import { mediaTypeOf } from "../attachments/attach.js";
import type { Json } from "../util/json.js";

// Every reader gives its cells as JSON, and loses nothing: dates, long numbers and bytes become text. A column's type
// tells the writer what that text was.

export interface ColumnType {
  /** What a cell that is spelled like one of these was stored as. */
  kind?: "number" | "boolean" | "date";
  /** Some cell of it in a workbook is a link. */
  hasLinks?: boolean;
  /** It comes from a CSV file where some cell starts like a formula, and no apostrophe guards it. */
  isUnguarded?: boolean;
}

/** A cell of a workbook. */
export interface Cell {
  /** A date or a time is its number of days, as Excel counts them from 1900. */
  value: string | number | boolean | null;
  isTime?: boolean;
  style?: CellStyle;
  /** An address, or "#" and a place in the workbook. */
  link?: string;
  /** A formula that was saved without its result. */
  formula?: string;
  /** Every cell of a merged range has the same one. */
  merge?: MergeRange;
}

export const DAY = 86_400_000;

export function dateText(date: Date): string {
  return date.toISOString().replace("T00:00:00.000Z", "");
}

/** The number, boolean or date that a cell stands for, if that gives the same text again. Otherwise the cell itself. */
export function asKind(value: Json, kind: ColumnType["kind"]): Json | Date {
  if (typeof value !== "string") return value;
  if (kind === "boolean" && (value === "true" || value === "false")) return value === "true";
  if (kind === "number" && Number.isFinite(Number(value)) && String(Number(value)) === value) return Number(value);
  const date = new Date(kind === "date" ? value : Number.NaN);
  return !Number.isNaN(date.getTime()) && dateText(date) === value ? date : value;
}

const DATA_URL = /^data:([\w.+/-]*);base64,/;

/** Bytes as a `data:` URL. */
export function bytesText(bytes: Uint8Array): string {
  return `data:${mediaTypeOf(bytes) ?? "application/octet-stream"};base64,${Buffer.from(bytes).toString("base64")}`;
}

/** The media type of a cell that holds bytes. Undefined for any other. */
export function bytesType(text: string): string | undefined {
  return DATA_URL.exec(text)?.[1];
}

export function bytesIn(text: string): Buffer | undefined {
  return DATA_URL.test(text) ? Buffer.from(text.replace(DATA_URL, ""), "base64") : undefined;
}

/** A spreadsheet runs such a cell of a CSV file, unless an apostrophe comes first. A number is no formula. */
export function isFormula(text: string): boolean {
  return /^\s*[=+\-@＝＋－＠]|^[\t\r]/.test(text) && !/^[-+]?\d+(?:\.\d+)?(?:e[-+]?\d+)?$/.test(text);
}

/** Whether it reads as a formula behind apostrophes. Text of the user's that does gets one more, so that none is lost. */
export function isGuarded(text: string): boolean {
  return text.startsWith("'") && isFormula(text.replace(/^'+/, ""));
}
