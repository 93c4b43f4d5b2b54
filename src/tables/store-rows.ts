import { inputError, option } from "../core/errors.js";
import { isWithin, kindAsked, type Selection } from "../records/selection.js";
import { describeKind, type Kind, kindsText } from "../traffic/kinds.js";
import { type Listed, readingStore, type StoreReader } from "../traffic/store-reader.js";
import { counted } from "../util/format.js";
import { groupBy } from "../util/lists.js";
import { columnsFor, shownValues } from "./exchange-rows.js";
import type { Row } from "./row.js";

/** The first and the last `seq` of a span. Unlike a time, they mean the same exchanges however the store grows. */
export type Range = [first: number, last: number];

export function rangeOf(store: StoreReader, name: string, selection: Selection): Range {
  const listed = store.listed.filter(({ seq }) => seq > store.thinned);
  const within = listed.filter((one) => isWithin(one, selection));
  const [first, last] = [within[0], within.at(-1)];
  if (first && last) return [first.seq, last.seq];
  const [from, to] = [listed[0], listed.at(-1)].map((one) => one && new Date(one.time).toISOString());
  throw inputError(
    from ? `${name} has no exchange in that span. It holds ${from} to ${to}.` : `${name} holds no exchanges yet.`,
  );
}

export function listedIn(store: StoreReader, [first, last]: Range, selection: Selection): Listed[] {
  const within = store.listed.filter(({ seq }) => seq >= first && seq <= last);
  const { name } = kindAsked(selection);
  const chosen = within.filter(({ kind }) => name === undefined || kind === name);
  if (chosen.length === 0 && within.length > 0) throw noSuchKind(name, kindsIn(store, within));
  return chosen;
}

export function noSuchKind(name: string | undefined, kinds: Kind[]): Error {
  return inputError(`No exchange here is of the kind ${name}. There are:\n${kindsText(kinds)}`);
}

export function severalKinds(name: string, kinds: Kind[], more = ""): Error {
  return inputError(
    `${name} holds ${counted(kinds.length, "kind")} of exchange, which must not be mixed. Choose one with ${option("kind")}.${more}\n${kindsText(kinds)}`,
  );
}

/** The commonest first. */
export function kindsIn(store: StoreReader, listed: Listed[]): Kind[] {
  return [...groupBy(listed, ({ kind }) => kind).values()]
    .sort((a, b) => b.length - a.length)
    .flatMap((some) => {
      const newest = store.read(some.at(-1) as Listed);
      return newest ? describeKind(newest, some.length) : [];
    });
}

/** The exchanges of one kind as a table, as they stand now. */
export function storeRows(
  path: string,
  selection: Selection,
  valuesOf = shownValues,
): Promise<{ columns: string[]; rows(): Row[] }> {
  return readingStore(path, (store) => {
    const listed = listedIn(store, rangeOf(store, path, selection), selection);
    if (listed.some(({ kind }) => kind !== listed[0]?.kind)) throw severalKinds(path, kindsIn(store, listed));
    const rows = listed.flatMap((one): Row | [] => {
      const recorded = store.read(one);
      return recorded ? { place: `exchange ${one.id}`, values: valuesOf(recorded) } : [];
    });
    return { columns: columnsFor(rows.map(({ values }) => values)), rows: () => rows };
  });
}
