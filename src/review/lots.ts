import { createHash } from "node:crypto";
import type { Job } from "./job.js";

/** Three independent random numbers for each row. The rows with the lowest are the ones that are drawn. */
export type Lots = Record<"learn" | "check" | "tie", Float64Array>;

/**
 * A row's lots follow from the seed and its own text alone. So starting again draws the same rows, also with other
 * labels, another output, or a file that was sorted or edited elsewhere.
 */
export function drawLots({ texts, seed }: Pick<Job, "texts" | "seed">): Lots {
  const blank = () => new Float64Array(texts.length);
  const lots = { learn: blank(), check: blank(), tie: blank() };
  const copies = new Map<string, number>();
  for (const [row, text] of texts.entries()) {
    const copy = copies.get(text) ?? 0;
    copies.set(text, copy + 1);
    const digest = createHash("sha256").update(`${seed} ${copy} ${text}`).digest();
    lots.learn[row] = digest.readUIntBE(0, 6);
    lots.check[row] = digest.readUIntBE(6, 6);
    lots.tie[row] = digest.readUIntBE(12, 6);
  }
  return lots;
}

export function lowest(rows: number[], lots: Float64Array, count: number): number[] {
  return rows.toSorted((a, b) => (lots[a] as number) - (lots[b] as number)).slice(0, count);
}
