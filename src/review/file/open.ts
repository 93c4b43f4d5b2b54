import { createHash } from "node:crypto";
import { inputError, option } from "../../core/errors.js";
import { findAttachColumns } from "../../files/attach-columns.js";
import { attachCell, folderOf, pathsIn } from "../../files/attached.js";
import { type ColumnOptions, openQuestions } from "../../files/items.js";
import { hasTools } from "../../profiles/conditions.js";
import { flattened, labelsPrint, traceIn } from "../../records/cells.js";
import { type Setup, setupOfAll } from "../../records/setup.js";
import { hasAnswers, openScoreOutput, setupFinder, tracedRows } from "../../sources/score-output.js";
import { cellText } from "../../tables/cells.js";
import { findColumn } from "../../tables/columns.js";
import { openInput } from "../../tables/input.js";
import type { Item as Asked } from "../../tables/row.js";
import type { Table } from "../../tables/table.js";
import { counted, someOf } from "../../util/format.js";
import { isObject, type Json, type JsonObject, own, tryParseJson } from "../../util/json.js";
import { at, defined } from "../../util/lists.js";
import type { Item, Source } from "../source.js";
import { ANSWERED_BY, answerColumnOf, confidencesOf, FINAL_ANSWER, flatColumns } from "./columns.js";
import { answerReader, formOf, type Known, ownChoices } from "./form.js";
import { labelColumnOf, queueOf, type Waiting } from "./queue.js";
import { writeReviewed } from "./write.js";

export interface FileOptions extends ColumnOptions {
  confidenceColumn?: string;
  /** What the user said of the answers. It comes before what the rows' traces say. */
  known?: Known;
  hasBound: boolean;
}

/** Reads `score`'s output, a sample, or any other table of texts and answers. */
export async function openFile(path: string, options: FileOptions): Promise<Source> {
  const { onNotice, hasBound } = options;
  const input = await openInput(path);
  const plain = await openScoreOutput(input, options);
  const setup = hasAnswers(plain) ? await setupIn(plain) : undefined;
  const known: Known = defined({
    // Labels or a type that the user gives replace the whole form.
    ...(options.known?.choices || options.known?.type ? { instruction: setup?.task.instruction } : setup?.task),
    claims: setup?.method.claims,
    ...defined(options.known ?? {}),
  });
  const header = { name: plain.name, columns: flatColumns(plain, Boolean(known.claims)) };
  const named: ColumnOptions = { ...setup?.columns, ...defined(options) };
  const attachColumns = options.attachColumn
    ? [findColumn(plain, options.attachColumn) as string]
    : await findAttachColumns(plain, onNotice);
  const table = await openQuestions(input, {
    ...named,
    attachColumn: attachColumns[0],
    answerColumn: undefined,
    onNotice: undefined,
    leavesFilesUnread: true,
    ignoreChoices: known.choices !== undefined || !["choice", "multiple"].includes(known.type ?? "choice"),
  });
  const answerColumn = answerColumnOf(header, options.answerColumn);
  if (answerColumn === undefined && hasBound)
    throw inputError(
      `${table.name} has no column of answers; it has: ${table.columns.join(", ")}. Name one with ${option("answerColumn")}.`,
    );
  const confidenceColumn = findColumn(header, options.confidenceColumn, ["howsure_confidence", "confidence"]);

  const rows: { item: Item; asked: Asked; cell: Json; confidence: Json; waiting: Waiting }[] = [];
  const cells = createHash("sha256");
  for await (const row of table.rows()) {
    const asked = table.itemOf(row);
    if (asked instanceof Error) throw inputError(`${table.name}, ${row.place}: ${asked.message}`);
    cells.update(JSON.stringify(row.values));
    const values = flattened(row.values);
    const cell = (column?: string) => (column === undefined ? null : (own(values, column) ?? null));
    const files = attachColumns.flatMap((column) => pathsIn(cell(column)));
    const isSettled = answerColumn === FINAL_ANSWER && values[ANSWERED_BY] === "person";
    const item = { ...shownOf(asked, values), place: row.place, files, isSettled };
    const waiting = {
      drawn: traceIn(values)?.draw?.place,
      isLabelled: labelsPrint(values) !== undefined,
      decision: cellText(values.howsure_decision).toLowerCase(),
    };
    rows.push({ item, asked, cell: cell(answerColumn), confidence: cell(confidenceColumn), waiting });
  }

  const column = <Key extends keyof (typeof rows)[number]>(key: Key) => rows.map((row) => row[key]);
  const [items, written] = [column("item"), column("cell")];
  const hasOwnChoices = !known.choices && rows.some(({ asked }) => asked.input.choices);
  const placeOf = (row: number) => `${table.name}, ${at(items, row).place}`;
  const claims = known.claims || items.some((item) => item.claims);
  const form = formOf(written, hasOwnChoices, { ...known, claims, placeOf, onNotice });
  const choices = hasOwnChoices ? ownChoices(column("asked"), written, table.name) : [];
  const [read, confidences] = [answerReader(form), confidencesOf(column("confidence"), onNotice)];
  const questions = createHash("sha256");
  for (const [row, item] of items.entries()) {
    Object.assign(item, {
      answer: read(at(written, row), choices[row]),
      choices: choices[row],
      confidence: confidences[row],
    });
    questions.update(printOf(item));
  }
  const unanswered = items.filter(({ answer }) => answer === null).map(({ place }) => place);
  if (hasBound && unanswered.length > 0)
    onNotice?.(
      `${counted(unanswered.length, "row has", "rows have")} no valid answer, and must be read: ${someOf(unanswered, 3)}.`,
    );

  const queue = hasBound ? undefined : queueOf(table.name, header.columns, column("waiting"), items);
  const labelColumn = queue?.kind === "sample" ? labelColumnOf(header.columns, form.kind === "claims") : undefined;
  const digests = { questions: questions.digest("hex"), cells: cells.digest("hex") };
  const layout = { input, options, items, columns: header.columns, answerColumn, labelColumn, digest: digests.cells };
  return {
    name: table.name,
    form: { ...form, instruction: known.instruction },
    items,
    queue,
    digests,
    startsWith(digest) {
      const start = createHash("sha256");
      return items.some((item) => start.update(printOf(item)).copy().digest("hex") === digest);
    },
    attachment: attachmentReader(folderOf(plain)),
    write: writeReviewed.bind(null, layout),
  };
}

