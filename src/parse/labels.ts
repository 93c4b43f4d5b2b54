import { display, isObject } from "../core/json.js";
import { at, range } from "../core/lists.js";
import type { Choice } from "../core/question.js";
import { statedAnswer, withVerdictAsAnswer } from "./answer-line.js";
import { wholeLine } from "./choice.js";
import { extractJson } from "./json.js";
import type { Shown } from "./mention.js";

const NONE =
  /^\W*(?:none|nothing|no (?:labels?|options?))(?: of (?:them|these|the \w+))?(?: appl(?:y|ies)| fits?)?\W*$|^\W*\[\s*\]\W*$/i;
const SEPARATOR = /(\s*(?:[,;|&+\n、，；]|\band\b|\bund\b|\bet\b)\s*)/i;
/** What follows these explains the list or says what is not in it. */
const AFTERWORD = /,? (?:but not|not|because|since)\b.*|(?<=[a-z]{2})\. +[A-Z].*/;
const CHECKBOX = /\[[ x]\] *[\p{L}\p{N}]/iu;
const DENIED = /\((?:no|false|not applicable|n\/a|does(?: not|n't) apply)\)/i;
/** A label may hold separators itself, but not more than this many. */
const MOST_PIECES = 8;

/** The choices that a reply lists, in any number. Null if any part of the list is not a choice. */
export function extractLabels(reply: string, shown: Shown): Choice[] | null {
  const text = withVerdictAsAnswer(reply);
  const stated = statedAnswer(text, (span, all) => listIn([span, ...furtherItems(span, all, shown)].join("\n"), shown));
  return stated === undefined ? listIn(text, shown) : stated;
}

/** The lines after the first that go on with the list. A bullet does so even if it names no choice. */
function furtherItems(first: string, all: string, shown: Shown): string[] {
  const lines = (all.slice(all.indexOf(first) + first.length).split(/\n\s*\n/)[0] ?? "").split("\n").slice(1);
  const end = lines.findIndex((line) => !/^\s*(?:[-*•"\]]|\d+\.)/.test(line) && !wholeLine(line, shown));
  return end < 0 ? lines : lines.slice(0, end);
}

function listIn(text: string, shown: Shown): Choice[] | null {
  if (CHECKBOX.test(text) || DENIED.test(text)) return tickedIn(text, shown);
  const json = extractJson(text);
  const listed = isObject(json) && Object.keys(json).length === 1 ? Object.values(json)[0] : json;
  const whole = Array.isArray(listed) ? listed.map(display).join("\n") || "[]" : text.trim();
  const found = itemsIn(whole, shown) ?? itemsIn(whole.replace(/ \([^()]*\)/g, "").replace(AFTERWORD, ""), shown);
  return found ?? (NONE.test(whole.replace(AFTERWORD, "")) ? [] : null);
}

/** A reply that goes through the labels and marks each. Null unless every one of them is marked. */
function tickedIn(text: string, shown: Shown): Choice[] | null {
  const items = text.split(/[\n,;]/).filter((item) => /\p{L}/u.test(item));
  const marks = items.map((item) => /\[([ x])\]|\((yes|no)\)/i.exec(item));
  if (marks.includes(null)) return null;
  const ticked = items.flatMap((item, index) =>
    /x|yes/i.test(marks[index]?.[0] ?? "") ? item.replace(marks[index]?.[0] ?? "", "") : [],
  );
  return ticked.length === 0 ? [] : itemsIn(ticked.map((item) => item.replace(/^\W+/, "").trim()).join("\n"), shown);
}

/** Splits at every separator, and joins pieces again where they make one label, as "terms and conditions" does. */
function itemsIn(text: string, shown: Shown): Choice[] | null {
  const pieces = text.replace(/^[\s*]*\[|\][\s*.]*$/g, "").split(SEPARATOR);
  const found: Choice[] = [];
  for (let start = 0; start < pieces.length; start += 2) {
    if (!/[\p{L}\p{N}]/u.test(at(pieces, start))) continue;
    const named = (end: number) =>
      wholeLine(
        pieces
          .slice(start, end + 1)
          .join("")
          .replace(/^\s*\d+\. /, "")
          .trim(),
        shown,
      );
    const end = range(MOST_PIECES)
      .map((more) => start + 2 * more)
      .findLast((last) => last < pieces.length && named(last));
    if (end === undefined) return null;
    found.push(named(end) as Choice);
    start = end;
  }
  return found.length > 0 ? found : null;
}
