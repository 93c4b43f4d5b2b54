import { isObject, type Json, own } from "../util/json.js";
import { groupBy, mean, sum } from "../util/lists.js";
import { leafOf, sameLeaf } from "./field-values.js";
/** The lists that their schema makes tuples. Their items are matched by position. */
export const TUPLES = new WeakSet<Json[]>();

/** Up to this many pairs of items are all compared. */
const MOST_PAIRS = 2500;
/** In a longer list, a value that more items share than this doesn't help to tell which is which. */
const MOST_SHARING = 8;

/** From 0 to 1: the share of their leaves on which two values agree. Leaves that both leave empty don't count. */
export function similarity(a: Json | undefined, b: Json | undefined): number {
  if (Array.isArray(a) && Array.isArray(b)) {
    const scores = matchItems(a, b).map((index, position) => (index < 0 ? 0 : similarity(a[position], b[index])));
    return a.length + b.length === 0 ? 1 : sum(scores) / Math.max(a.length, b.length);
  }
  if (isObject(a) && isObject(b)) {
    const keys = [...new Set([...Object.keys(a), ...Object.keys(b)])].filter(
      (key) => (own(a, key) ?? own(b, key) ?? null) !== null,
    );
    return keys.length === 0 ? 1 : mean(keys.map((key) => similarity(own(a, key), own(b, key))));
  }
  return sameLeaf(a, b) ? 1 : 0;
}

/** For each item of `a`, the index of its counterpart in `b`, or -1. The most alike pairs are matched first. */
export function matchItems(a: Json[], b: Json[]): number[] {
  if (TUPLES.has(a) || TUPLES.has(b)) return a.map((_, index) => (index < b.length ? index : -1));
  // Most items have an equal one, which needs no comparing.
  const equal = groupBy([...b.keys()].reverse(), (index) => leavesOf(b[index]).whole);
  const matches = a.map((item) => equal.get(leavesOf(item).whole)?.pop() ?? -1);
  const taken = new Set(matches);
  const unmatched = () =>
    [[...a.keys()].filter((from) => matches[from] === -1), [...b.keys()].filter((to) => !taken.has(to))] as const;
  const pairUp = (pairs: [from: number, to: number][]) => {
    const scored = pairs.map(([from, to]) => ({ from, to, score: similarity(a[from], b[to]) }));
    for (const { from, to, score } of scored.sort((x, y) => y.score - x.score)) {
      if (score === 0 || matches[from] !== -1 || taken.has(to)) continue;
      matches[from] = to;
      taken.add(to);
    }
  };
  let [left, right] = unmatched();
  if (left.length * right.length > MOST_PAIRS) {
    const holders = right.flatMap((to) => leavesOf(b[to]).each.map((leaf) => ({ leaf, to })));
    const byLeaf = groupBy(holders, ({ leaf }) => leaf);
    const sharing = (from: number) =>
      leavesOf(a[from]).each.flatMap((leaf) =>
        (byLeaf.get(leaf)?.length ?? 0) > MOST_SHARING ? [] : (byLeaf.get(leaf) ?? []),
      );
    pairUp(
      left.flatMap((from) => [...new Set(sharing(from).map(({ to }) => to))].map((to): [number, number] => [from, to])),
    );
    [left, right] = unmatched();
  }
  // What is still left of a long list is matched in order.
  const partnersOf = (place: number) =>
    left.length * right.length > MOST_PAIRS ? right.slice(place, place + 1) : right;
  pairUp(left.flatMap((from, place) => partnersOf(place).map((to): [number, number] => [from, to])));
  return matches;
}

type Leaves = { each: string[]; whole: string };
const LEAVES = new WeakMap<object, Leaves>();

/** Each value inside an item, with the keys that lead to it, and all of them as one text. */
function leavesOf(value: Json | undefined): Leaves {
  if (typeof value !== "object" || value === null) {
    const { key, currency = "", digits = "" } = leafOf(value);
    return { each: [key], whole: JSON.stringify([key, currency, digits]) };
  }
  const known = LEAVES.get(value);
  if (known) return known;
  const isList = Array.isArray(value);
  const parts = Object.entries(value)
    .filter(([, inner]) => isList || inner !== null)
    .map(([key, inner]) => ({ key: isList && !TUPLES.has(value) ? "" : JSON.stringify(key), ...leavesOf(inner) }));
  const leaves = {
    each: parts.flatMap(({ key, each }) => each.map((leaf) => key + leaf)),
    whole: `${isList ? "[" : "{"}${parts.map(({ key, whole }) => key + whole).sort()}}`,
  };
  LEAVES.set(value, leaves);
  return leaves;
}
