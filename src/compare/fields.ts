import type { FieldResult } from "../core/result.js";
import { isObject, type Json, type JsonObject, own } from "../util/json.js";
import { at, groupBy, maxBy, sum } from "../util/lists.js";
import { sameLeaf } from "./field-values.js";
import { matchItems } from "./list-items.js";

interface FieldAgreement {
  /** As `vendor.name` or `items[0].price`. A list also has `items.length`. */
  path: string;
  /** The keys and positions that lead to it. */
  steps: (string | number)[];
  answer: Json;
  /** For each reply, whether it has the same value there. */
  agrees: boolean[];
  /** What the replies that don't agree have there, if anything. */
  others: Json[];
  /** It is a list's length, and no value that the model wrote. */
  isLength?: true;
}

/** Marks a reply that has nothing to compare, such as one that lacks the list item. It agrees with nothing. */
const ABSENT = Symbol("absent");
type Counterpart = Json | undefined | typeof ABSENT;

/** One reply's value for a field, and the weight of that reply. */
export interface Weighted<T = Json | undefined> {
  value: T;
  weight: number;
}

/** The answer that takes each field's value with the most weight, and each list item that has half of the weight. */
export function consensus(votes: Weighted[]): Json {
  const objects = votes.filter((vote): vote is Weighted<JsonObject> => isObject(vote.value));
  const lists = votes.filter((vote): vote is Weighted<Json[]> => Array.isArray(vote.value));
  const leaves = votes.filter(({ value }) => typeof value !== "object" || value === null);
  const values = leaves.map(({ value }) => value);
  const support = (value: Json | undefined) => weightOf(leaves.filter((other) => sameLeaf(value, other.value, values)));
  const leaf = maxBy(leaves, ({ value }) => support(value))?.value ?? null;
  if (objects.length > 0 && weightOf(objects) >= Math.max(weightOf(lists), support(leaf))) {
    const keys = new Set(objects.flatMap(({ value }) => Object.keys(value)));
    const fieldOf = (key: string) =>
      consensus(objects.map(({ value, weight }) => ({ value: own(value, key), weight })));
    return Object.fromEntries([...keys].map((key) => [key, fieldOf(key)]));
  }
  return lists.length > 0 && weightOf(lists) >= support(leaf) ? consensusList(lists) : leaf;
}

export function weightOf(votes: Weighted[]): number {
  return sum(votes.map(({ weight }) => weight));
}

function consensusList(lists: Weighted<Json[]>[]): Json[] {
  const groups: Weighted<Json>[][] = [];
  for (const { value: list, weight } of lists) {
    const matches = matchItems(
      list,
      groups.map((group) => at(group, 0).value),
    );
    for (const [position, value] of list.entries()) {
      const group = groups[at(matches, position)];
      if (group) group.push({ value, weight });
      else groups.push([{ value, weight }]);
    }
  }
  return groups.filter((group) => weightOf(group) * 2 >= weightOf(lists) - 1e-9).map(consensus);
}

/** Every field of `answer`, and of the replies where it lacks one, with which replies agree on it. */
export function compareFields(
  answer: Json | undefined,
  replies: Counterpart[],
  path = "",
  steps: FieldAgreement["steps"] = [],
): FieldAgreement[] {
  const within = (key: string) =>
    /^[\p{L}\p{N}_$ -]+$/u.test(key) ? (path ? `${path}.${key}` : key) : `${path}[${JSON.stringify(key)}]`;
  const keys = isObject(answer)
    ? new Set([answer, ...replies].filter(isObject).flatMap((object) => Object.keys(object)))
    : [];
  if (isObject(answer) && [...keys].length > 0) {
    return [...keys].flatMap((key) => {
      const inner = replies.map((reply) => (isObject(reply) ? own(reply, key) : reply == null ? null : ABSENT));
      return compareFields(own(answer, key), inner, within(key), [...steps, key]);
    });
  }
  if (Array.isArray(answer)) {
    const lists = replies.map((reply) => (Array.isArray(reply) ? reply : reply == null ? [] : undefined));
    const matches = lists.map((list) => matchItems(answer, list ?? []));
    const items = answer.flatMap((item, position) => {
      const counterparts = lists.map((list, index) => {
        const match = at(at(matches, index), position);
        return list && match >= 0 ? list[match] : ABSENT;
      });
      return compareFields(item, counterparts, `${path}[${position}]`, [...steps, position]);
    });
    // Without this field, a list that dropped an item would look as sure as a whole one.
    return [
      {
        path: within("length"),
        steps,
        isLength: true,
        answer: answer.length,
        agrees: lists.map((list) => list?.length === answer.length),
        others: lists.flatMap((list) => (list && list.length !== answer.length ? list.length : [])),
      },
      ...items,
    ];
  }
  const agrees = replies.map((reply) => reply !== ABSENT && sameLeaf(answer, reply, replies));
  const others = replies.flatMap((reply, index) => (reply === ABSENT || agrees[index] ? [] : [reply ?? null]));
  return [{ path, steps, answer: answer ?? null, agrees, others }];
}

/** The `others` of a field's result. A whole object or list in a field's place is no value to offer for it. */
export function commonest(values: Json[]): Pick<FieldResult, "others"> {
  const plain = values.filter((value) => value === null || typeof value !== "object");
  const groups = [...groupBy(plain, (value) => value)].sort(([, a], [, b]) => b.length - a.length);
  return groups.length > 0 ? { others: groups.slice(0, 3).map(([value]) => value) } : {};
}

export function sameFields(a: Json, b: Json): boolean {
  return compareFields(a, [b]).every(({ agrees }) => agrees[0]);
}
