import type { Choice } from "../core/question.js";
import { display, tryParseJson } from "../util/json.js";
import { at, range } from "../util/lists.js";
import { statedAnswer } from "./answer-line.js";
import { type Shown, wholeLine } from "./choice.js";
import { asLines } from "./own-words.js";

const NONE =
  /^[*"]*(?:none|nothing|no (?:labels?|options?))(?: of (?:them|these|the \w+))?(?: appl(?:y|ies)| fits?)?[*".]*$|^\[\s*\]$/i;
const SEPARATOR = /([,;|&+\n、，；]|\b(?:and|und|et)\b)/i;
/** A label may hold separators itself, but not more than this many. */
const MOST_PIECES = 8;

/** The choices that a reply lists, in any number. Null if any part of the list is not a choice. */
export function extractLabels(reply: string, shown: Shown): Choice[] | null {
  const read = (span: string, all: string) => listIn([span, ...furtherItems(span, all, shown)].join("\n"), shown);
  const stated = statedAnswer(reply, read, shown.question, true);
  return stated === undefined ? listIn(asLines(reply), shown) : stated;
}

/** The lines after the first that go on with the list. A bullet does so even if it names no choice. */
function furtherItems(first: string, all: string, shown: Shown): string[] {
  const lines = (all.slice(all.indexOf(first) + first.length).split(/\n\s*\n/)[0] ?? "").split("\n").slice(1);
  const end = lines.findIndex((line) => !/^\s*(?:[-*•"\]]|\d+\.)/.test(line) && !wholeLine(line, shown));
  return end < 0 ? lines : lines.slice(0, end);
}

function listIn(text: string, shown: Shown): Choice[] | null {
  const json = tryParseJson(text);
  const whole = Array.isArray(json) ? json.map(display).join("\n") || "[]" : text.trim();
  return itemsIn(whole, shown) ?? (NONE.test(whole) ? [] : null);
}

/** Splits at every separator, and joins pieces again where they make one label, as "terms and conditions" does. */
function itemsIn(text: string, shown: Shown): Choice[] | null {
  const pieces = text.replace(/^[\s*]*\[|\][\s*.]{0,8}$/g, "").split(SEPARATOR);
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
