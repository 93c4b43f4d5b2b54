import { inputError } from "../core/errors.js";
import type { Expected } from "../core/labelled.js";
import { type LabelledOptions, readEveryRow } from "../files/labelled.js";
import { CORRECT, isScored, toConfidence, toVerdict } from "../files/scored.js";
import type { Task } from "../questions/task.js";
import { carriedBy } from "../records/carried-centres.js";
import { flattened } from "../records/cells.js";
import { ANSWERED_BY } from "../records/label.js";
import { memberIds } from "../records/plain.js";
import { answerPrint } from "../records/prints.js";
import type { KeptResult, Label, RowRecord } from "../records/record.js";
import { spellsSame } from "../records/reviewed.js";
import { type Setup, setupOfAll } from "../records/setup.js";
import { parseTrace, type Trace, unpackSetup } from "../records/trace.js";
import { findColumn, findColumns, USUAL_NAMES } from "../tables/columns.js";
import type { Input } from "../tables/input.js";
import { columnKey, type Row } from "../tables/row.js";
import { openTable, type Table, type TableOptions } from "../tables/table.js";
import { cellText, isObject, type JsonObject, tryParseJson } from "../util/json.js";
import { at, defined } from "../util/lists.js";

/** Opens `score`'s output, in any format, or any other table of questions or scores. */
export function openScoreOutput(
  source: string | Input,
  options: TableOptions & { questionColumn?: string },
): Promise<Table> {
  const { question, attach, file } = USUAL_NAMES;
  const wanted = [options.questionColumn ?? [], question, attach, file, "howsure_confidence", "confidence"];
  return openTable(source, wanted.flat(), options);
}

export function hasAnswers({ columns }: Table): boolean {
  return columns.some((column) => ["howsure", "howsureanswer"].includes(columnKey(column)));
}

/** One row of such a table, with its trace read. */
export interface TracedRow extends Row {
  trace?: Trace;
}

export async function* tracedRows(table: Table): AsyncGenerator<TracedRow> {
  for await (const { values: written, place, ...rest } of table.rows()) {
    const values = flattened(written);
    const text = cellsOf(values)("howsure_trace");
    const trace = parseTrace(text);
    if (text && !trace)
      throw inputError(`${table.name}, ${place}: its howsure_trace was changed. Copy it back from score's output.`);
    yield { ...rest, place, values, trace };
  }
}

/** The text of the first of some columns that holds any. */
function cellsOf(values: JsonObject): (...columns: string[]) => string {
  const cells = new Map(Object.entries(values).map(([column, value]) => [columnKey(column), value]));
  return (...columns) => columns.map((column) => cellText(cells.get(columnKey(column)))).find(Boolean) ?? "";
}

/** Collects the setups that traces write out, and then gives any trace's own. */
export function setupFinder(name: string) {
  const setups = new Map<string, Setup | undefined>();
  return {
    add(trace?: Trace) {
      if (trace?.tag && trace.packed && !setups.get(trace.tag)) setups.set(trace.tag, unpackSetup(trace));
    },
    of(trace?: Trace): Setup | undefined {
      const setup = setups.get(trace?.tag ?? "");
      if (setup || !trace?.tag) return setup;
      throw inputError(
        `${name} lacks the rows whose howsure_trace says how it was scored, or those cells were cut short. Use score's whole output.`,
      );
    },
  };
}

/** The records of a table, without their questions and right answers. */
export async function readResults(table: Table, { expectedColumn }: LabelledOptions): Promise<RowRecord[]> {
  const [rows, setups] = [[] as TracedRow[], setupFinder(table.name)];
  for await (const row of tracedRows(table)) {
    rows.push(row);
    setups.add(row.trace);
  }
  const hasVerdicts = (hasAnswers(table) || isScored(table)) && columnKey(expectedColumn ?? "") !== "correct";
  const records = rows.map((row) => recordOf(row, setups.of(row.trace), hasVerdicts, table.name));
  const untraced = records.some(({ setup }) => setup) && records.find(({ setup, result }) => result && !setup);
  if (untraced)
    throw inputError(
      `${table.name}, ${untraced.place}: it has no howsure_trace, though other rows do. Score it too, or remove it.`,
    );
  const centres = carriedBy(rows.map(({ trace }) => trace));
  return centres === undefined ? records : records.map((record) => (record.draw ? { ...record, centres } : record));
}

