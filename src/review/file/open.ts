import { inputError, option, quote } from "../../core/errors.js";
import type { Attachment } from "../../core/model.js";
import { findAttachColumns } from "../../files/attach-columns.js";
import { attachCell, folderOf, pathsIn } from "../../files/attached.js";
import { type ColumnOptions, openQuestions } from "../../files/items.js";
import { hasTools } from "../../profiles/conditions.js";
import { isVerdictColumn } from "../../records/cells.js";
import { FINAL_ANSWER, isLabel } from "../../records/label.js";
import { holdsCorrections } from "../../records/reviewed.js";
import { type Setup, setupOfAll } from "../../records/setup.js";
import { hasAnswers, openScoreOutput, setupFinder, tracedRows } from "../../sources/score-output.js";
import { findColumn } from "../../tables/columns.js";
import { openInput } from "../../tables/input.js";
import type { Table } from "../../tables/table.js";
import { counted, someOf } from "../../util/format.js";
import { cellText, type Json } from "../../util/json.js";
import { at, defined } from "../../util/lists.js";
import { formOf, type Known, ownChoices } from "../answers/form.js";
import { answerReader } from "../answers/read.js";
import { takeEarlier } from "../earlier.js";
import type { Finished } from "../finished.js";
import { labelsAround, takeScores } from "../scores.js";
import type { Form, Item, Source, Whose } from "../source.js";
import { answerColumnOf, askedColumns, confidencesOf, flatColumns, heldBack } from "./columns.js";
import { ownForms } from "./exchange.js";
import { guessesOf } from "./guesses.js";
import { labelColumnOf, leaveOtherKinds, queueOf } from "./queue.js";
import { EXCHANGE_PARTS, readRows, stillSaid } from "./rows.js";
import { scoreIn, withScores } from "./scores.js";
import { writeReviewed } from "./write.js";

export interface FileOptions extends ColumnOptions {
  /** What the user said of the answers. It comes before what the rows' traces say. */
  known?: Known;
  hasGoal: boolean;
  /** By default, people. */
  whose?: Whose;
  /** Labels of other files, which the form should offer too. */
  earlierLabels?: Json[];
  /** The one label whose recall is wanted, for which the file may hold scores. */
  sought?: string;
  /** The column of the groups whose shares are wanted. */
  groupBy?: string;
}

export interface FileSource extends Source {
  /** Which columns and labels were taken, in words. */
  guesses: string[];
  known: Known;
  /** The group of each row. */
  groups?: string[];
  /** Of all its cells. */
  digest: string;
  /** The cells of the model's answers. */
  written: Json[];
  /** Reads one of a row's `files`. */
  attachment(file: string): Attachment;
  /** Writes every row with what the review says of it. Without those, it only checks that it could. */
  write(output: string, rows?: Finished[]): Promise<void>;
}