function printOf({ question, context, history, files, choices, answer }: Item): string {
  return JSON.stringify([question, context, history, files, choices, answer]);
}

async function setupIn(table: Table): Promise<Setup | undefined> {
  const setups = setupFinder(table.name);
  const found = new Set<Setup | undefined>();
  for await (const { trace } of tracedRows(table)) {
    setups.add(trace);
    if (trace?.packed) found.add(setups.of(trace));
  }
  const setup = setupOfAll([...found].map((one) => ({ setup: one })));
  // A sample of a service may hold answers of several types, and any of those can be written as text.
  const isMixed = new Set([...found].map((one) => one?.task.type)).size > 1;
  // Where tools were offered, the right reply may be words or another tool's call, which no other form can hold.
  return setup && (isMixed || [...found].some(hasTools)) ? { ...setup, task: { type: "text" } } : setup;
}

function shownOf({ input }: Asked, values: JsonObject): Omit<Item, "place"> {
  const json = (cell: Json | undefined) => (typeof cell === "string" ? tryParseJson(cell) : cell);
  const [fields, claims] = [json(values.howsure_fields), json(values.howsure_claims)];
  return {
    question: input.question ?? input.messages?.at(-1)?.content ?? "",
    context: input.context,
    history: input.messages?.slice(0, -1).map(({ role, content }) => ({ role, content })),
    ...(traceIn(values)?.recorded && exchangeShown(values, input.context)),
    answer: null,
    fields: isObject(fields) ? (fields as unknown as Item["fields"]) : undefined,
    claims: Array.isArray(claims) ? (claims as unknown as Item["claims"]) : undefined,
  };
}

/** A service's reply can't be judged without its system prompt, nor a call's arguments without the name of its tool. */
function exchangeShown(values: JsonObject, context?: string): Pick<Item, "context" | "history"> {
  const [system, tool] = [cellText(values.system), cellText(values.tool)];
  return {
    history: system ? [{ role: "system", content: system }] : undefined,
    context: tool ? [context, `The reply calls: ${tool}`].filter(Boolean).join("\n\n") : context,
  };
}

/** A table's paths start at its own folder. Those that `score` wrote for a folder of files start at the working one. */
function attachmentReader(folder: string): Source["attachment"] {
  return (file) => {
    try {
      return at(attachCell([file], folder), 0);
    } catch (error) {
      if (folder === ".") throw error;
      return attachmentReader(".")(file);
    }
  };
}
