import { isObject, type Json, own } from "../util/json.js";

/** Undefined stands for a value, or a whole call, that is not there. */
export type Argument = Json | undefined | Argument[] | { [key: string]: Argument };

interface ArgumentField {
  /** As `city` or `stops[0].name`. A list also has `stops.length`. */
  path: string;
  answer: Json;
  /** For each reply, whether it has the same value there. */
  agrees: boolean[];
  /** What the replies that don't agree have there, where that is one value. */
  others?: Json[];
}

/** Marks a reply that lacks what holds the value, so that it doesn't agree even with a value that was left out. */
const UNLIKE = Symbol("unlike");

/**
 * Every argument of a call, with which replies agree on it. A program reads these values, so they must be exactly
 * equal: case, the order of a list and null against nothing all count. Only the order of keys doesn't.
 */
export function compareArguments(given: Argument, replies: (Argument | typeof UNLIKE)[], path = ""): ArgumentField[] {
  if (Array.isArray(given)) {
    const lists = replies.map((reply) => (Array.isArray(reply) ? reply : undefined));
    const agrees = lists.map((list) => list?.filter((item) => item !== undefined).length === given.length);
    const items = given.flatMap((item, place) =>
      compareArguments(
        item,
        lists.map((list) => list?.[place]),
        `${path}[${place}]`,
      ),
    );
    return [{ path: pathTo(path, "length"), answer: given.length, agrees }, ...items];
  }
  if (!isObject(given)) {
    const others = replies.filter((reply) => reply !== given && reply !== UNLIKE && reply !== undefined) as Json[];
    return [{ path, answer: (given ?? null) as Json, agrees: replies.map((reply) => reply === given), others }];
  }
  const keys = new Set([given, ...replies].filter(isObject).flatMap((object) => Object.keys(object)));
  if (keys.size === 0) return [{ path, answer: {}, agrees: replies.map(isObject) }];
  return [...keys].flatMap((key) => {
    const inner = replies.map((reply) => (isObject(reply) ? own(reply, key) : UNLIKE));
    return compareArguments(own(given, key), inner, pathTo(path, key));
  });
}

function pathTo(path: string, key: string): string {
  if (!/^[\p{L}\p{N}_$ -]+$/u.test(key)) return `${path}[${JSON.stringify(key)}]`;
  return path ? `${path}.${key}` : key;
}