/** Reads `score`'s output, a sample, an earlier review's output, or any other table of texts and answers. */
export async function openFile(path: string, options: FileOptions): Promise<FileSource> {
  const { onNotice, hasGoal, whose = { by: "person" }, earlierLabels = [], sought, groupBy } = options;
  const { input, plain, table, known, attachColumns, isOfFolder, setups } = await openTables(path, options);
  const { name } = table;
  const columns = flatColumns(plain, Boolean(known.claims));
  const { rows, cells, digest } = await readRows(table, columns);
  const column = (one?: string): Json[] => cells.get(one ?? "") ?? rows.map(() => null);
  const without = (...taken: (string | undefined)[]) => new Map([...cells].filter(([one]) => !taken.includes(one)));
  const areRecorded = rows[0]?.item.isRecorded === true;
  const used = [...table.used, ...attachColumns, ...(areRecorded ? EXCHANGE_PARTS : [])];

  const earlier = rows.flatMap(({ reviewed }) => reviewed ?? []);
  const found = {
    answerColumn: answerColumnOf(name, options.answerColumn ? cells : without(...used), earlier, options.answerColumn),
    confidenceColumn: findColumn({ name, columns }, options.confidenceColumn, ["howsure_confidence", "confidence"]),
  };
  const { answerColumn, confidenceColumn, scoreColumn } = withScores(name, cells, found, sought);
  const hasLabels = known.choices ?? known.scale ?? known.type ?? scoreColumn ?? earlier[0] ?? earlierLabels[0];
  if (answerColumn === undefined && hasGoal && hasLabels === undefined)
    throw inputError(
      `${name} has no column of answers; it has: ${table.columns.join(", ")}. Name one with ${option("answerColumn")}, or give ${option("labels")} to label it from nothing.`,
    );
  const idColumn = findColumn({ name, columns: [...without(...used).keys()] }, undefined, ["id"]);

  const [items, written] = [rows.map(({ item }) => item), column(answerColumn)];
  const hasOwnChoices = !known.choices && rows.some(({ asked }) => asked.input.choices);
  const placeOf = (row: number) => `${name}, ${items[row]?.place ?? "an earlier label"}`;
  const claims = known.claims || items.some((item) => item.claims);
  const examples = [
    ...written,
    ...earlier.flatMap(({ answer, answeredBy }) => (isLabel(answeredBy) ? [answer] : [])),
    ...earlierLabels,
    ...(sought && scoreColumn && !answerColumn ? labelsAround(sought) : []),
  ];
  const scored = rows.map(({ trace, offered }) => ({ setup: setups.get(trace?.tag), offered }));
  const forms = options.known?.choices || options.known?.type ? undefined : ownForms(scored, written, areRecorded);
  const form: Form = forms
    ? { kind: "text" }
    : { ...formOf(examples, hasOwnChoices, { ...known, claims, placeOf, onNotice }), instruction: known.instruction };
  const asked = rows.map((row) => row.asked);
  const choices = hasOwnChoices ? ownChoices(asked, written, name) : [];

  const others = without(
    ...used,
    answerColumn,
    confidenceColumn,
    scoreColumn,
    idColumn,
    ...columns.filter((one) => /^howsure/.test(one)),
  );
  const hidden = heldBack(others, written, form);
  const shown = new Map([...others].filter(([one]) => !hidden.includes(one)));
  const [read, confidences] = [answerReader(form), confidencesOf(column(confidenceColumn), onNotice)];
  const names = column(idColumn);
  function answerAt(row: number): Json {
    const calls = forms?.[row]?.kind === "calls" && rows[row]?.offered?.calls;
    // Calls whose arguments are broken are no answer.
    if (calls) return calls.length > 0 ? calls : null;
    return read(at(written, row), { choices: choices[row], form: forms?.[row] });
  }
  for (const [row, item] of items.entries())
    Object.assign(item, {
      name: cellText(names[row]) || undefined,
      files: item.files ?? attachColumns.flatMap((one) => pathsIn(cells.get(one)?.[row])),
      columns: Object.fromEntries(
        [...shown].map(([one, list]) => [one, item.turns && one === "attached" ? "" : cellText(list[row])]),
      ),
      answer: answerAt(row),
      form: forms?.[row],
      choices: choices[row],
      confidence: confidences[row],
      members: rows[row]?.trace?.members,
    } satisfies Partial<Item>);

  const queue = hasGoal ? undefined : queueOf(name, cells, rows, written);
  if (options.kind !== undefined) leaveOtherKinds(queue, name, areRecorded ? column("kind") : [], options.kind);
  const formAt = (row: number) => forms?.[row] ?? form;
  const labelColumnAt = (row: number) =>
    queue?.kind === "sample" ? labelColumnOf(columns, formAt(row).kind === "claims") : undefined;
  const judgesAnswers = items.some((_, row) => {
    const { kind } = formAt(row);
    return kind === "claims" || (kind === "text" && isVerdictColumn(labelColumnAt(row) ?? ""));
  });
  const source = { name, form, items, asked: askedColumns(shown), judgesAnswers, queue };
  const isFinal = answerColumn === FINAL_ANSWER;
  const said = stillSaid(rows, written, judgesAnswers, isFinal);
  if (sought && scoreColumn) takeScores(source, sought, column(scoreColumn).map(scoreIn));
  takeEarlier(source, said, whose);
  if (hasGoal && answerColumn !== undefined) noteUnanswered(items, written, onNotice);

  const taken = { question: table.used, shown: [...shown.keys()], hidden, answerColumn, confidenceColumn, scoreColumn };
  const isCopied =
    !isFinal && holdsCorrections(rows.map(({ reviewed }, row) => ({ ...reviewed, modelAnswer: written[row] })));
  const layout = { input, options, items, formAt, columns, answerColumn, isCopied, labelColumnAt, digest };
  return {
    ...source,
    guesses: guessesOf(taken, new Set(forms).size > 1 ? undefined : formAt(0)),
    known,
    groups: groupBy ? column(findColumn({ name, columns }, groupBy)).map(cellText) : undefined,
    digest,
    written,
    // A table's paths start at its own folder, but those that `score` wrote for a folder of files start at the working one.
    attachment: (file) => at(attachCell([file], isOfFolder ? "." : folderOf(plain)), 0),
    write: writeReviewed.bind(null, layout),
  };
}

