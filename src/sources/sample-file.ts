import { inputError } from "../core/errors.js";
import { verdictOf } from "../core/labelled.js";
import { openQuestions } from "../files/items.js";
import { partsOf } from "../records/carried-centres.js";
import { flattened, isLabelColumn, isVerdictColumn, labelsPrint, traceIn } from "../records/cells.js";
import { drawOrder } from "../records/draw.js";
import { answerPrint } from "../records/prints.js";
import type { Setup } from "../records/setup.js";
import { packSetup, traceText } from "../records/trace.js";
import type { AnsweredRow, Reporting } from "../similar/rows.js";
import { MOST_STORED_ROWS, storedCentresOf } from "../similar/stored.js";
import type { Input } from "../tables/input.js";
import type { Row } from "../tables/row.js";
import type { TableOptions } from "../tables/table.js";
import { writeTable } from "../tables/write-table.js";
import { cellText, type JsonObject } from "../util/json.js";
import { mapValues } from "../util/lists.js";
import { fingerprint } from "../util/random.js";
import { type DrawRequest, nameDraw, type Population } from "./draw-sample.js";
import { refuseSelection } from "./labelled-exchanges.js";
import { openScoreOutput, setupFinder, type TracedRow, tracedRows } from "./score-output.js";

type Options = TableOptions & Reporting;

/** A table's rows. Their ids follow from their own cells, so a sample can grow after the table was sorted or scored again. */
export async function tablePopulation(
  input: Input,
  { seed, saved }: DrawRequest,
  options: Options,
): Promise<Population> {
  refuseSelection(input.name, options);
  const table = await openScoreOutput(input, options);
  const own = table.columns.filter((name) => !isLabelColumn(name) && !name.startsWith("howsure"));
  const cellsOf = (values: JsonObject) => own.map((name) => answerPrint(values[name])).join("");
  const [ids, contents, copies, setups] = [[] as string[], [] as string[], new Map(), setupFinder(table.name)];
  for await (const { values, trace } of tracedRows(table)) {
    const cells = cellsOf(values);
    copies.set(cells, (copies.get(cells) ?? 0) + 1);
    ids.push(`${cells} ${copies.get(cells)}`);
    contents.push(cells + answerPrint(values.howsure_answer));
    setups.add(trace);
  }
  const chained = (texts: string[]) => texts.reduce((id, text) => fingerprint(id, text), fingerprint(seed)).slice(0, 8);
  const named = nameDraw(chained(ids.toSorted()), () => chained(contents.toSorted()), saved);
  const draw = named.isFormer ? chained(contents) : named.draw;

  async function take(order: number[], size: number) {
    const places = new Map(order.slice(0, size).map((index, place) => [index, place]));
    const drawn: TracedRow[] = [];
    let index = 0;
    for await (const row of tracedRows(table)) {
      const place = places.get(index++);
      if (place !== undefined && row.problem) throw inputError(`${table.name}, ${row.place}: ${row.problem}`);
      if (place !== undefined) drawn[place] = row;
    }
    const shared = setups.of(drawn.find(({ trace }) => trace?.tag)?.trace);
    const parts = shared?.similar ? await undrawnCentres(input, shared, order, drawn.length, options) : [];
    const packed = new Map<Setup | undefined, object | undefined>();
    const rows = drawn.map(({ values, trace, ...rest }, place): Row => {
      const setup = setups.of(trace);
      if (!packed.has(setup)) packed.set(setup, setup && packSetup(setup));
      const row = trace?.staleVerdict ? withoutVerdict(values) : values;
      const facts = {
        ...trace,
        ...packed.get(setup),
        answer: trace?.answer ?? (setup && answerPrint(row.howsure_answer)),
        staleVerdict: undefined,
        centres: parts.length <= drawn.length ? parts[place] : undefined,
        labels: labelsPrint(row),
        draw: { id: draw, place: place + 1 },
      };
      return { ...rest, values: { ...row, howsure_trace: traceText(facts) } };
    });
    return { rows, needsVerdicts: Boolean(shared?.method.claims) };
  }

  return {
    draw,
    ids,
    formerOrder: named.isFormer ? drawOrder(ids.length, seed) : undefined,
    take,
    keyOf: ({ values }) => cellsOf(values) + answerPrint(values.howsure_answer),
    isStill: (saved, now) => modelsAnswer(saved) === modelsAnswer(now),
    write(path, rows, label) {
      const keys = new Set(rows.flatMap(({ values }) => Object.keys(values)));
      // An object puts keys such as 2024 first. A field's column is left out, since a correction there would go unseen.
      const others = [...new Set([...table.columns.filter((column) => keys.has(column)), ...keys])].filter(
        (column) => column !== label && !column.startsWith("howsure_answer."),
      );
      const from = { ...table, rows: () => rows };
      return writeTable(path, rows, { columns: [...others, label], from, inputs: [input.name] });
    },
  };
}

/** The trace remembers it, where a person has typed over it. */
function modelsAnswer({ values }: Row): string {
  return traceIn(values)?.answer ?? answerPrint(values.howsure_answer);
}

/** A verdict on an earlier answer would pass for a verdict on this one. */
function withoutVerdict(values: JsonObject): JsonObject {
  return mapValues(values, (value, name) =>
    isVerdictColumn(name) && verdictOf(cellText(value)) !== undefined ? "" : value,
  );
}

/** The centres of the rows that come after a sample in its draw, so that none of the rows that certify is in them. */
async function undrawnCentres(input: Input, setup: Setup, order: number[], size: number, options: Options) {
  const reading = { ...options, ...setup.columns, answerColumn: undefined, confidenceColumn: undefined };
  const quietly = { ignoreChoices: true, leavesFilesUnread: true, onNotice: undefined };
  const table = await openQuestions(input, { ...reading, ...quietly });
  const wanted = new Set(order.slice(size, size + MOST_STORED_ROWS));
  const rows: AnsweredRow[] = [];
  let index = 0;
  for await (const row of table.rows()) {
    const plain = wanted.has(index++) && traceIn(flattened(row.values))?.plain;
    const item = plain && table.itemOf(row);
    if (item && !(item instanceof Error)) rows.push({ question: item.input, answer: plain.answer });
  }
  // With fewer than the sample holds, `tune` does better to give up some of the sample's rows.
  if (rows.length * 2 < size) return [];
  const { stored = null, warnings } = await storedCentresOf(rows, options);
  for (const { message } of warnings) options.onNotice?.(message);
  return partsOf(stored);
}
