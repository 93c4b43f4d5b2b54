import { inputError, messageOf, option } from "../core/errors.js";
import { isSheetError } from "../core/labels.js";
import { type ChoiceInput, labelsOf } from "../core/question-input.js";
import { bytesType } from "../tables/cells.js";
import {
  choiceColumns,
  doubtsAbout,
  findColumn,
  findColumns,
  ROWS_TO_LOOK_AT,
  USUAL_NAMES,
} from "../tables/columns.js";
import type { Input } from "../tables/input.js";
import { parseCell } from "../tables/python.js";
import { type Item, type Row, sheetCell } from "../tables/row.js";
import type { Table } from "../tables/table.js";
import { cellText, isObject, type Json, own } from "../util/json.js";
import { defined } from "../util/lists.js";
import { type FileOptions, openWithFiles } from "./attach-columns.js";
import { readBenchmarkRecord } from "./benchmarks.js";
import { readConversation } from "./conversations.js";
import { type AnswerOptions, givenAnswer } from "./keys.js";
import { toConfidence } from "./scored.js";

export interface ColumnOptions extends FileOptions, AnswerOptions {
  /** One column that holds a list, or several with a choice each. */
  choicesColumns?: string[];
  contextColumn?: string;
  /** Answers that the user already has, to be scored. */
  answerColumn?: string;
  /** The confidences that came with those answers. */
  confidenceColumn?: string;
  /** Answers are rated claim by claim, so a column of them is looked for, and an empty context stays one. */
  claims?: boolean;
  /** The column of right answers. */
  expectedColumn?: string;
}

interface QuestionTable extends Table {
  /** The columns that make up the question. */
  used: string[];
  attachColumn?: string;
  answerColumn?: string;
  /** Says which columns seem to belong to the question but are not part of it. `besides` are known to be something else. */
  noteUnused(besides?: (string | undefined)[]): Promise<string[]>;
  /** An error if this row can't be asked. */
  itemOf(row: Row): Item | Error;
}

export async function openQuestions(path: string | Input, options: ColumnOptions = {}): Promise<QuestionTable> {
  const named = options.questionColumn;
  const { table, attachColumns, filesIn } = await openWithFiles(path, options);
  const without = (...taken: (string | undefined)[]) => ({
    ...table,
    columns: table.columns.filter((column) => !taken.includes(column)),
  });
  const questions = findColumns(without(...attachColumns), named, USUAL_NAMES.question);
  const [question] = questions;
  const others = without(...attachColumns, ...questions);
  const context = findColumn(
    others,
    options.contextColumn,
    USUAL_NAMES.context.slice(0, options.plainContexts ? 2 : undefined),
  );
  const answer =
    options.claims && options.answerColumn === undefined
      ? findColumn(without(...questions, findColumn(table, options.expectedColumn)), undefined, USUAL_NAMES.response)
      : findColumn(table, options.answerColumn);
  const confidence = findColumn(table, options.confidenceColumn);
  const choices = options.ignoreChoices && !options.choicesColumns ? [] : findChoices(others, options.choicesColumns);
  const benchmarkOf = (row: Row) =>
    named === undefined && !options.ignoreChoices ? readBenchmarkRecord(row.values) : undefined;
  if (question === undefined && attachColumns.length === 0 && !(await someRow(table, benchmarkOf))) {
    throw inputError(
      `${table.name} has no question column; it has: ${table.columns.join(", ")}. Name one with ${option("questionColumn")}.`,
    );
  }

  // A row that lost its passage must fail, and not be checked by agreement instead.
  const noPassage = options.claims && context !== undefined ? "" : undefined;

  function read(row: Row): Item {
    const cell = (column?: string) => (column === undefined ? undefined : (own(row.values, column) ?? undefined));
    for (const column of [...questions, context, ...choices]) refuseUnreadable(row, column);
    const attach = filesIn(row);
    const given = attach[0] && { attach };
    const benchmark = benchmarkOf(row);
    const passage = (options.plainContexts ? cellText : passageText)(cell(context)) || noPassage;
    // One form of TriviaQA keeps the question itself in a column named "context".
    const isOwnPassage = benchmark && question !== undefined;
    if (benchmark)
      return {
        ...benchmark,
        input: defined({ ...benchmark.input, context: isOwnPassage ? passage : undefined, ...given }),
      };
    const listed =
      choices.length === 1 ? choiceList(cell(choices[0])) : choices.map((column) => cellText(cell(column)));
    const positions = labelsOf(listed);
    const shown = listed.filter((_, index) => positions[index]);
    const holdsQuestion = (name: string) => named === undefined && !attachColumns.includes(name) && cell(name);
    const asked =
      questions.length > 1
        ? joinedText(questions, row)
        : (cell(question) ?? cell(USUAL_NAMES.question.find(holdsQuestion)));
    const item = readConversation(asked, !options.ignoreChoices) ?? { input: { question: questionText(asked) } };
    const input = { ...item.input, choices: shown.length > 0 ? shown : undefined, context: passage, ...given };
    return { ...item, input: defined(input), positions };
  }

  function withAnswer(item: Item, { values }: Row): Item {
    if (answer === undefined) return item;
    const given = givenAnswer(own(values, answer) ?? "", item, options) as Item["input"]["answer"];
    const stated = confidence === undefined ? undefined : cellText(own(values, confidence));
    const its = stated !== undefined && { confidence: stated ? toConfidence(stated) : null };
    return { ...item, input: { ...item.input, answer: given, ...its } };
  }

  const used = [...questions, context, answer, confidence, ...attachColumns, ...choices].filter(
    (column) => column !== undefined,
  );
  return {
    ...table,
    used,
    attachColumn: attachColumns[0],
    answerColumn: answer,
    async noteUnused(besides = []) {
      const sample: Row[] = [];
      for await (const row of table.rows()) if (sample.push(row) === ROWS_TO_LOOK_AT) break;
      // A benchmark's reader knows its columns.
      if (sample.some(benchmarkOf)) return [];
      const unused = table.columns.filter((column) => ![...used, ...besides].includes(column));
      if (options.onNotice) for (const doubt of await doubtsAbout(unused, questions, table)) options.onNotice(doubt);
      return unused;
    },
    itemOf(row) {
      try {
        return row.problem ? inputError(row.problem) : withAnswer(read(row), row);
      } catch (error) {
        return inputError(messageOf(error));
      }
    },
  };
}