async function openTables(path: string, options: FileOptions) {
  const input = await openInput(path);
  const plain = await openScoreOutput(input, options);
  const { setup, setups } = await setupsIn(plain);
  const known: Known = defined({
    // Labels or a type that the user gives replace the whole form.
    ...(options.known?.choices || options.known?.type ? { instruction: setup?.task.instruction } : setup?.task),
    claims: setup?.method.claims,
    ...defined(options.known ?? {}),
  });
  const attachColumns = options.attachColumn
    ? [findColumn(plain, options.attachColumn) as string]
    : await findAttachColumns(plain, options.onNotice);
  const table = await openQuestions(input, {
    ...setup?.columns,
    ...defined(options),
    attachColumn: attachColumns[0],
    answerColumn: undefined,
    confidenceColumn: undefined,
    onNotice: undefined,
    leavesFilesUnread: true,
    ignoreChoices: known.choices !== undefined || !["choice", "multiple"].includes(known.type ?? "choice"),
  });
  const own = plain.columns.filter((one) => !/^howsure|^(?:expected|correct)$/.test(one));
  return { input, plain, table, known, setups, attachColumns, isOfFolder: hasAnswers(plain) && own.join() === "file" };
}

/** How its rows were scored: what holds for all of them, and each way by its tag. */
async function setupsIn(table: Table) {
  const finder = setupFinder(table.name);
  const setups = new Map<string | undefined, Setup | undefined>();
  for await (const { trace } of hasAnswers(table) ? tracedRows(table) : []) {
    finder.add(trace);
    if (trace?.packed) setups.set(trace.tag, finder.of(trace));
  }
  const found = [...setups.values()];
  const setup = setupOfAll(found.map((one) => ({ setup: one })));
  // Such rows each get a form of their own, and all that they share is that any answer can be written as text.
  const isMixed = new Set(found.map((one) => one?.task.type)).size > 1 || found.some(hasTools);
  return { setups, setup: setup && isMixed ? ({ ...setup, task: { type: "text" } } as Setup) : setup };
}

function noteUnanswered(items: Item[], written: Json[], onNotice?: (message: string) => void): void {
  const rows = [...items.keys()].filter((row) => at(items, row).answer === null && !at(items, row).reviewed);
  const examples = rows.map((row) => [at(items, row).place, cellText(written[row]) && `(${quote(written[row])})`]);
  const places = examples.map((parts) => parts.filter(Boolean).join(" "));
  if (rows.length > 0)
    onNotice?.(
      `${counted(rows.length, "row has", "rows have")} no valid answer, and must be read: ${someOf(places, 3)}.`,
    );
}
