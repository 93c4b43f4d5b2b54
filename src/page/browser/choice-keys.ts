import type { Form } from "../../review/source.js";
import { kept } from "./draft.js";
import { digitAt } from "./keys.js";

/** Up to this many labels have a digit each, and up to this many numbers are a scale. */
const [FEW, LONGEST_SCALE] = [10, 21];

const numberIn = (label: string) => /^[-+]?\d+(?:\.\d+)?(?![\p{L}\d])/u.exec(label.replace("−", "-"))?.[0];

/**
 * What to press for each label, or undefined where there are too many for that. Among numbers, a key is the number
 * itself. Other labels count from 1, and keep their digits while labels come and go.
 */
export function keysOf({ choices = [], isOpen }: Form): Map<string, string> | undefined {
  const labels = choices.map(({ label }) => label);
  const ledger = kept<string[]>("keys");
  const earlier = (isOpen && ledger.get()) || [];
  const areNumbers = labels.some((label) => numberIn(label) === label.replace("−", "-")) || labels.every(numberIn);
  if (earlier.length === 0 && labels.length > (areNumbers ? LONGEST_SCALE : FEW)) return undefined;
  if (earlier.length === 0 && areNumbers)
    return new Map(labels.map((label) => [label, numberIn(label)?.replace("+", "") ?? ""]));
  const all = [...new Set([...earlier, ...labels])];
  if (isOpen) ledger.set(all);
  return new Map(all.map((label, place) => [label, digitAt(place) ?? ""]));
}
