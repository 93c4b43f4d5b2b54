import { isObject, type Json, own } from "../core/json.js";
import { at, maxBy } from "../core/lists.js";
import { matchItems, sameLeaf } from "./field-values.js";

interface FieldAgreement {
  /** As `vendor.name` or `items[0].price`. A list also has `items.length`. */
  path: string;
  answer: Json;
  /** For each reply, whether it has the same value there. */
  agrees: boolean[];
}

/** Marks a reply that has nothing to compare, such as one that lacks the list item. It agrees with nothing. */
const ABSENT = Symbol("absent");
type Counterpart = Json | undefined | typeof ABSENT;

/** The answer that takes each field's commonest value, and each list item that most of the replies have. */
export function consensus(values: (Json | undefined)[]): Json {
  const objects = values.filter(isObject);
  const lists = values.filter((value) => Array.isArray(value));
  const leaves = values.filter((value) => typeof value !== "object" || value === null);
  const support = (value: Json | undefined) => leaves.filter((other) => sameLeaf(value, other)).length;
  const leaf = maxBy(leaves, support) ?? null;
  if (objects.length >= Math.max(1, lists.length, support(leaf))) {
    const keys = new Set(objects.flatMap((object) => Object.keys(object)));
    return Object.fromEntries([...keys].map((key) => [key, consensus(objects.map((object) => own(object, key)))]));
  }
  return lists.length >= Math.max(1, support(leaf)) ? consensusList(lists) : leaf;
}

function consensusList(lists: Json[][]): Json[] {
  const groups: Json[][] = [];
  for (const list of lists) {
    const matches = matchItems(
      list,
      groups.map((group) => at(group, 0)),
    );
    for (const [position, item] of list.entries()) {
      const group = groups[at(matches, position)];
      if (group) group.push(item);
      else groups.push([item]);
    }
  }
  return groups.filter((group) => group.length * 2 >= lists.length).map(consensus);
}

/** Every field of `answer`, and of the replies where it lacks one, with which replies agree on it. */
export function compareFields(answer: Json | undefined, replies: Counterpart[], path = ""): FieldAgreement[] {
  const within = (key: string) =>
    /^[\p{L}\p{N}_$ -]+$/u.test(key) ? (path ? `${path}.${key}` : key) : `${path}[${JSON.stringify(key)}]`;
  const keys = isObject(answer)
    ? new Set([answer, ...replies].filter(isObject).flatMap((object) => Object.keys(object)))
    : [];
  if (isObject(answer) && [...keys].length > 0) {
    return [...keys].flatMap((key) => {
      const inner = replies.map((reply) => (isObject(reply) ? own(reply, key) : reply == null ? null : ABSENT));
      return compareFields(own(answer, key), inner, within(key));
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
      return compareFields(item, counterparts, `${path}[${position}]`);
    });
    // Without this field, a list that dropped an item would look as sure as a whole one.
    return [
      { path: within("length"), answer: answer.length, agrees: lists.map((list) => list?.length === answer.length) },
      ...items,
    ];
  }
  return [
    {
      path,
      answer: answer ?? null,
      agrees: replies.map((reply) => reply !== ABSENT && sameLeaf(answer, reply)),
    },
  ];
}

export function sameFields(a: Json, b: Json): boolean {
  return compareFields(a, [b]).every(({ agrees }) => agrees[0]);
}
