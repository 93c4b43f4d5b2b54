import { inputError, messageOf, option } from "../core/errors.js";
import { display, isObject, type Json, own, tryParseJson } from "../core/json.js";
import { defined } from "../core/lists.js";
import type { ChoiceInput, QuestionInput } from "../core/question-input.js";
import { readBenchmarkRecord } from "./benchmarks.js";
import { choiceColumns, findColumn, USUAL_NAMES } from "./columns.js";
import type { Input } from "./input.js";
import type { Item, Row } from "./row.js";
import { openTable, type Table, type TableOptions } from "./table.js";

export interface ColumnOptions extends TableOptions {
  questionColumn?: string;
  /** One column that holds a list, or several with a choice each. */
  choicesColumns?: string[];
  contextColumn?: string;
  /** Answers that the user already has, to be scored. */
  answerColumn?: string;
  /** Every row has the same choices, or a type with none, so no column is taken for choices unless it is named. */
  ignoreChoices?: boolean;
}

interface QuestionTable extends Table {
  /** The columns that make up the question. */
  used: string[];
  /** An error if this row can't be asked. */
  itemOf(row: Row): Item | Error;
}

export async function openQuestions(path: string | Input, options: ColumnOptions = {}): Promise<QuestionTable> {
  const named = options.questionColumn;
  const table = await openTable(path, named === undefined ? USUAL_NAMES.question : [named], options);
  const question = findColumn(table, named, USUAL_NAMES.question);
  const others = { ...table, columns: table.columns.filter((column) => column !== question) };
  const context = findColumn(others, options.contextColumn, USUAL_NAMES.context);
  const answer = findColumn(table, options.answerColumn);
  const choices = options.ignoreChoices && !options.choicesColumns ? [] : findChoices(others, options.choicesColumns);
  const benchmarkOf = (row: Row) =>
    named === undefined && !options.ignoreChoices ? readBenchmarkRecord(row.values) : undefined;
  if (question === undefined && !(await someRow(table, benchmarkOf))) {
    throw inputError(
      `${table.name} has no question column; it has: ${table.columns.join(", ")}. Name one with ${option("questionColumn")}.`,
    );
  }

  function read(row: Row): Item {
    const cell = (column?: string) => (column === undefined ? undefined : (own(row.values, column) ?? undefined));
    const given = answer === undefined ? {} : { answer: cell(answer) ?? "" };
    const benchmark = benchmarkOf(row);
    const passage = cellText(cell(context)) || undefined;
    // One form of TriviaQA keeps the question itself in a column named "context".
    const isOwnPassage = benchmark && question !== undefined;
    if (benchmark)
      return {
        ...benchmark,
        input: defined({ ...benchmark.input, context: isOwnPassage ? passage : undefined, ...given }),
      };
    const listed =
      choices.length === 1 ? choiceList(cell(choices[0])) : choices.map((column) => cellText(cell(column)));
    const positions = listed.map((choice) => (typeof choice === "string" ? choice : choice.label));
    const shown = listed.filter((_, index) => positions[index]);
    const input = {
      ...questionIn(cell(question) ?? cell(USUAL_NAMES.question.find((name) => named === undefined && cell(name)))),
      choices: shown.length > 0 ? shown : undefined,
      context: passage,
    };
    return { input: defined({ ...input, ...given }), positions };
  }

  return {
    ...table,
    used: [question, context, answer, ...choices].filter((column) => column !== undefined),
    itemOf(row) {
      try {
        return row.problem ? inputError(row.problem) : read(row);
      } catch (error) {
        return inputError(messageOf(error));
      }
    },
  };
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

export function cellText(value: Json | undefined): string {
  return value === undefined || value === null ? "" : display(value).trim();
}

function questionIn(value: Json | undefined): QuestionInput {
  const parsed = typeof value === "string" && /^\s*\[\s*\{\s*"role"/.test(value) ? tryParseJson(value) : value;
  if (Array.isArray(parsed)) return { messages: parsed as unknown as QuestionInput["messages"] };
  if (isObject(value)) throw inputError("Its question is a JSON object, not text. Put the text in a field of its own.");
  return { question: cellText(value) };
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
  const json = /^[[{]/.test(text) ? tryParseJson(text) : undefined;
  if (json) return json;
  const quoted = /^\[.*['"].*\]$/s.test(text) && [
    ...text.matchAll(/'((?:[^'\\]|\\.)*)'|"((?:[^"\\]|\\.)*)"|([^\s,[\]]+)/gs),
  ];
  if (quoted) return quoted.map((match) => (match[1] ?? match[2] ?? match[3] ?? "").replace(/\\(['"\\])/g, "$1"));
  const separator = ["\n", "|", ";"].find((mark) => text.includes(mark));
  if (!separator && text.includes(",")) {
    throw inputError(
      "Its choices are parted by commas, which a choice may hold too. Part them with | or write a JSON list.",
    );
  }
  return text.split(separator ?? "\n");
}
