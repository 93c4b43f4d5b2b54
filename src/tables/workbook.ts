import { posix } from "node:path";
import { strFromU8, strToU8, type Unzipped, unzipSync, zipSync } from "fflate";
import readSheets from "read-excel-file/node";

// The library pads every row to the furthest cell, so one stray space at the sheet's end would take gigabytes. It is
// given the sheets with their empty rows and columns taken out. It reads no pictures, so those are looked for here.

export interface Sheet {
  name: string;
  /** The rows that have cells, each with its number in the sheet. A long integer is a bigint. */
  rows: { number: number; cells: unknown[] }[];
  /** The number of the lowest row that a picture or an embedded file starts in, or 0. */
  lastPicture: number;
}

/** Cells that lie so far apart that even the closed-up sheet is this large, and mostly empty, make no table. */
const MOST_PADDING = 20_000_000;
const CELL = /<((?:\w+:)?c)\s([^<>]*)>/g;

const attribute = (tag: string, name: string) => new RegExp(`(?:^|\\s)${name}=(["'])(.*?)\\1`).exec(tag)?.[2] ?? "";
const tags = (xml: string, name: string) => xml.match(new RegExp(`<(?:\\w+:)?${name}\\s[^<>]*>`, "g")) ?? [];
const textOf = (parts: Unzipped, path = "") => (parts[path] ? strFromU8(parts[path]) : "");

export async function readWorkbook(bytes: Uint8Array): Promise<Sheet[]> {
  const parts = unzipSync(bytes, { filter: ({ name }) => /\.(?:xml|rels)$/.test(name) });
  const links = linksOf(parts, "xl/workbook.xml");
  const layouts = tags(textOf(parts, "xl/workbook.xml"), "sheet").map((tag) => {
    const path = links.find(({ id }) => id === attribute(tag, "\\w+:id"))?.path ?? "";
    const original = textOf(parts, path);
    const { xml, numbers } = closedUp(original);
    if (original) parts[path] = strToU8(xml);
    return { numbers, lastPicture: lastPictureIn(parts, path, original) };
  });
  const parseNumber = (text: string) => (/^-?\d{16,}$/.test(text) ? BigInt(text) : Number(text));
  const sheets = await readSheets(Buffer.from(zipSync(parts, { level: 0 })), { trim: false, parseNumber });
  return sheets.map(({ sheet, data = [] }, index) => ({
    name: sheet,
    rows: data.map((cells, row) => ({ number: layouts[index]?.numbers[row] ?? 0, cells })),
    lastPicture: layouts[index]?.lastPicture ?? 0,
  }));
}

/** The other parts that a part refers to. */
function linksOf(parts: Unzipped, path: string) {
  const folder = posix.dirname(path);
  return tags(textOf(parts, `${folder}/_rels/${posix.basename(path)}.rels`), "Relationship").map((tag) => ({
    id: attribute(tag, "Id"),
    type: attribute(tag, "Type"),
    path: posix.resolve("/", folder, attribute(tag, "Target")).slice(1),
  }));
}

const ADDRESS = /(?<=^|\s)r=["']([A-Z]+)(\d+)["']/;

function closedUp(xml: string): { xml: string; numbers: number[] } {
  const [rows, columns] = [new Map<string, number>(), new Set<string>()];
  let count = 0;
  for (const [, , attributes = ""] of xml.matchAll(CELL)) {
    const [, column = "", row = ""] = ADDRESS.exec(attributes) ?? [];
    if (!rows.has(row)) rows.set(row, rows.size + 1);
    columns.add(column);
    count++;
  }
  if (rows.size * columns.size > MOST_PADDING + 10 * count) throw new Error("its cells are too scattered for a table.");
  const used = [...columns].sort((a, b) => a.length - b.length || (a < b ? -1 : 1));
  const letters = new Map(used.map((column, index) => [column, lettersOf(index)]));
  const moved = xml
    .replace(/<(?:\w+:)?row(?:\s[^<>]*)?(?:\/>|>\s*<\/(?:\w+:)?row>)/g, "")
    .replace(/<((?:\w+:)?row)\s[^<>]*>/g, "<$1>")
    .replace(CELL, (_, tag: string, attributes: string) => {
      const placed = attributes.replace(ADDRESS, (_, column, row) => `r="${letters.get(column)}${rows.get(row)}"`);
      // An error such as #N/A is read as its text, as it is from a CSV file, and not as an empty cell.
      return `<${tag} ${placed.replace(/\bt=["']e["']/, 't="str"')}>`;
    });
  return { xml: moved, numbers: [...rows.keys()].map(Number) };
}

function lettersOf(index: number): string {
  return (index < 26 ? "" : lettersOf(Math.floor(index / 26) - 1)) + String.fromCharCode(65 + (index % 26));
}

/** A picture floats in a drawing, or is a cell's value (`vm`) or formula. An embedded file has an anchor in the sheet. */
function lastPictureIn(parts: Unzipped, path: string, xml: string): number {
  const drawings = linksOf(parts, path).filter(({ type }) => type.endsWith("/drawing"));
  const anchors = drawings
    .flatMap((drawing) => textOf(parts, drawing.path).split(/<(?:\w+:)?\w+Anchor[\s>]/))
    .filter((anchor) => /<(?:\w+:)?blip\s/.test(anchor))
    .concat(xml.split(/<(?:\w+:)?oleObject\s/).slice(1))
    .map((anchor) => Number(/<(?:\w+:)?row>(\d+)</.exec(anchor)?.[1] ?? 0) + 1);
  const inCells = [...xml.matchAll(/<(?:\w+:)?c\s([^<>]*)>(<(?:\w+:)?f[^<>]*>[^<]*)?/g)]
    .filter(([, attributes = "", formula = ""]) => /\bvm=/.test(attributes) || /\b(?:IMAGE|DISPIMG)\(/.test(formula))
    .map(([, attributes = ""]) => Number(ADDRESS.exec(attributes)?.[2]));
  return [...anchors, ...inCells].reduce((last, row) => Math.max(last, row), 0);
}
