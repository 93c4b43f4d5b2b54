import { clip, counted } from "../util/format.js";
import { groupBy } from "../util/lists.js";

/** One way in which the model's answers were corrected. A common one shows which label's definition to mend. */
export interface Correction {
  from: string;
  to: string;
  count: number;
  /** The text of one such row. */
  example: string;
}

const MOST = 5;

/** The commonest first. `rows` are those whose label is another than the model's answer. */
export function commonestCorrections(rows: Omit<Correction, "count">[]): Correction[] {
  const groups = [...groupBy(rows, ({ from, to }) => JSON.stringify([from, to])).values()];
  return groups
    .sort((a, b) => b.length - a.length)
    .slice(0, MOST)
    .flatMap(([first, ...others]) =>
      first ? { ...first, count: others.length + 1, example: clip(first.example.replace(/\s+/g, " "), 160) } : [],
    );
}

export function correctionText({ from, to, count, example }: Correction): string {
  return `${from} became ${to} on ${counted(count, "row")}${example && `, as in ${JSON.stringify(example)}`}`;
}
