import { posix } from "node:path";
import { strFromU8, strToU8, type Unzipped, unzipSync, zipSync } from "fflate";
import { type CellStyle, colToLetter, type MergeRange, parseCellRef, readXlsx } from "hucre/xlsx";
import { type Cell, DAY } from "./cells.js";

// The library pads every row to the furthest cell, so one stray space at the sheet's end would be too much for it. It
// is given the sheets with their empty rows and columns taken out. Links and pictures are looked up by address here.

export interface Sheet {
  name: string;
  /** The rows that have cells, each with its number in the sheet. */
  rows: { number: number; cells: Cell[] }[];
  /** The place in the sheet of each column that has cells, from 0. */
  columns: number[];
  merges: MergeRange[];
  /** The number of the lowest row that a picture or an embedded file starts in, or 0. */
  lastPicture: number;
}

/** Cells that lie so far apart that even the closed-up sheet is this large make no table. */
const MOST_CELLS = 20_000_000;
const CELL = /<((?:\w+:)?c)\s([^<>]*)>(?=(<(?:\w+:)?v>-?\d{16,}<)?)/g;
const ADDRESS = /(?<=^|\s)r=["']([A-Z]+\d+)["']/;
const ENTITIES: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'" };
const [START_OF_1904, DAYS_BEFORE_1904] = [Date.UTC(1904, 0, 1), 1462];

const decoded = (xml: string) =>
  xml.replace(/&(#?)(\w+);/g, (all, hash, name) =>
    hash ? String.fromCodePoint(+`0${name}`) : (ENTITIES[name] ?? all),
  );
const attribute = (tag: string, name: string) =>
  decoded(new RegExp(`(?:^|\\s)${name}=(["'])(.*?)\\1`).exec(tag)?.[2] ?? "");
const tags = (xml: string, name: string) => xml.match(new RegExp(`<(?:\\w+:)?${name}\\s[^<>]*>`, "g")) ?? [];
const textOf = (parts: Unzipped, path = "") => (parts[path] ? strFromU8(parts[path]) : "");

export async function readWorkbook(bytes: Uint8Array): Promise<Sheet[]> {
  const parts = unzipSync(bytes, { filter: ({ name }) => /\.(?:xml|rels)$/.test(name) });
  const [book, related] = [textOf(parts, "xl/workbook.xml"), relatedTo(parts, "xl/workbook.xml")];
  const layouts = tags(book, "sheet").flatMap((tag) => {
    const { path = "", type = "" } = related.find(({ id }) => id === attribute(tag, "\\w+:id")) ?? {};
    if (!type.endsWith("/worksheet")) return [];
    const original = textOf(parts, path);
    const { xml, ...places } = closedUp(original);
    if (original) parts[path] = strToU8(xml);
    return {
      name: attribute(tag, "name"),
      ...places,
      links: linksIn(parts, path, original),
      lastPicture: lastPictureIn(parts, path, original),
    };
  });
  // Counted from 1904, a date gives its number back. From 1900, two numbers make the same day.
  const options = { readStyles: true, dateSystem: "1904" as const, sheets: layouts.map(({ name }) => name) };
  const { sheets } = await readXlsx(zipSync(parts, { level: 0 }), options);
  const shift = /\sdate1904=["'](?:1|true)/.test(book) ? DAYS_BEFORE_1904 : 0;
  return sheets.map(({ name, rows, cells, merges = [] }) => {
    const { numbers = [], columns = [], links, lastPicture = 0 } = layouts.find((one) => one.name === name) ?? {};
    const cellAt = (value: Cell["value"] | Date, row: number, column: number): Cell => {
      const { style, formula } = cells?.get(`${row},${column}`) ?? {};
      const link = links?.get(`${numbers[row]},${columns[column]}`);
      if (!(value instanceof Date)) return { value, style, link, formula: value === null ? formula : undefined };
      const days = (value.getTime() - START_OF_1904) / DAY;
      // Some built-in formats of dates depend on the language, and have no code.
      const shown = { ...style, numFmt: style?.numFmt ?? "yyyy-mm-dd hh:mm:ss" };
      return { value: days + (isClock(style) ? 0 : shift), isTime: true, style: shown, link };
    };
    const read = rows.map((values, row) => values.map((value, column) => cellAt(value, row, column)));
    const numbered = read.map((cells, row) => ({ number: numbers[row] ?? row + 1, cells }));
    return { name, rows: numbered, columns, merges, lastPicture };
  });
}

/** Whether a format shows a time of day or a duration, and no date. */
export function isClock(style?: CellStyle): boolean {
  const format = style?.numFmt?.replace(/"[^"]*"|\\.|\[(?![hms]+\])[^\]]*\]/gi, "") ?? "";
  return /[hs]|\[m/i.test(format) && !/[dy]/i.test(format);
}

/** The other parts and the addresses that a part refers to. */
function relatedTo(parts: Unzipped, path: string) {
  const folder = posix.dirname(path);
  return tags(textOf(parts, `${folder}/_rels/${posix.basename(path)}.rels`), "Relationship").map((tag) => ({
    id: attribute(tag, "Id"),
    type: attribute(tag, "Type"),
    target: attribute(tag, "Target"),
    path: posix.resolve("/", folder, attribute(tag, "Target")).slice(1),
  }));
}

/** By "row number,column". Excel keeps what follows the # apart, and one link may cover a range. */
function linksIn(parts: Unzipped, path: string, xml: string): Map<string, string> {
  const targets = new Map(relatedTo(parts, path).map(({ id, target }) => [id, target]));
  const links = new Map<string, string>();
  for (const tag of tags(xml, "hyperlink")) {
    const [place, corners] = [attribute(tag, "location"), attribute(tag, "ref").split(":").map(parseCellRef)];
    const link = (targets.get(attribute(tag, "\\w+:id")) ?? "") + (place && `#${place}`);
    const [first = { row: 0, col: 0 }, last = first] = corners;
    for (let row = first.row; row <= last.row && links.size < MOST_CELLS / 10; row++)
      for (let column = first.col; column <= last.col; column++) links.set(`${row + 1},${column}`, link);
  }
  return links;
}

function closedUp(xml: string): { xml: string; numbers: number[]; columns: number[] } {
  const [rows, used] = [new Map<number, number>(), new Set<number>()];
  for (const [, , attributes = ""] of xml.matchAll(CELL)) {
    const address = ADDRESS.exec(attributes)?.[1];
    // Cells without addresses follow one another, so they lie close already.
    if (!address) return { xml, numbers: [], columns: [] };
    const { row, col } = parseCellRef(address);
    if (!rows.has(row)) rows.set(row, rows.size + 1);
    used.add(col);
  }
  if (rows.size * used.size > MOST_CELLS) throw new Error(`a sheet spans more than ${MOST_CELLS} cells.`);
  const columns = [...used].sort((a, b) => a - b);
  const letters = new Map(columns.map((column, index) => [column, colToLetter(index)]));
  const moved = xml
    // Links would land on moved cells, and a guide to a word's pronunciation is no part of its text.
    .replace(/<(?:\w+:)?hyperlink\s[^<>]*\/>|<((?:\w+:)?rPh)\s[^<>]*>\s*<[^<>]*>[^<>]*<[^<>]*>\s*<\/\1>/g, "")
    .replace(CELL, (_, tag: string, attributes: string, isLong?: string) => {
      const { row, col } = parseCellRef(ADDRESS.exec(attributes)?.[1] ?? "");
      const placed = attributes.replace(ADDRESS, `r="${letters.get(col)}${rows.get(row)}"`);
      // An integer with more digits than a number holds is an id, and is read as text.
      return `<${tag} ${isLong ? `${placed.replace(/\st=["']n["']/, "")} t="str"` : placed}>`;
    });
  return { xml: moved, numbers: [...rows.keys()].map((row) => row + 1), columns };
}

/** A picture floats in a drawing, or is a cell's value (`vm`) or formula. An embedded file has an anchor in the sheet. */
function lastPictureIn(parts: Unzipped, path: string, xml: string): number {
  const drawings = relatedTo(parts, path).filter(({ type }) => type.endsWith("/drawing"));
  const anchors = drawings
    .flatMap((drawing) => textOf(parts, drawing.path).split(/<(?:\w+:)?\w+Anchor[\s>]/))
    .filter((anchor) => /<(?:\w+:)?blip\s/.test(anchor))
    .concat(xml.split(/<(?:\w+:)?oleObject\s/).slice(1))
    .map((anchor) => Number(/<(?:\w+:)?row>(\d+)</.exec(anchor)?.[1] ?? 0) + 1);
  const inCells = [...xml.matchAll(/<(?:\w+:)?c\s([^<>]*)>(<(?:\w+:)?f[^<>]*>[^<]*)?/g)]
    .filter(([, attributes = "", formula = ""]) => /\bvm=/.test(attributes) || /\b(?:IMAGE|DISPIMG)\(/.test(formula))
    .map(([, attributes = ""]) => parseCellRef(ADDRESS.exec(attributes)?.[1] ?? "A1").row + 1);
  return [...anchors, ...inCells].reduce((last, row) => Math.max(last, row), 0);
}