function recordOf({ place, values, trace }: TracedRow, setup: Setup | undefined, hasVerdicts: boolean, name: string) {
  const text = cellsOf(values);
  const cell = values.howsure_answer ?? text("howsure_answer");
  const fields = tryParseJson(text("howsure_fields"));
  const result: KeptResult = {
    answer: typeof cell === "string" ? cell.trim() || null : cell,
    confidence: toConfidence(text("howsure_confidence", "confidence")),
    rawConfidence: trace?.raw,
    decision: (["accept", "review"] as const).find((one) => one === text("howsure_decision", "decision").toLowerCase()),
    fields: isObject(fields) ? (fields as unknown as KeptResult["fields"]) : undefined,
    escalated: trace?.escalated,
    plain: trace?.plain,
    confidenceUnread: trace?.confidenceUnread,
    unit: trace?.unit,
  };
  const error = text("howsure_error") || undefined;
  const verdict = hasVerdicts && !trace?.staleVerdict ? toVerdict(text(...CORRECT), `${name}, ${place}`) : undefined;
  const isCorrected = (trace?.answer !== undefined && trace.answer !== answerPrint(cell)) || undefined;
  const models = setup ? memberIds(setup.pins) : [""];
  const readings = (trace?.members ?? []).map((chances, member) => ({
    model: at(models, member),
    reading: chances.map(([answer, probability]) => ({ answer, probability })),
  }));
  return defined<RowRecord>({
    place,
    question: {},
    readings,
    setup,
    ...(error ? { error } : { result }),
    print: trace?.question,
    draw: trace?.draw,
    label: labelOf({ verdict, isCorrected }),
  });
}

function labelOf(parts: Label): Label | undefined {
  return Object.keys(defined(parts)).length > 0 ? defined(parts) : undefined;
}

/** The records with their questions and right answers. `task` serves rows that don't say how they were scored. */
export async function withQuestions(
  records: RowRecord[],
  { input, table }: { input: Input; table: Table },
  options: LabelledOptions & { task?: Task | null },
): Promise<RowRecord[]> {
  const setup = setupOfAll(records);
  const task = setup?.task ?? options.task;
  const columns: LabelledOptions = { ...setup?.columns, ...defined(options) };
  const hasQuestions =
    setup !== undefined || findColumns(table, columns.questionColumn, USUAL_NAMES.question).length > 0;
  const id = findColumn(table, undefined, ["id"]);
  const rows = await readEveryRow(input, {
    ...columns,
    claims: undefined,
    knownLabels: task?.choices?.map(({ label }) => label) ?? [],
    leavesFilesUnread: true,
    // Another tool's table may hold no questions. Its ids then tell its repeats, and any column will do to read its labels.
    ...(!hasQuestions && { questionColumn: id ?? table.columns[0] }),
    ignoreChoices:
      !["choice", "multiple"].includes(task?.type ?? "choice") || task?.choices !== undefined || !hasQuestions,
    documents: task?.type === "json",
    multiple: task?.type === "multiple",
  });
  return records.map((record, index) => {
    const { expected, place: _, group, reviewed, ...question } = at(rows, index);
    const asked = { ...record, group, question: hasQuestions || id ? question : { question: record.place } };
    const right = hasAnswers(table) || reviewed ? (expected as Expected) : undefined;
    if (!reviewed) return { ...asked, label: labelOf({ ...record.label, expected: right }) };
    const { modelAnswer, label, draw, ...origin } = reviewed;
    if (modelAnswer === undefined)
      throw inputError(
        `${table.name} has no column of the model's own answers. Put them, without the reviewer's corrections, in one named "answer".`,
      );
    const result = hasAnswers(table) ? record.result : record.result && { ...record.result, answer: modelAnswer };
    // With no schema to compare two documents by, the review tells: it leaves a right one as it was.
    const isUntyped = !task && typeof right?.right[0] === "object";
    const said = isUntyped
      ? { verdict: label?.verdict !== false && spellsSame(label?.expected, modelAnswer) }
      : { expected: right, verdict: label?.verdict };
    return { ...asked, ...origin, result, draw, label: labelOf({ ...record.label, ...said }) };
  });
}

export function noConfidences({ name }: Table): Error {
  return inputError(`${name} has no confidences to test. Give it some with "howsure score", and use that output.`);
}

/** Every record of a table of scores, with its labels. */
export async function readRecords(
  input: Input,
  options: LabelledOptions & { task?: Task | null },
): Promise<RowRecord[]> {
  const table = await openScoreOutput(input, options);
  if (table.columns.includes(ANSWERED_BY) && !hasAnswers(table) && !isScored(table)) throw noConfidences(table);
  return withQuestions(await readResults(table, options), { input, table }, { ...options, onNotice: undefined });
}
