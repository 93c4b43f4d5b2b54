import { inputError, option } from "../core/errors.js";
import { kindAsked } from "../records/selection.js";
import { columnsFor, EXCHANGE_COLUMN, recordedIn, sampleValues } from "../tables/exchange-rows.js";
import type { Input } from "../tables/input.js";
import type { Row } from "../tables/row.js";
import { kindsIn, listedIn, type Range, rangeOf } from "../tables/store-rows.js";
import { openTableWriter, writeTable } from "../tables/write-table.js";
import { type Listed, readingStore } from "../traffic/store-reader.js";
import { cellText, type JsonObject } from "../util/json.js";
import { at, defined, range, uniqueBy } from "../util/lists.js";
import { fingerprint } from "../util/random.js";
import { type DrawRequest, nameDraw, type Population } from "./draw-sample.js";
import type { ExchangeRecord } from "./exchange-records.js";
import { byExchange, readJoined, type Said } from "./joined-labels.js";
import type { ExchangeOptions } from "./labelled-exchanges.js";
import { refuseToLoseLabels } from "./saved-labels.js";

function labelCells({ expected, verdict }: Said = {}): JsonObject {
  return defined({ correct: verdict === undefined ? undefined : verdict ? "yes" : "no", expected }) as JsonObject;
}

/** A store's exchanges. A labelled sample keeps to its own span, and to its own exchanges though the store has lost some. */
export async function storePopulation(
  { name }: Input,
  request: DrawRequest,
  options: ExchangeOptions,
): Promise<Population> {
  const { since, until, join = [] } = options;
  const asked = fingerprint(request.seed, since?.text, until?.text, kindAsked(options).name).slice(0, 8);
  const own = await readJoined(join, options);
  const { draw, goesOn, isFormer, listed, kinds, labels } = await readingStore(name, (store) => {
    const named = nameDraw(asked, () => rangeOf(store, name, options).join(":"), request.saved);
    const listed = listedIn(store, named.draw.split(":").slice(1).map(Number) as Range, options);
    return { ...named, listed, kinds: kindsIn(store, listed), labels: byExchange(own, store.listed, options.onNotice) };
  });
  const heldIn = ({ values, place }: Row) => recordedIn(values, `The sample, ${place}`) ?? { id: cellText(values.id) };
  const kept = request.saved.filter(({ trace }) => trace?.draw?.id === draw).map((row) => ({ ...heldIn(row), row }));
  const all = uniqueBy<Listed | (typeof kept)[number]>([...kept, ...listed], ({ id }) => id);
  const ids = all.map(({ id }) => id);
  const times = all.flatMap((one) => ("time" in one ? one.time : [])).sort((a, b) => a - b);
  const [first = "", last = ""] = [times[0], times.at(-1)].map((time) =>
    time === undefined ? "" : new Date(time).toISOString(),
  );

  const take: Population["take"] = (order, size) =>
    readingStore(name, (store) => {
      const rows: Row[] = [];
      let [joined, needsVerdicts] = [0, false];
      for (const one of order.map((index) => at(all, index))) {
        if (rows.length === size) break;
        const place = { id: draw, place: rows.length + 1 };
        if ("row" in one) rows.push(one.row);
        // One that was deleted just now is passed over.
        const recorded = "seq" in one && store.read(one);
        if (recorded)
          rows.push({ place: one.id, values: sampleValues(recorded, place, labelCells(labels.get(one.id)?.said)) });
        joined += +Boolean(recorded && labels.get(one.id)?.said);
        needsVerdicts ||= Boolean(Object(recorded || one).setup?.method.claims);
      }
      return { rows, needsVerdicts, traffic: { kinds, dates: { first, last }, joined } };
    });
  const formerLots = goesOn && isFormer ? ids.map((id) => fingerprint(draw, id)) : undefined;
  return {
    draw,
    ids,
    formerOrder: formerLots && range(ids.length).sort((a, b) => (at(formerLots, a) < at(formerLots, b) ? -1 : 1)),
    take,
    // A replay has the same id, and another reply.
    keyOf: (row) => heldIn(row).id + cellText(row.values[EXCHANGE_COLUMN]),
    isStill: (saved, now) => heldIn(saved).id === heldIn(now).id,
    write: (path, rows, label) =>
      writeSample(
        path,
        rows.map(({ values }) => values),
        label,
        [name, ...join],
      ),
  };
}

/** Writes the rows of a sample, with a column for its labels at the end. It is its owner's alone, as the store is. */
export async function writeSample(
  path: string,
  rows: JsonObject[],
  label?: string,
  inputs: string[] = [],
): Promise<void> {
  const columns = columnsFor(rows, label === undefined ? [] : [label]);
  const whole = rows.map((row) => ({ values: Object.fromEntries(columns.map((name) => [name, row[name] ?? ""])) }));
  await writeTable(path, whole, { columns, inputs, isPrivate: true });
}

/** A bad name is refused before anything is paid for. */
export async function checkReplayed(path: string, others: (string | undefined)[]): Promise<void> {
  if (others.includes(path))
    throw inputError(`${path} is in use here already. Give ${option("replayed")} another name.`);
  await refuseToLoseLabels(path);
  await (await openTableWriter(path, { columns: [], inputs: others })).abandon();
}

export function writeReplayed(path: string, rows: ExchangeRecord[]): Promise<void> {
  // No store holds these replies, so the draw gets a name that "sample" won't try to add to.
  const values = rows.map(({ recorded, draw, said }) =>
    sampleValues(recorded, draw && { ...draw, id: `replayed-${draw.id}` }, { correct: "", ...labelCells(said) }),
  );
  return writeSample(path, values, "expected");
}
