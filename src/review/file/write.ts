import { createHash } from "node:crypto";
import { inputError } from "../../core/errors.js";
import { flattened, isVerdictColumn } from "../../records/cells.js";
import { FINAL_ANSWER, isLabel, REVIEW_COLUMNS, reviewedCells, reviewedIn } from "../../records/label.js";
import { printsOf } from "../../records/reviewed.js";
import { openScoreOutput } from "../../sources/score-output.js";
import type { Input } from "../../tables/input.js";
import type { TableOptions } from "../../tables/table.js";
import { formatOf, openTableWriter, writeTable } from "../../tables/write-table.js";
import { cellText, isObject, type Json, type JsonObject, own } from "../../util/json.js";
import { at, defined } from "../../util/lists.js";
import { verdictsOn } from "../answers/claims.js";
import { parsed } from "../answers/read.js";
import type { Finished } from "../finished.js";
import { answerKey } from "../job.js";
import type { Form, Item } from "../source.js";
import { wasRescored } from "./rows.js";

const CLAIM_VERDICTS = "howsure_claim_verdicts";
const NOTE = "howsure_note";

export interface Layout {
  input: Input;
  options: TableOptions;
  items: Item[];
  formAt(row: number): Form;
  columns: string[];
  answerColumn?: string;
  /** That column holds an earlier review's corrections, so it can't measure a model. */
  isCopied: boolean;
  /** A sample gets its labels here too, for `tune` and `audit`. */
  labelColumnAt(row: number): string | undefined;
  /** Of the cells, as they were when the review opened. */
  digest: string;
}

/** Copies the input with the review's columns. The rows are read again, so that only what is shown stays in memory. */
export async function writeReviewed(layout: Layout, output: string, finished?: Finished[]): Promise<void> {
  const { input, options, items, labelColumnAt } = layout;
  const table = await openScoreOutput(input, { ...options, onNotice: undefined });
  const labelColumns = items.flatMap((_, row) => labelColumnAt(row) ?? []);
  const hasClaims = items.some(({ claims }) => claims?.length);
  const hasNotes = layout.columns.includes(NOTE) || finished?.some(({ provenance }) => provenance?.note);
  const extra = [hasClaims ? CLAIM_VERDICTS : [], hasNotes ? NOTE : []].flat();
  const columns = [...new Set([...layout.columns, ...labelColumns, ...REVIEW_COLUMNS, ...extra])];
  const fieldsOf = items.some((_, row) => layout.formAt(row).kind === "fields") ? FINAL_ANSWER : undefined;
  const writing = { columns, fieldsOf, from: table, inputs: [input.name] };
  if (!finished) return void (await (await openTableWriter(output, writing)).abandon());

  async function* rows(finished: Finished[]) {
    const cells = createHash("sha256");
    let row = 0;
    for await (const { values, source, place } of table.rows()) {
      cells.update(JSON.stringify(values));
      const [flat, one] = [flattened(values), finished[row]];
      const added = one && {
        ...labelCells(layout, row, flat, one, place),
        ...reviewCells(layout, row, flat, one),
        ...(hasNotes && { [NOTE]: one.provenance?.note ?? null }),
        ...(hasClaims && {
          [CLAIM_VERDICTS]: (isLabel(one.answeredBy) && verdictsOn(at(items, row), one.answer)) || null,
        }),
      };
      row++;
      yield { values: { ...(formatOf(output) === "jsonl" ? values : flat), ...added }, source };
    }
    if (cells.digest("hex") !== layout.digest)
      throw inputError(`${input.name} has changed since this review opened. Run the command again.`);
  }
  await writeTable(output, rows(finished), writing);
}

function reviewCells(
  { formAt, answerColumn: column, isCopied }: Layout,
  row: number,
  values: JsonObject,
  finished: Finished,
): JsonObject {
  const cell = own(values, column ?? "") ?? null;
  const answer = finalAnswer(finished, cell, formAt(row));
  // Where the final answers were the ones to review, the model's own are not at hand.
  const judged = column === undefined || column === FINAL_ANSWER ? undefined : cell;
  const prints = printsOf({ ...finished, answer }, judged, finished.isKept);
  return reviewedCells({
    ...finished,
    answer,
    provenance: defined({ ...finished.provenance, ...prints, column, copied: isCopied || undefined }),
  });
}

/** The model's answer comes back as it was, apart from a label's spelling. A list of labels is written as its cell was. */
function finalAnswer({ answer, answeredBy, isKept }: Finished, cell: Json, { kind }: Form): Json {
  if (kind === "choice" || kind === "calls") return answer ?? cell;
  const isUnchanged = !isLabel(answeredBy) || kind === "multiple" || answerKey(answer) === answerKey(parsed(cell));
  if (isKept && isUnchanged) return cell;
  const isPlain = kind === "multiple" && Array.isArray(answer) && typeof cell === "string" && /^[^[({]/.test(cell);
  return isPlain && !answer.some((one) => /[;|,\n]/.test(cellText(one))) ? answer.join("; ") || "none" : answer;
}

/** A sample's label, and any verdict that was about an answer which the model no longer gives. */
function labelCells(
  { labelColumnAt, formAt, items, answerColumn }: Layout,
  row: number,
  values: JsonObject,
  one: Finished,
  place: string,
): JsonObject {
  const labelColumn = labelColumnAt(row);
  const earlier = reviewedIn(values, place);
  const isStale = wasRescored(earlier, own(values, answerColumn ?? "") ?? null);
  const verdict = isLabel(one.answeredBy) ? (one.isKept ? "yes" : "no") : "";
  const stale = Object.keys(values).filter((name) => isStale && isVerdictColumn(name) && cellText(values[name]));
  const cells: JsonObject = Object.fromEntries(stale.map((name) => [name, verdict]));
  if (labelColumn === undefined || !verdict) return cells;
  // What a person wrote in the column comes before a label that the row only brought along.
  const isBrought = earlier !== undefined && earlier.provenance?.time === one.provenance?.time;
  if (isBrought && cellText(values[labelColumn])) return cells;
  const expected = formAt(row).kind === "fields" ? withEmptied(one.answer, [at(items, row).answer]) : one.answer;
  return { ...cells, [labelColumn]: isVerdictColumn(labelColumn) ? verdict : expected };
}

/** A field that a right answer doesn't mention is not graded, so one that the reviewer emptied is written as null. */
function withEmptied(label: Json, answers: Json[]): Json {
  if (Array.isArray(label)) return label.map((item) => withEmptied(item, answers.flat()));
  if (!isObject(label)) return label;
  const objects = answers.filter(isObject);
  const keys = [...new Set([label, ...objects].flatMap(Object.keys))];
  const inner = (key: string) => objects.map((one) => own(one, key) ?? null);
  return Object.fromEntries(keys.map((key) => [key, withEmptied(own(label, key) ?? null, inner(key))]));
}
