import { ifRefused, inputError, naming, option } from "../core/errors.js";
import type { LabelledOptions } from "../files/labelled.js";
import { keepingDrawn } from "../records/draw.js";
import { isWithin, type Selection } from "../records/selection.js";
import { EXCHANGE_COLUMN, recordedIn, toolsCalled } from "../tables/exchange-rows.js";
import type { Input } from "../tables/input.js";
import { columnKey } from "../tables/row.js";
import type { Table } from "../tables/table.js";
import { rightCalls } from "../traffic/call-labels.js";
import type { Recorded } from "../traffic/recorded.js";
import { isStoreFile } from "../traffic/store-file.js";
import { readingStore, type StoreReader } from "../traffic/store-reader.js";
import { cellText } from "../util/json.js";
import { type ExchangeRecord, exchangeRecord } from "./exchange-records.js";
import { byExchange, type LabelRow, labelRows, openLabels, readJoined, type Said } from "./joined-labels.js";
import { tracedRows } from "./score-output.js";
import { storedRecords } from "./stored-labels.js";

export type ExchangeOptions = LabelledOptions & { join?: string[] };

/** The exchanges of a sample, or those of a store that have a label or were drawn. Undefined for any other file. */
export async function readExchanges(input: Input, options: ExchangeOptions): Promise<ExchangeRecord[] | undefined> {
  const { join = [] } = options;
  if (isStoreFile(input.name)) {
    const rows = await readJoined(join, options);
    const all = await readingStore(input.name, (store) =>
      withStored(rows.length > 0 ? joined(rows, options, store) : [], storedRecords(store.database)),
    );
    if (all.length > 0) return within(all, options);
    throw inputError(
      `${input.name} holds no labels. Label its exchanges with "howsure review ${option("live")}", or draw some with "howsure sample", label those, and give that file.`,
    );
  }
  const table = await openLabels(input, { ...options, onNotice: undefined }).catch(ifRefused);
  if (table && (await isSample(table)))
    return within(
      joined([...(await labelRows(table, options)), ...(await readJoined(join, options))], options),
      options,
    );
  refuseSelection(input.name, options);
  return undefined;
}

export function refuseSelection(name: string, options: Selection & { join?: unknown; replayed?: unknown }): void {
  const given = (["since", "until", "kind", "join", "replayed"] as const).find((flag) => options[flag] !== undefined);
  if (given) throw inputError(`${option(given)} is for recorded exchanges, and ${name} holds none.`);
}

/** A sample that has been through `score` is that command's output, with other scores than the recorded ones. */
async function isSample(table: Table): Promise<boolean> {
  const holdsExchanges = table.columns.includes(EXCHANGE_COLUMN);
  if (!table.columns.some((column) => columnKey(column) === "howsuretrace")) return holdsExchanges;
  for await (const { trace } of tracedRows(table)) {
    if (trace?.recorded && !holdsExchanges)
      throw inputError(
        `${table.name} shows recorded exchanges, and has no column ${EXCHANGE_COLUMN} to hold them. Restore that column, or give their store, and this file with ${option("join")}.`,
      );
    if (trace) return holdsExchanges && !trace.question;
  }
  return holdsExchanges;
}

function joined(rows: LabelRow[], options: ExchangeOptions, store?: StoreReader): ExchangeRecord[] {
  const listed = new Map(store?.listed.map((one) => [one.id, one]));
  const stored = (id: string) => listed.has(id) && store?.read(listed.get(id) as never);
  const isHeld = ({ values }: LabelRow) => cellText(values[EXCHANGE_COLUMN]) !== "";
  const held = rows.filter(isHeld).map((row) => {
    const recorded = recordedIn(row.values, row.place) ?? stored(row.id);
    if (recorded) return labelled(row, recorded);
    throw inputError(
      `${row.place}: its exchange is too large for a row. Give the store that holds it, and this file with ${option("join")}.`,
    );
  });
  const ids = new Set(held.map(({ recorded }) => recorded.id));
  const known = [...held.map(({ recorded }) => recorded), ...[...listed.values()].filter(({ id }) => !ids.has(id))];
  const own = byExchange(
    rows.filter((row) => !isHeld(row)),
    [...new Map(known.map((one) => [one.id, one])).values()],
    options.onNotice,
  );
  // A service's label far down a sample would make every blank before it count, so it fills only the gaps.
  const last = held.reduce((most, { said, draw }) => Math.max(most, (said && draw?.place) || 0), 0) || Infinity;
  const filled = held.map((row) => {
    const its = row.said || (row.draw?.place ?? 0) > last ? undefined : own.get(row.recorded.id);
    return its ? { ...row, said: labelled(its, row.recorded).said, labelledBy: its.labelledBy } : row;
  });
  const others = [...own].flatMap(([id, row]) => {
    const recorded = !ids.has(id) && stored(id);
    // Beside a sample, a review's draw would lack the rows that the two share.
    return recorded ? labelled(held.length > 0 ? { ...row, draw: undefined } : row, recorded) : [];
  });
  return [...filled, ...others];
}

/** An exchange counts once: by its place in a sample's draw if it has one, and else by the store's own label. */
function withStored(given: ExchangeRecord[], stored: ExchangeRecord[]): ExchangeRecord[] {
  const sampled = new Set(given.flatMap(({ id, draw }) => (draw ? id : [])));
  const kept = keepingDrawn(stored, ({ id }) => !sampled.has(id));
  const ids = new Set(kept.map(({ id }) => id));
  return [...given.filter(({ id }) => !ids.has(id)), ...kept];
}

function within(rows: ExchangeRecord[], selection: Selection): ExchangeRecord[] {
  const kept = keepingDrawn(rows, ({ recorded }) => isWithin(recorded, selection));
  if (kept.length === 0) throw inputError("No labelled exchange is in that span.");
  return kept;
}

/** A right answer that is a call gets its tool's name here, so that it means the same beside any other reply. */
function labelled({ place, said, draw, group, labelledBy, values }: LabelRow, recorded: Recorded): ExchangeRecord {
  const tool = cellText(values.tool);
  const whole = (answer?: Said["expected"]) =>
    answer === undefined ? undefined : (naming(place, () => rightCalls(answer, recorded, tool)) ?? answer);
  // To write another tool's name over the one that was called corrects the call.
  const isRenamed = EXCHANGE_COLUMN in values && tool !== "" && tool !== toolsCalled(recorded);
  const corrected = said?.corrected ?? (isRenamed ? values.howsure_answer : undefined);
  const its = (said || isRenamed) && { ...said, expected: whole(said?.expected), corrected: whole(corrected) };
  return exchangeRecord(recorded, { place, said: its || undefined, draw, group, labelledBy });
}
