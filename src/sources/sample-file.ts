import { inputError } from "../core/errors.js";
import { verdictOf } from "../core/labelled.js";
import { cellText } from "../files/items.js";
import type { StoredCentres } from "../profiles/ranking.js";
import { partsOf } from "../records/carried-centres.js";
import { answerPrint, isLabelColumn, isVerdictColumn, labelsPrint } from "../records/cells.js";
import { drawOrder } from "../records/draw.js";
import type { Setup } from "../records/setup.js";
import { packSetup, traceText } from "../records/trace.js";
import type { Row } from "../tables/row.js";
import type { Table } from "../tables/table.js";
import { counted } from "../util/format.js";
import type { JsonObject } from "../util/json.js";
import { groupBy, mapValues } from "../util/lists.js";
import { fingerprint } from "../util/random.js";
import { type SavedRow, savedRows } from "./saved-labels.js";
import { setupFinder, type TracedRow, tracedRows } from "./score-output.js";
import type { Drawn } from "./undrawn-centres.js";

export interface Sample {
  /** In the order drawn. Each has its whole trace, so that it can be moved. */
  rows: Row[];
  setup?: Setup;
  /** How many kept the labels that they had in the earlier sample. */
  kept: number;
}

/** Gives the centres of the rows that a draw leaves out: null if they say nothing, and undefined if they are too few. */
type CentresFor = (drawn: Drawn) => Promise<StoredCentres | null | undefined>;

/** Draws `n` rows. The labels of an `earlier` sample of the same draw are kept, and the draw never shrinks below them. */
export async function drawSample(
  table: Table,
  n: number,
  seed = 0,
  earlier?: string,
  centresFor?: CentresFor,
): Promise<Sample> {
  const saved = await savedRows(earlier);
  const labelled = saved.filter(({ isLabelled }) => isLabelled);
  const size = labelled.reduce((most, { trace }) => Math.max(most, trace?.draw?.place ?? saved.length), n);
  const places = new Map(
    drawOrder(table.count, seed)
      .slice(0, size)
      .map((index, place) => [index, place]),
  );
  const [drawn, setups] = [[] as TracedRow[], setupFinder(table.name)];
  let [index, id] = [0, fingerprint(seed)];
  for await (const row of tracedRows(table)) {
    const place = places.get(index++);
    setups.add(row.trace);
    id = fingerprint(id, contentOf(row.values, table.columns));
    if (place !== undefined && row.problem) throw inputError(`${table.name}, ${row.place}: ${row.problem}`);
    if (place !== undefined) drawn[place] = row;
  }
  const shared = setups.of(drawn.find(({ trace }) => trace?.tag)?.trace);
  const centres = shared?.similar ? await centresFor?.({ setup: shared, size: drawn.length, seed }) : undefined;
  const parts = centres === undefined ? [] : partsOf(centres);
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
      draw: { id: id.slice(0, 8), place: place + 1 },
    };
    return { ...rest, values: { ...row, howsure_trace: traceText(facts) } };
  });
  const lost = keepEarlier(
    rows.map(({ values }) => values),
    saved,
    id.slice(0, 8),
    table.columns,
  );
  if (lost > 0)
    throw inputError(
      `${earlier} holds labels on ${counted(lost, "row")} of another draw, which would be lost. Give -o another name.`,
    );
  return { rows, setup: shared, kept: labelled.length };
}

/** What tells a row from others, whatever its labels, and however a spreadsheet has saved it. */
function contentOf(values: JsonObject, columns: string[]): string {
  const own = columns.filter((name) => !isLabelColumn(name) && !name.startsWith("howsure"));
  return [...own, "howsure_answer"].map((name) => answerPrint(values[name])).join("");
}

/** A verdict on an earlier answer would pass for a verdict on this one. */
function withoutVerdict(values: JsonObject): JsonObject {
  return mapValues(values, (value, name) =>
    isVerdictColumn(name) && verdictOf(cellText(value)) !== undefined ? "" : value,
  );
}

/** Puts each earlier row in its place, as the person left it. It returns how many labelled ones have no place. */
function keepEarlier(rows: JsonObject[], earlier: SavedRow[], id: string, columns: string[]): number {
  const alike = groupBy(rows.keys(), (place) => contentOf(rows[place] ?? {}, columns));
  return earlier.filter(({ values, trace, isLabelled }) => {
    const isOfThisDraw = trace?.draw?.id === id;
    if (!isOfThisDraw && !isLabelled) return false;
    const place = isOfThisDraw ? (trace.draw?.place ?? 0) - 1 : alike.get(contentOf(values, columns))?.shift();
    const row = place === undefined ? undefined : rows[place];
    if (row) Object.assign(row, values, { howsure_trace: row.howsure_trace });
    return isLabelled && !row;
  }).length;
}
