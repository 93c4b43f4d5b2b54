import { inputError } from "../core/errors.js";
import { findColumn, USUAL_NAMES } from "../tables/columns.js";
import type { Input } from "../tables/input.js";
import type { Row } from "../tables/row.js";
import { openTable, type TableOptions } from "../tables/table.js";
import { type Json, own } from "../util/json.js";
import { findAttachColumns } from "./attach-columns.js";
import { attachCell, filesTable, folderOf, namedOnly } from "./attached.js";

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
