import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { reviewedCells } from "../records/label.js";
import { packedCells, SHOWN_COLUMN, shownValues } from "../tables/exchange-rows.js";
import { storeRows } from "../tables/store-rows.js";
import type { TableOptions } from "../tables/table.js";
import { type ExchangeLabel, peoplesLabels } from "../traffic/label-store.js";
import { isStoreFile } from "../traffic/store-file.js";
import { readingStore } from "../traffic/store-reader.js";
import type { JsonObject } from "../util/json.js";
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
  else await writeSample(copy, await exchangesIn(file, options));
  return copy;
}

/** Each comes with the label that a person gave it in the inbox, so nobody is asked for that again. */
async function exchangesIn(file: string, options: TableOptions): Promise<JsonObject[]> {
  const labels = await readingStore(file, ({ database }) => peoplesLabels(database));
  const table = await storeRows(file, options, (one) => ({
    ...shownValues(one),
    ...packedCells(one, SHOWN_COLUMN),
    ...labelCells(labels.get(one.id)),
  }));
  return table.rows().map(({ values }) => values);
}

function labelCells(label?: ExchangeLabel): JsonObject {
  if (!label) return {};
  const { answer, reviewer, time } = label;
  const provenance = { version: 1 as const, time, chosen: true };
  return reviewedCells({ answer, answeredBy: "person", reviewer: reviewer ?? undefined, provenance });
}
