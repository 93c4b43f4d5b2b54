import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { attachBytes, attachFile, checkCount, isAddress, reading } from "../attachments/attach.js";
import { inputError } from "../core/errors.js";
import type { Attachment } from "../core/model.js";
import { bytesIn, bytesType } from "../tables/cells.js";
import { parseCell } from "../tables/python.js";
import type { Table } from "../tables/table.js";
import { someOf } from "../util/format.js";
import { cellOf, isObject, type Json } from "../util/json.js";
import { splitList } from "../util/lists.js";

const ATTACHABLE = /\.(?:pdf|png|jpe?g|gif|webp)$/i;
/** Pictures in these forms are refused by name, which is better than asking the question without them. */
const OTHER_PICTURES = /\.(?:tiff?|bmp|hei[cf]|avif|svg)$/i;

export const namesPicture = (path: string) => ATTACHABLE.test(path) || OTHER_PICTURES.test(path);

/** A cell holds one path or file, or several as a list or parted by lines, bars or semicolons. */
export function pathsIn(value: Json | undefined): string[] {
  const isListed = typeof value === "string" && /^\s*[[{]/.test(value);
  const list = (isListed ? parseCell(value) : undefined) ?? value;
  if (typeof list === "object" && list !== null) return [list].flat().map(fileOf).filter(Boolean);
  const text = cellOf(value).trim();
  // A name may hold a semicolon too, so only one that follows an ending parts two paths.
  return isAddress(text) ? [text] : splitList(text, /\n|\||(?<=\.\w{3,4}) *;/);
}

/** Hugging Face stores a file as an object with its bytes, its path or both. */
function fileOf(entry: Json): string {
  if (!isObject(entry)) return cellOf(entry).trim();
  return bytesType(cellOf(entry.bytes)) ? cellOf(entry.bytes) : cellOf(entry.path ?? entry.url ?? entry.src ?? entry);
}

/** A table that was saved on Windows parts its folders with backslashes. */
const portable = (path: string) => path.replaceAll("\\", "/").normalize();

/** Where a written path leads. macOS and other systems store an accent in two different ways, so both are tried. */
export function locate(start: string, written: string): string {
  const forms = [written, portable(written), portable(written).normalize("NFD")].map((form) => resolve(start, form));
  return forms.find((path) => existsSync(path)) ?? resolve(start, portable(written));
}

function isInside(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way !== ".." && !way.startsWith(`..${sep}`) && !isAbsolute(way);
}

/** The folder that a table's paths start from, and can't leave. For standard input it is the working folder. */
export function folderOf({ name }: Pick<Table, "name">): string {
  const found = statSync(name, { throwIfNoEntry: false });
  return found?.isFile() ? dirname(name) : ".";
}

/** The file at a path that a table gives. Whoever wrote the table must not be able to send other files to a model. */
function attachWithin(folder: string, written: string, start: string): Attachment {
  const bytes = bytesIn(written);
  if (bytes) return attachBytes(bytes);
  if (isAddress(written)) return attachFile(written);
  const [root, path] = [realpathSync(folder), locate(start, written)];
  const leaves = () => inputError(`${written} is outside the folder ${root}, which a path in it can't leave.`);
  // The path as written is checked first, so that the message doesn't tell which outside files exist.
  if (!isInside(resolve(folder), path) && !isInside(root, path)) throw leaves();
  const real = reading(written, () => realpathSync(path));
  if (!isInside(root, real)) throw leaves();
  return attachFile(real, written);
}

/** The files that a cell names, by paths from `start` that stay within `folder`. */
export function attachCell(value: Json | undefined, folder: string, start = folder): Attachment[] {
  const paths = pathsIn(value);
  checkCount(paths);
  return paths.map((path) => attachWithin(folder, path, start));
}

/** Stand-ins that tell rows apart by their paths, for rows that are graded and never asked. */
export function namedOnly(value: Json | undefined): Attachment[] {
  return pathsIn(value).map((path) => ({ mediaType: "", fileId: portable(path) }));
}

/** A folder as a table, with one row for each image or PDF in it or below it. One such file is a table of one row. */
export function filesTable(
  path: string,
  onNotice?: (message: string) => void,
): (Table & { folder: string }) | undefined {
  const isFolder = statSync(path, { throwIfNoEntry: false })?.isDirectory();
  if (!isFolder && !ATTACHABLE.test(path)) return undefined;
  const [folder, all] = isFolder ? [path, filesUnder(path)] : [dirname(path), [path]];
  const [files, others] = [all.filter(namesPicture), all.filter((path) => !namesPicture(path))];
  if (files.length === 0) throw inputError(`${folder} is a folder with no image or PDF in it. Give a file.`);
  if (others.length > 0) onNotice?.(`These files are no images or PDFs, and were left out: ${someOf(others)}.`);
  // The cell is a list where a name would otherwise be read as several.
  const cell = (path: string) => (pathsIn(path)[0] === path ? path : [path]);
  const rows = files.map((path) => ({ place: path, values: { file: cell(path) } }));
  return { name: path, folder, columns: ["file"], count: rows.length, rows: () => rows };
}

/** Hidden files are left out, and no link to a folder is followed. */
function filesUnder(folder: string): string[] {
  return reading(folder, () => readdirSync(folder, { withFileTypes: true }))
    .filter(({ name }) => !name.startsWith("."))
    .sort((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }))
    .flatMap((entry) => (entry.isDirectory() ? filesUnder(join(folder, entry.name)) : join(folder, entry.name)));
}
