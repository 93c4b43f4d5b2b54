import { writeFileSync } from "node:fs";
import { HowsureError } from "../src/core/errors.js";
import { createRater } from "../src/rater/rater.js";
import { traceWriter } from "../src/records/trace-writer.js";
import { readRecords } from "../src/sources/score-output.js";
import { sample as draw } from "../src/steps/sample.js";
import { openInput } from "../src/tables/input.js";
import { tuneRecords } from "../src/tuning/from-records.js";
import type { JsonObject } from "../src/util/json.js";
import { at, range } from "../src/util/lists.js";
import { seededRandom } from "../src/util/random.js";

const SAMPLE = 200;
/** The right answer is always yes, and one row in this many gets no, whatever its confidence. */
const WRONG_EVERY = 5;

type Rows = JsonObject[];

/** The rows with the columns that `score` gives them. */
async function scored(rows: Rows): Promise<Rows> {
  const random = seededRandom("edited samples");
  const rater = createRater({
    type: "boolean",
    method: { name: "sampling", n: 1, read: "stated" },
    model: ({ messages }) =>
      `Answer: ${JSON.stringify(messages).includes(" hard") ? "no" : "yes"}\nConfidence: ${50 + Math.floor(50 * random())}%`,
  });
  const [traceOf, done] = [traceWriter({}), [] as Rows];
  for (const row of rows) {
    const record = await rater.rate({ question: String(row.text) });
    const { answer, confidence } = record.result;
    done.push({
      ...row,
      howsure_answer: answer,
      howsure_confidence: confidence,
      howsure_trace: traceOf(record, row) ?? "",
    });
  }
  return done;
}

const isRight = (row: JsonObject) => row.howsure_answer === true;
const labelled = (rows: Rows) => rows.map((row) => ({ ...row, expected: "yes" }));

/** What people do to a sample. Each gets the rows in the order drawn, and the whole file. */
export const EDITS: Record<string, (sample: Rows, file: Rows) => Rows | Promise<Rows>> = {
  "labelled in full": labelled,
  "sorted, and stopped halfway": (rows) =>
    [...labelled(rows.slice(0, SAMPLE / 2)), ...rows.slice(SAMPLE / 2)].reverse(),
  "stopped just before a wrong row": (rows) =>
    labelled(
      rows.slice(
        0,
        rows.findLastIndex((row, place) => place < SAMPLE / 2 && !isRight(row)),
      ),
    ),
  "wrong rows deleted": (rows) => labelled(rows.filter(isRight)),
  "wrong rows left blank": (rows) => rows.map((row) => ({ ...row, expected: isRight(row) ? "yes" : "" })),
  "only wrong rows labelled": (rows) => rows.map((row) => ({ ...row, expected: isRight(row) ? "" : "yes" })),
  "answers corrected in place": (rows) => labelled(rows).map((row) => ({ ...row, howsure_answer: true })),
  "easy rows added": (rows, file) => labelled([...rows, ...file.filter(isRight).slice(0, SAMPLE)]),
  "verdicts on a better model's answers": (rows) =>
    scored(labelled(rows).map((row) => ({ ...row, howsure_answer: true, correct: "yes" }))),
};

/** The shares of `draws` samples that `tune` certifies after each edit, and that it refuses. `path` is a scratch file. */
export async function certifiedAfterEdits(maxError: number, draws: number, path: string, size = 10 * SAMPLE) {
  const file = await scored(range(size).map((id) => ({ text: `Row ${id} ${id % WRONG_EVERY ? "easy" : "hard"}` })));
  const shares = Object.keys(EDITS).map((edit) => ({ edit, certified: 0, refused: 0 }));
  for (const seed of range(draws)) {
    const { rows: sample } = await draw(file, { n: SAMPLE, seed });
    for (const [index, edit] of Object.values(EDITS).entries()) {
      writeFileSync(path, (await edit(sample, file)).map((row) => `${JSON.stringify(row)}\n`).join(""));
      const tuned = await tuneRecords(await readRecords(await openInput(path), {}), { maxError }).catch((error) => {
        if (!(error instanceof HowsureError)) throw error;
      });
      if (!tuned) at(shares, index).refused++;
      else if (tuned.rawThreshold !== null) at(shares, index).certified++;
    }
  }
  return shares.map(({ edit, certified, refused }) => ({
    edit,
    certified: certified / draws,
    refused: refused / draws,
  }));
}
