import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { packedCells, SHOWN_COLUMN, shownValues } from "../tables/exchange-rows.js";
import { storeRows } from "../tables/store-rows.js";
import type { TableOptions } from "../tables/table.js";
import { isStoreFile } from "../traffic/store-file.js";
import { fingerprint } from "../util/random.js";
import { writeSample } from "./exchange-sample.js";
import { refuseSelection } from "./labelled-exchanges.js";

/**
 * The file that a review reads. A store keeps changing, and a review's bound is about fixed rows, so those are copied
 * beside the output. Once the review has begun, the same flags lead to the same copy.
 */
export async function fileToReview(file: string, output: string, options: TableOptions): Promise<string> {
  if (!isStoreFile(file)) {
    // A sample knows the kind of each of its rows.
    refuseSelection(file, { ...options, kind: undefined });
    return file;
  }
  const { since, until, kind, onNotice } = options;
  const copy = join(
    dirname(output),
    `${basename(file)}.${fingerprint(since?.text, until?.text, kind).slice(0, 6)}.jsonl`,
  );
  if (existsSync(copy) && existsSync(`${copy}.review`))
    onNotice?.(
      `This goes on with the exchanges in ${copy}. For newer ones, give another span, or an output in another folder.`,
    );
  else
    await writeSample(
      copy,
      (await storeRows(file, options, (one) => ({ ...shownValues(one), ...packedCells(one, SHOWN_COLUMN) })))
        .rows()
        .map(({ values }) => values),
    );
  return copy;
}
