import { inputError, option, quote } from "../core/errors.js";
import type { Json } from "../core/json.js";
import { isObject } from "../core/json.js";
import { LETTERS } from "../core/limits.js";
import { groupBy, maxBy } from "../core/lists.js";
import { cellText } from "./items.js";
import { parseCell } from "./python.js";
import type { Item } from "./row.js";
/** A labelled row, with its right answer as the file has it. */
export interface Entry {
  item: Item;
  key: Json | undefined;
  place: string;
  group?: string;
}

/** The accepted forms that a cell gives. A list gives several, and so do the objects of SQuAD and of TriviaQA. */
export function formsOf(key: Json, { positions = [] }: Item): Json[] {
  const parsed = typeof key === "string" && positions.length === 0 ? parseCell(key) : undefined;
  // As text, "[1, 2]" and "{}" are more likely an answer than a list of them.
  const isListed = Array.isArray(parsed)
    ? parsed.every((form) => typeof form === "string" || textsIn(form))
    : textsIn(parsed);
  return [isListed ? (parsed as Json) : key].flat().flatMap((form) => {
    if (!isObject(form)) return form;
    const texts = textsIn(form);
    if (texts) return texts;
    throw inputError(`Its right answer is an object with no text in it. Give plain answers, or a ${option("schema")}.`);
  });
}

function textsIn(value: Json | undefined): Json[] | undefined {
  const texts = isObject(value) ? [value.text, value.value, value.aliases].filter((part) => part != null) : [];
  return texts.length > 0 ? (texts.flat() as Json[]) : undefined;
}

/** The labels in a cell that may hold several. */
function labelsIn(key: Json | undefined): string[] {
  const list = typeof key === "string" ? (parseCell(key) ?? key.split(/[;|\n]/.test(key) ? /[;|\n]/ : ",")) : key;
  return [list]
    .flat()
    .map(cellText)
    .filter((label) => label && label.toLowerCase() !== "none");
}

/** Spellings that differ only in case, in a final full stop or in how an accent is encoded are one label. */
function spellingOf(label: string): string {
  return label.normalize().toLowerCase().replace(/\.$/, "");
}

/** The distinct keys of a file whose rows have no choices of their own, each in its commonest spelling. */
export function labelsOf(
  entries: Entry[],
  multiple: boolean,
  onNotice?: (message: string) => void,
): string[] | undefined {
  if (entries.some(({ item }) => item.input.choices || item.expected)) return undefined;
  const several = entries.find(({ key }) => !multiple && /[;|]|^\[.*\]$/s.test(cellText(key)));
  if (several) {
    throw inputError(
      `The label of ${several.place}, ${quote(several.key)}, looks like a list. Set ${option("multiple")} if several can apply, or else give the labels yourself.`,
    );
  }
  const written = entries.flatMap(({ key }) => (multiple ? labelsIn(key) : cellText(key) || []));
  const labels = [...groupBy(written, spellingOf).values()].map((group) => {
    const spellings = [...groupBy(group, (label) => label.normalize())];
    const [commonest = ""] = maxBy(spellings, ([, { length }]) => length) ?? [];
    if (spellings.length > 1)
      onNotice?.(`${spellings.map(([label]) => quote(label)).join(" and ")} were taken as one label.`);
    return commonest;
  });
  return labels.sort();
}

/** Whether keys give a choice's text, letter or number is decided for the whole file, since one row can't show it. */
export function keyResolver(entries: Entry[], name: string): (key: Json, item: Item) => Json {
  const keyed = entries
    .filter(({ item, key }) => item.positions?.length && !item.expected && cellText(key) && !Array.isArray(key))
    .map(({ item, key }) => ({ key: cellText(key), positions: item.positions ?? [] }));
  const most = (test: (entry: (typeof keyed)[number]) => boolean) => keyed.filter(test).length * 2 > keyed.length;
  const byPosition = (positionOf: (key: string) => number) => (key: Json, item: Item) =>
    item.positions?.length ? item.positions[positionOf(cellText(key))] || `key ${cellText(key)}` : key;

  if (keyed.every(({ key, positions }) => positions.includes(key))) return (key) => key;
  if (keyed.every(({ key }) => /^[a-z]$/i.test(key))) return byPosition((key) => LETTERS.indexOf(key.toUpperCase()));
  if (!keyed.every(({ key }) => /^\d+(?:\.0)?$/.test(key)) || most(({ key, positions }) => positions.includes(key)))
    return (key) => key;
  const fromZero = keyed.some(({ key }) => Number(key) === 0);
  if (fromZero || keyed.some(({ key, positions }) => Number(key) === positions.length)) {
    return byPosition((key) => Number(key) - (fromZero ? 0 : 1));
  }
  throw inputError(
    `${name} gives its answers as numbers, and nothing shows whether they count from 0 or 1. Use letters or the choices' text.`,
  );
}
