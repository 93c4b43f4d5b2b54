import { chmodSync, existsSync } from "node:fs";
import { inputError, option } from "../core/errors.js";
import type { LabelledOptions } from "../files/labelled.js";
import { kindAsked, type Selection } from "../records/selection.js";
import { cellText } from "../tables/cells.js";
import { columnsFor, recordedIn, sampleValues } from "../tables/exchange-rows.js";
import { kindsIn, listedIn, type Range, rangeOf } from "../tables/store-rows.js";
import { openTableWriter, writeTable } from "../tables/write-table.js";
import type { Kind } from "../traffic/kinds.js";
import { type Listed, readingStore } from "../traffic/store-reader.js";
import { counted } from "../util/format.js";
import type { JsonObject } from "../util/json.js";
import { defined, uniqueBy } from "../util/lists.js";
import { fingerprint } from "../util/random.js";
import { byExchange, readJoined, type Said } from "./joined-labels.js";
import type { LabelledExchange } from "./labelled-exchanges.js";
import { refuseToLoseLabels, savedRows } from "./saved-labels.js";

export interface ExchangeSample {
  /** In the order drawn. */
  rows: JsonObject[];
  /** How many exchanges it was drawn from, and their kinds. */
  from: number;
  kinds: Kind[];
  /** When the first and the last of those came. The store's limits may have cut the span that was asked for. */
  dates: { first: string; last: string };
  /** Whether it has long answers, which are easier to judge than to write out. */
  needsVerdicts: boolean;
  /** How many kept the labels of the earlier sample, and how many got the service's own. */
  kept: number;
  joined: number;
}

export interface DrawOptions extends Selection, LabelledOptions {
  n: number;
  seed?: number;
  join?: string[];
}

function labelCells({ expected, verdict }: Said = {}): JsonObject {
  return defined({ correct: verdict === undefined ? undefined : verdict ? "yes" : "no", expected }) as JsonObject;
}

/**
 * Draws `n` of a store's exchanges. Each has a lot of its own, and the lowest are drawn. So an `earlier` sample with
 * labels can grow within its own span, though the store has gained and lost exchanges since.
 */
export async function drawExchanges(path: string, options: DrawOptions, earlier?: string): Promise<ExchangeSample> {
  const { n, seed = 0, since, until, join = [] } = options;
  const saved = await savedRows(earlier);
  const labelled = saved.filter(({ isLabelled }) => isLabelled);
  const wouldBeLost = () =>
    inputError(
      `${earlier} holds labels on ${counted(labelled.length, "row")} of another draw, which would be lost. Give -o another name.`,
    );
  const request = fingerprint(seed, since?.text, until?.text, kindAsked(options).name).slice(0, 8);
  const [earlierRequest, ...earlierRange] = labelled[0]?.trace?.draw?.id.split(":") ?? [];
  if (labelled.length > 0 && earlierRequest !== request) throw wouldBeLost();
  const own = await readJoined(join, options);

  return readingStore(path, (store) => {
    const range = labelled.length > 0 ? (earlierRange.map(Number) as Range) : rangeOf(store, path, options);
    const id = [request, ...range].join(":");
    const listed = listedIn(store, range, options);
    const kept = (labelled.length > 0 ? saved : []).map(({ values, trace, isLabelled, place }) => ({
      id: recordedIn(values, `${earlier}, ${place}`)?.id ?? cellText(values.id),
      time: recordedIn(values, `${earlier}, ${place}`)?.time,
      values,
      isLabelled,
      place: trace?.draw?.id === id ? trace.draw.place : undefined,
    }));
    const stays = kept.filter(({ place }) => place).sort((a, b) => +b.isLabelled - +a.isLabelled);
    const order = uniqueBy<Listed | (typeof kept)[number]>([...stays, ...listed], (one) => one.id)
      .map((one) => ({ one, lot: fingerprint(id, one.id) }))
      .sort((a, b) => (a.lot < b.lot ? -1 : 1));
    const isMoved = (row: (typeof kept)[number]) => order[(row.place ?? 0) - 1]?.one.id !== row.id;
    if (stays.some(isMoved) || kept.some((row) => row.isLabelled && !row.place)) throw wouldBeLost();

    const size = stays.reduce((most, { isLabelled, place = 0 }) => Math.max(most, isLabelled ? place : 0), n);
    const labels = byExchange(own, store.listed, options.onNotice);
    const rows: JsonObject[] = [];
    let [joined, needsVerdicts] = [0, false];
    for (const { one } of order) {
      if (rows.length === size) break;
      if ("values" in one) rows.push(one.values);
      // One that was deleted just now is passed over.
      const recorded = "seq" in one && store.read(one);
      if (!recorded) continue;
      rows.push(sampleValues(recorded, { id, place: rows.length + 1 }, labelCells(labels.get(one.id)?.said)));
      joined += +labels.has(one.id);
      needsVerdicts ||= Boolean(recorded.setup?.method.claims);
    }
    const times = order.flatMap(({ one }) => one.time ?? []).sort((a, b) => a - b);
    const [first = "", last = ""] = [times[0], times.at(-1)].map((time) =>
      time === undefined ? "" : new Date(time).toISOString(),
    );
    const [kinds, dates] = [kindsIn(store, listed), { first, last }];
    return { rows, from: order.length, kinds, dates, needsVerdicts, kept: labelled.length, joined };
  });
}

/** Writes the rows of a sample, with a column for its labels at the end. A new file is its owner's alone, as the store is. */
export async function writeSample(
  path: string,
  rows: JsonObject[],
  label?: string,
  inputs: string[] = [],
): Promise<void> {
  const columns = columnsFor(rows, label === undefined ? [] : [label]);
  const whole = rows.map((row) => ({ values: Object.fromEntries(columns.map((name) => [name, row[name] ?? ""])) }));
  const isNew = path !== "-" && !existsSync(path);
  await writeTable(path, whole, { columns, inputs });
  if (isNew) chmodSync(path, 0o600);
}

/** A bad name is refused before anything is paid for. */
export async function checkReplayed(path: string, others: (string | undefined)[]): Promise<void> {
  if (others.includes(path))
    throw inputError(`${path} is in use here already. Give ${option("replayed")} another name.`);
  await refuseToLoseLabels(path);
  await (await openTableWriter(path, { columns: [], inputs: others })).abandon();
}

export function writeReplayed(path: string, rows: LabelledExchange[]): Promise<void> {
  // No store holds these replies, so the draw gets a name that "sample" won't try to add to.
  const values = rows.map(({ recorded, draw, said }) =>
    sampleValues(recorded, draw && { ...draw, id: `replayed-${draw.id}` }, { correct: "", ...labelCells(said) }),
  );
  return writeSample(path, values, "expected");
}
