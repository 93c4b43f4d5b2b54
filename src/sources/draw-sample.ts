// The one sampler, for tables and stores. A sample that holds labels grows within its own draw.
import { advice, inputError } from "../core/errors.js";
import { lowestLots } from "../records/lots.js";
import type { Row } from "../tables/row.js";
import type { Kind } from "../traffic/kinds.js";
import { counted } from "../util/format.js";
import { at, groupBy } from "../util/lists.js";
import type { SavedRow } from "./saved-labels.js";
import type { TracedRow } from "./score-output.js";

export interface DrawRequest {
  seed: number;
  /** The rows of the sample that is to grow, if it holds labels. */
  saved: SavedRow[];
}

/** What a sample says of the exchanges that it was drawn from. */
export interface Traffic {
  kinds: Kind[];
  /** When the first and the last came. The store's limits may have cut the span that was asked for. */
  dates: { first: string; last: string };
  /** How many of the drawn rows got a label from `join`. */
  joined: number;
}

export interface Drawn {
  /** In the order drawn. Each has its whole trace, so that it can be moved. */
  rows: Row[];
  /** Nobody can write out the one right long answer, but anybody can say whether this one is right. */
  needsVerdicts: boolean;
  traffic?: Traffic;
}

/** The rows that a sample is drawn from. */
export interface Population {
  /** Names the draw, and salts its lots. */
  draw: string;
  ids: string[];
  /** For a draw that began before lots. Only its own order can put back a row that was deleted from its sample. */
  formerOrder?: number[];
  /** The first `size` rows of this order. */
  take(order: number[], size: number): Promise<Drawn>;
  /** What a label is about: a row of a sample and its answer, however a spreadsheet has saved them. */
  keyOf(row: TracedRow): string;
  /** Whether a saved row of this draw is still the one at its place. */
  isStill(saved: SavedRow, now: Row): boolean;
  write(path: string, rows: Row[], label: string): Promise<void>;
}

/** No person edits these cells, and they change if the table is scored again. */
const SCORES = /^howsure_(?:trace|confidence|decision|fields)$/;

/** The draws that go by lots begin with this letter, which no hash does. */
const BY_LOTS = "L";

/**
 * A draw's name is what was asked for, and then the state that the rows were in. A labelled sample keeps the state that it
 * began with. Any other gets today's, so that its lots are independent of the labels that have shaped the rows since.
 */
export function nameDraw(request: string, state: () => string, saved: SavedRow[]) {
  const earlier = saved.find(({ isLabelled }) => isLabelled)?.trace?.draw?.id ?? "";
  const isFormer = /^[\da-f]{8}(?::|$)/.test(earlier);
  const goesOn = earlier.startsWith(`${isFormer ? "" : BY_LOTS}${request}:`);
  return { draw: goesOn ? earlier : `${BY_LOTS}${request}:${state()}`, goesOn, isFormer };
}

/** Draws `n` rows, or as many more as it takes to keep every label of the `saved` sample, which is in the file `name`. */
export async function drawSample(population: Population, n: number, saved: SavedRow[] = [], name = ""): Promise<Drawn> {
  const { draw, ids, formerOrder, keyOf } = population;
  const labelled = saved.filter(({ isLabelled }) => isLabelled);
  const size = labelled.reduce((most, { trace }) => Math.max(most, trace?.draw?.place ?? saved.length), n);
  const drawn = await population.take(formerOrder ?? lowestLots(ids, draw), size);
  const rows = [...drawn.rows];
  const alike = groupBy(labelled.length > 0 ? rows.keys() : [], (place) => keyOf(at(rows, place)));
  // Each earlier row goes back to its place, as the person left it. A label of another draw is kept if its row came up.
  const lost = saved.filter((row) => {
    const own = row.trace?.draw?.id === draw ? row.trace.draw.place - 1 : undefined;
    const place = own ?? (row.isLabelled ? alike.get(keyOf(row))?.shift() : undefined) ?? -1;
    const now = rows[place];
    if (!now || (own !== undefined && !population.isStill(row, now))) return row.isLabelled;
    const scores = Object.entries(now.values).filter(([column]) => SCORES.test(column));
    rows[place] = { ...now, values: { ...now.values, ...row.values, ...Object.fromEntries(scores) } };
    return false;
  });
  if (lost.length === 0) return { ...drawn, rows };
  throw inputError(
    `${name} holds labels on ${counted(lost.length, "row")} of another draw, which would be lost. Give ${advice("`output`", "-o")} another name.`,
  );
}
