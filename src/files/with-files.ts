import type { Json } from "../core/json.js";
import { attachCell, filesTable, findAttachColumn, folderOf, namedOnly } from "./attached.js";
import { findColumn, USUAL_NAMES } from "./columns.js";
import type { Input } from "./input.js";
import type { ColumnOptions } from "./items.js";
import { openTable } from "./table.js";

/** A table or a folder, with its column of paths if it has one, and the way to read a cell of that. */
export async function openWithFiles(path: string | Input, options: ColumnOptions) {
  const { questionColumn, attachColumn: named, leavesFilesUnread, plainContexts, onNotice } = options;
  const files = typeof path === "string" && filesTable(path, onNotice);
  if (files)
    return { table: files, attachColumn: "file", filesIn: (cell?: Json) => attachCell(cell, files.folder, ".") };
  const wanted = questionColumn ?? [USUAL_NAMES.question, named ?? USUAL_NAMES.attach, USUAL_NAMES.file].flat();
  const table = await openTable(path, [wanted].flat(), options);
  const mayGuess = named === undefined && !leavesFilesUnread && !plainContexts;
  const attachColumn = mayGuess ? await findAttachColumn(table, onNotice) : findColumn(table, named);
  const folder = folderOf(table);
  return { table, attachColumn, filesIn: leavesFilesUnread ? namedOnly : (cell?: Json) => attachCell(cell, folder) };
}
