// Tells whether a column of answers holds labels, and which of its values are none.
import { labelKey } from "../../core/labels.js";
import { statedAnswer } from "../../parse/answer-line.js";
import { groupBy, sum } from "../../util/lists.js";
import { failureTest } from "./failures.js";

const LONGEST_LABEL = 100;
/** A value on fewer rows than this share may be a stray reply. */
const STRAY = 0.05;

/** "billing", from "Label: billing" or "**billing**". */
function undressed(text: string): string {
  const stated = text.includes(":") && !text.includes("\n") && statedAnswer(text, (span) => span);
  return (stated || text).replace(/^(\*{1,2}|`|")(\S.*?)\1\.?$/, "$2");
}

const wordsIn = (text: string) => text.split(/\s+/).length;

/**
 * Each text as the label that it is, or "" for one that is none: a failure, or a reply in a sentence. Undefined if they
 * are free text. Labels are short, and most of them are given more than once.
 */
export function labelsAmong(texts: string[]): string[] | undefined {
  const counts = new Map([...groupBy(texts.filter(Boolean), String)].map(([text, { length }]) => [text, length]));
  const isFailure = failureTest(counts);
  const answered = [...counts].filter(([text]) => !isFailure(text) && !isFailure(undressed(text)));
  const short = answered.filter(([text]) => text.length <= LONGEST_LABEL);
  const groups = groupBy(short, ([text]) => labelKey(undressed(text)));
  const sizes = new Map([...groups].map(([key, group]) => [key, sum(group.map(([, count]) => count))]));
  const total = sum(answered.map(([, count]) => count));
  const repeated = sum([...sizes.values()].filter((size) => size > 1));
  if (total === 0 || repeated * 2 < total) return undefined;

  const lengths = [...sizes].flatMap(([key, size]) => Array<number>(size).fill(wordsIn(key))).sort((a, b) => a - b);
  const usual = lengths[Math.floor(0.75 * lengths.length)] ?? 1;
  function isStray(key: string): boolean {
    const size = sizes.get(key) ?? 0;
    if (size > Math.max(1, STRAY * total)) return false;
    const parts = key.split(/ ?[,;|/] ?| (?:or|and) /);
    const isSeveral = parts.length > 1 && parts.every((part) => (sizes.get(part) ?? 0) > size);
    const isDressed = (sizes.get(/^[\p{L} ]+: (.+)$/u.exec(key)?.[1] ?? "") ?? 0) > 3 * size;
    return isSeveral || isDressed || wordsIn(key) > 2 * usual + 1;
  }
  const labels = new Map(
    [...groups].flatMap(([key, group]) =>
      isStray(key) ? [] : group.map(([text]) => [text, undressed(text)] as const),
    ),
  );
  return texts.map((text) => labels.get(text) ?? "");
}
