// A recorded exchange as a row of a table: columns for a person to read, and the whole of it in cells for `tune`.
import { deflateRawSync, inflateRawSync } from "node:zlib";
import { inputError } from "../core/errors.js";
import { LIMITS } from "../core/limits.js";
import { labelsPrint } from "../records/cells.js";
import { answerPrint } from "../records/prints.js";
import { type Draw, rawScoreOf } from "../records/record.js";
import { packSetup, traceText } from "../records/trace.js";
import { systemPromptsOf } from "../traffic/kinds.js";
import { parseRecorded, type Recorded, recordedText } from "../traffic/recorded.js";
import { answerOf, callsOf, questionAsked } from "../traffic/recorded-reply.js";
import { clip } from "../util/format.js";
import { cellText, display, type Json, type JsonObject } from "../util/json.js";
import { range } from "../util/lists.js";

export const EXCHANGE_COLUMN = "howsure_exchange";
/** The same for rows that no draw chose. A reviewer is shown it, and `tune` never takes it for a sample's. */
export const SHOWN_COLUMN = "howsure_exchange_shown";

/** A spreadsheet keeps 32,767 characters of a cell. */
const CELL = 32_000;
/** What is left of a row's limit once the other columns are full. */
const MOST_PACKED = LIMITS.size - 16 * CELL;
/** It stands in for an exchange that is too large for a row, which must then be read from its store. */
const IN_STORE = "in its store";

const COLUMNS = `id time kind system context question attached tool howsure_answer howsure_confidence howsure_decision
  howsure_error howsure_fields howsure_trace`.split(/\s+/);
const ALWAYS = /^(?:id|question|howsure_(?:answer|confidence|decision|error))$/;

const fitted = (value: Json) => (display(value).length > CELL ? clip(value, CELL - 10) : value);

export function shownValues(recorded: Recorded, draw?: Draw, labels: JsonObject = {}): JsonObject {
  const { id, time, kind, result, failure, setup } = recorded;
  const { question, messages = [], context, attach = [] } = questionAsked(recorded);
  const earlier = messages.slice(0, -1).filter(({ role }) => role !== "system");
  const files = [...messages.flatMap(({ attachments = [] }) => attachments), ...attach].map(Object);
  const answer = fitted(answerOf(recorded));
  // Other commands learn the form of the answer from it. A system prompt may be too long for the cell.
  const packed = setup && packSetup({ ...setup, task: { ...setup.task, system: undefined } });
  const facts = { answer: answerPrint(answer), labels: labelsPrint(labels), draw, recorded: true };
  return {
    id,
    time: new Date(time).toISOString(),
    kind,
    system: fitted(systemPromptsOf(recorded).join("\n")),
    context: fitted([...earlier.map(({ role, content }) => `${role}: ${content}`), context].filter(Boolean).join("\n")),
    question: fitted(question ?? messages.at(-1)?.content ?? ""),
    attached: fitted(files.map(({ name, url, fileId, mediaType }) => name ?? url ?? fileId ?? mediaType).join("\n")),
    tool: toolsCalled(recorded),
    howsure_answer: answer,
    howsure_confidence: result?.confidence ?? null,
    howsure_decision: result?.decision ?? null,
    howsure_error: fitted(failure?.error ?? null),
    howsure_fields: display(result?.fields ?? null).length > CELL ? null : ((result?.fields ?? null) as Json),
    howsure_trace: traceText({
      ...facts,
      ...(packed && packed.packed.length < CELL - 1000 && { ...packed, raw: result && rawScoreOf(result) }),
    }),
  };
}

export function toolsCalled(recorded: Recorded): string {
  return (callsOf(recorded) ?? []).map(({ name }) => name).join(", ");
}

/** A row of a sample. It holds the exchange itself, so its labels outlast the store. */
export function sampleValues(recorded: Recorded, draw: Draw | undefined, labels: JsonObject = {}): JsonObject {
  return { ...shownValues(recorded, draw, labels), ...packedCells(recorded), ...labels };
}

export function packedCells(recorded: Recorded, column = EXCHANGE_COLUMN): JsonObject {
  const whole = deflateRawSync(recordedText(recorded)).toString("base64url");
  // The letter keeps a cell from reading as a formula or a number.
  const cellOf = (part: number) => [columnOfPart(column, part), `x${whole.slice(part * CELL, (part + 1) * CELL)}`];
  const parts = whole.length > MOST_PACKED ? [[column, IN_STORE]] : range(Math.ceil(whole.length / CELL)).map(cellOf);
  return Object.fromEntries(parts);
}

const columnOfPart = (column: string, part: number) => (part === 0 ? column : `${column}_${part + 1}`);

/** Undefined if the row doesn't hold it. */
export function recordedIn(values: JsonObject, place: string, column = EXCHANGE_COLUMN): Recorded | undefined {
  let packed = "";
  for (let part = 0; cellText(values[columnOfPart(column, part)]); part++)
    packed += cellText(values[columnOfPart(column, part)]).slice(1);
  if (!packed || values[column] === IN_STORE) return undefined;
  let text: string;
  try {
    text = inflateRawSync(Buffer.from(packed, "base64url"), { maxOutputLength: 2 * LIMITS.attachedBytes }).toString();
  } catch {
    throw inputError(`${place}: its ${column} was changed or cut short. Copy it back from the sample.`);
  }
  return parseRecorded(text, `${place}: its ${column}`);
}

/** The columns that these rows need, with `last` at the end. */
export function columnsFor(rows: JsonObject[], last: string[] = []): string[] {
  const used = COLUMNS.filter((column) => ALWAYS.test(column) || rows.some((values) => cellText(values[column])));
  const others = rows.flatMap((values) => Object.keys(values)).filter((column) => !COLUMNS.includes(column));
  return [...new Set([...used, ...others].filter((column) => !last.includes(column))), ...last];
}
