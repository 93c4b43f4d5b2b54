import { closeSync, openSync, readSync, statSync } from "node:fs";
import { mediaTypeOf } from "../attachments/attach.js";
import { inputError, option } from "../core/errors.js";
import { verdictOf } from "../core/labelled.js";
import { isMissingValue } from "../core/labels.js";
import { bytesType } from "../tables/cells.js";
import { findColumn, USUAL_NAMES } from "../tables/columns.js";
import type { Input } from "../tables/input.js";
import { columnKey, type Row } from "../tables/row.js";
import { openTable, type Table, type TableOptions } from "../tables/table.js";
import { isOpenDatabase } from "../util/databases.js";
import { cellOf, isObject, type Json, own } from "../util/json.js";
import { attachCell, filesTable, folderOf, locate, namedOnly, namesPicture, pathsIn } from "./attached.js";

/** Files that are no plain text. No model is sent these, so a row that names one is refused, and not asked without it. */
const DOCUMENTS = /\.(?:docx?|xlsx?|pptx?|od[tsp]|rtf|epub|msg|eml|pages|dcm|mp[34]|m4a|wav|flac|ogg|mov|webm)$/i;
const LONGEST_PATH = 1024;

/**
 * The columns that hold a question's files, by their names and by what they hold. A column such as "file" often just says
 * where a row's text came from, so that one counts only if some file that it names is there.
 */
export async function findAttachColumns(table: Table, onNotice?: (message: string) => void): Promise<string[]> {
  const named = (names: string[]) =>
    names.flatMap((name) =>
      table.columns.filter((column) => columnKey(column).replace(/\d+$/, "") === columnKey(name)),
    );
  const [plain, vague, folder] = [named(USUAL_NAMES.attach), named(USUAL_NAMES.file), folderOf(table)];
  const columns = [...new Set([...plain, ...vague, ...table.columns])];
  const [taken, absent] = [new Set<string>(), new Set<string>()];
  for await (const { values } of table.rows()) {
    const inRow = new Set<string>();
    for (const column of columns) {
      const cell = own(values, column);
      const mayBePaths = plain.includes(column) || (vague.includes(column) && cellOf(cell).length < LONGEST_PATH);
      const paths = mayBePaths || holdsFile(cell) ? pathsIn(cell) : [];
      // Beside "image", a column "image_url" or "file_name" mostly names the same file again.
      const isPlain = plain.includes(column) && !(inRow.size > 0 && /(?:path|file|url)$/.test(columnKey(column)));
      const isFile = (path: string) => (isPlain && !isFlag(path)) || (!inRow.has(path) && isDocument(folder, path));
      if (!taken.has(column) && (holdsFile(cell) || paths.some(isFile))) taken.add(column);
      if (taken.has(column)) for (const path of paths) inRow.add(path);
      else if (paths.some((path) => namesPicture(path) || DOCUMENTS.test(path))) absent.add(column);
    }
  }
  for (const column of taken.size > 0 ? [] : absent)
    onNotice?.(
      `The model is not shown the files in the column "${column}", since none is there. If it should be, name the column with ${option("attachColumn")}.`,
    );
  return columns.filter((column) => taken.has(column));
}

/** A column "attachments" may only count them, or say whether there were any. */
function isFlag(text: string): boolean {
  return /^(?:\d{1,2}(?:\.0)?|none|n\/a|-)$/i.test(text) || verdictOf(text) !== undefined || isMissingValue(text);
}

/** The bytes of a picture or a PDF, or any file as Hugging Face stores it. Other bytes may be a hash or an id. */
function holdsFile(cell: Json | undefined): boolean {
  if (Array.isArray(cell)) return cell.some(holdsFile);
  if (isObject(cell)) return "bytes" in cell && "path" in cell;
  return typeof cell === "string" && /^(?:image\/|audio\/|video\/|application\/pdf)/.test(bytesType(cell) ?? "");
}

/** Whether a path leads to a file that is no plain text, by its ending or by its first bytes. */
function isDocument(folder: string, written: string): boolean {
  try {
    const path = locate(folder, written);
    if (!statSync(path, { throwIfNoEntry: false })?.isFile() || isOpenDatabase(path)) return false;
    if (namesPicture(path) || DOCUMENTS.test(path)) return true;
    if (/\.[a-z]{2,7}$/i.test(path) && !/\.(?:bin|dat|tmp|jfif|jpe)$/i.test(path)) return false;
    const [descriptor, start] = [openSync(path, "r"), Buffer.alloc(1024)];
    const length = readSync(descriptor, start);
    closeSync(descriptor);
    return mediaTypeOf(start) !== undefined || start.subarray(0, length).includes(0);
  } catch {
    // Text that is no possible path, such as one that is too long.
    return false;
  }
}

export interface FileOptions extends TableOptions {
  /** One name, or several with commas between them. */
  questionColumn?: string;
  /** Paths of images or PDFs, from the table's own folder, or their bytes. */
  attachColumn?: string;
  /** @internal The rows are graded and never asked, so their files needn't be there. */
  leavesFilesUnread?: boolean;
  /** @internal A profile of the first release was certified without the passages of ragas, so they stay out. */
  plainContexts?: boolean;
}

/** A table or a folder, with its columns of files if it has any, and the way to read a row's files. */
export async function openWithFiles(path: string | Input, options: FileOptions) {
  const { questionColumn, attachColumn: named, leavesFilesUnread, plainContexts, onNotice } = options;
  const files = typeof path === "string" && filesTable(path, onNotice);
  if (files)
    return {
      table: files,
      attachColumns: ["file"],
      filesIn: (row: Row) => attachCell(row.values.file, files.folder, "."),
    };
  const wanted = questionColumn ?? [USUAL_NAMES.question, named ?? USUAL_NAMES.attach, USUAL_NAMES.file].flat();
  const table = await openTable(path, [wanted].flat(), options);
  if (table.unread && !leavesFilesUnread)
    throw inputError(
      `${table.name} has ${table.unread}, which the model wouldn't see. Save each as a file and put its path in a column "image", or delete it.`,
    );
  const mayGuess = named === undefined && !leavesFilesUnread && !plainContexts;
  const attachColumns = mayGuess ? await findAttachColumns(table, onNotice) : [findColumn(table, named) ?? []].flat();
  const folder = folderOf(table);
  const read = leavesFilesUnread ? namedOnly : (cell?: Json) => attachCell(cell, folder);
  const filesIn = ({ values }: Row) => attachColumns.flatMap((column) => read(own(values, column)));
  return { table, attachColumns, filesIn };
}
