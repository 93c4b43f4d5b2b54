import { display, isObject, keepLongIntegers, tryParseJson } from "../util/json.js";
import { splitList } from "../util/lists.js";

/** Marks around the whole of a reply are decoration, since there is nothing else that they could set it apart from. */
const WRAPPERS = [/^(```|~~~)\w*\n((?:(?!\1).)*)\n\1$/s, /^<(response|output|reply|result)>(.*)<\/\1>$/is];
const ELEMENT = /<([\p{L}_]{1,30})>([^<>]{0,2000})<\/\1>/gu;
/** ">5" is a value, and no quotation. */
const QUOTE_MARK = /^[ \t]{0,8}>(?![ =]*[-\d]) ?/gm;
const QUOTED = new RegExp(
  [
    String.raw`(\x60{3}|~~~|""")[^]*?(?:\1|$(?![^]))`,
    `(?:${QUOTE_MARK.source}|^(?: {4}|\\t)).*`,
    String.raw`<(?!answer>|confidence>)([a-z_]{1,30})(?: [^<>]{0,200})?>[^]{0,2000}?</\2>`,
    ...['""', "''", "``", "“”", "‘’", "„“", "«»", "「」", "『』"].map(
      ([open, close]) => `(?<![a-z\\d])${open}(?=\\S|\\s\\p{L})[^${open}${close}]{0,2000}${close}(?![a-z\\d])`,
    ),
  ].join("|"),
  "gimu",
);

/** A reply without what wraps it. If it is one JSON object or all tags, each field becomes a line "name: value". */
export function asLines(reply: string): string {
  let text = reply.replaceAll("\r\n", "\n").trim();
  if (linesOf(text).every((line) => line.search(QUOTE_MARK) === 0)) text = text.replace(QUOTE_MARK, "");
  for (const wrapper of WRAPPERS) text = wrapper.exec(text)?.[2]?.trim() ?? text;
  // A parse that fails throws, which costs more than all the rest of reading a short reply.
  const json = text.startsWith("{") && tryParseJson(keepLongIntegers(text));
  const tags = text.replace(ELEMENT, "").trim() ? [] : [...text.matchAll(ELEMENT)];
  const fields = isObject(json) ? Object.entries(json) : tags.map(([, name = "", value]) => [name, value] as const);
  return fields.map(([name, value]) => lineOf(name.replaceAll("_", " "), display(value).trim())).join("\n") || text;
}

/** A long field other than the answer may be a copy of the input, so it counts as quoted. */
function lineOf(name: string, value: string): string {
  const isPlain = /^(?:final ?)?answer$/i.test(name) || /^[^\n:]{0,40}$/.test(value);
  return `${name}: ${isPlain ? value : `"""${value.replaceAll('"', "'")}"""`}`;
}

/** The text with all that is quoted or fenced blanked out. Each other character keeps its place. */
export function withoutQuoted(text: string): string {
  return text.replace(QUOTED, (quoted) => quoted.replace(/[^\n]/g, "\uFFFC"));
}

/** Whether the input holds these words too, so that the model may only be repeating them. */
export function isEcho(said: string, input: string): boolean {
  return wordsOf(input).includes(wordsOf(said));
}

/** A text's words alone, with a space on each side of each, to look for whole words in. */
export function wordsOf(text: string): string {
  return ` ${
    text
      .toLowerCase()
      .match(/[\p{L}\p{M}\p{N}]+/gu)
      ?.join(" ") ?? ""
  } `;
}

export function linesOf(text: string): string[] {
  return splitList(text, "\n");
}
