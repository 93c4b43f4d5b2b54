// A file may hold a score for one label, such as a screening model's chance of "include", in place of answers.
import type { Source } from "./source.js";

/** The label and its opposite, where nobody listed any. Each comes twice, as labels do. */
export const labelsAround = (label: string) => [label, label, `not ${label}`, `not ${label}`];

/**
 * Gives each row the answer and the confidence that its score stands for. Scores that are no shares are spread from 0 to 1.
 * Among more than two labels, a low score doesn't say which of the others it is.
 */
export function takeScores({ items, form }: Source, label: string, scores: (number | undefined)[]): void {
  const values = scores.filter((one): one is number => Number.isFinite(one));
  const [least, most] = [values.reduce((a, b) => Math.min(a, b), 0), values.reduce((a, b) => Math.max(a, b), 1)];
  const member = form.choices?.find((choice) => choice.label === label)?.value ?? label;
  const [other, third] = (form.choices ?? []).filter(({ value }) => value !== member).map(({ value }) => value);
  for (const [row, item] of items.entries()) {
    const chance = ((scores[row] ?? Number.NaN) - least) / (most - least);
    if (Number.isNaN(chance)) continue;
    item.answer ??= chance >= 0.5 ? member : third === undefined ? (other ?? null) : null;
    item.confidence = item.answer === member ? chance : 1 - chance;
    if (third !== undefined) item.members = [[[member, chance]]];
  }
}