/** A lookup that failed, or bytes, in the place of text that the question needs. */
function refuseUnreadable(row: Row, column?: string): void {
  if (column === undefined) return;
  const cell = own(row.values, column);
  if (sheetCell(row, column)?.formula !== undefined) throw inputError(`Its "${column}" is a formula with no result.`);
  if (typeof cell === "string" && isSheetError(cell.trim())) throw inputError(`Its "${column}" is the error ${cell}.`);
  if (typeof cell === "string" && bytesType(cell)) throw inputError(`Its "${column}" holds bytes, not text.`);
}

async function someRow(table: Table, test: (row: Row) => unknown): Promise<boolean> {
  for await (const row of table.rows()) if (test(row)) return true;
  return false;
}

function findChoices(table: Table, named: string[] | undefined): string[] {
  if (named) return named.map((name) => findColumn(table, name) as string);
  const list = findColumn(table, undefined, USUAL_NAMES.choices);
  return list === undefined ? choiceColumns(table) : [list];
}

function questionText(value: Json | undefined): string {
  if (isObject(value)) throw inputError("Its question is a JSON object, not text. Put the text in a field of its own.");
  return cellText(value);
}

/** Several columns as one question, each under its name. */
function joinedText(columns: string[], { values }: Row): string {
  const filled = columns.filter((column) => cellText(own(values, column)));
  return filled.map((column) => `${column}: ${cellText(own(values, column))}`).join("\n\n");
}

/** A retriever's passages come as a list, which becomes one paragraph for each. */
function passageText(value: Json | undefined): string {
  const list = typeof value === "string" && /^\s*\[\s*['"\]]/.test(value) ? parseCell(value) : value;
  return Array.isArray(list) ? list.map(cellText).filter(Boolean).join("\n\n") : cellText(value);
}

/** A list of choices in one cell: JSON, Python's spelling of it, or text parted by lines, bars or semicolons. */
function choiceList(value: Json | undefined): ChoiceInput[] {
  const list = typeof value === "string" ? splitCell(value.trim()) : (value ?? []);
  // Hugging Face keeps the texts and their letters as two lists.
  const entries = isObject(list) ? (Array.isArray(list.text) ? list.text : Object.values(list)) : [list].flat();
  return entries.map((entry) => {
    if (Array.isArray(entry)) throw inputError("One of its choices is a list, not text.");
    if (!isObject(entry)) return cellText(entry);
    return defined({
      label: cellText(entry.text ?? entry.label),
      description: cellText(entry.description) || undefined,
    });
  });
}

function splitCell(text: string): Json {
  if (!text) return [];
  const parsed = parseCell(text);
  if (parsed) return parsed;
  const separator = ["\n", "|", ";"].find((mark) => text.includes(mark));
  if (!separator && text.includes(",")) {
    throw inputError(
      "Its choices are parted by commas, which a choice may hold too. Part them with | or write a JSON list.",
    );
  }
  return text.split(separator ?? "\n");
}
