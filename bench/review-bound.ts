// How often a review's bound and its shares' intervals fail, on made-up files that are hard in different ways.

import { review } from "../src/node.js";
import { mean, range } from "../src/util/lists.js";
import { randomInt, seededRandom } from "../src/util/random.js";
import { isWanted } from "./review-support.js";
import { rounded } from "./support.js";

const [ROWS, RUNS, LABELS] = [500, Number(process.env.SEEDS ?? 1000), ["a", "b", "c"]];

interface Case {
  error?: number;
  confidence(isWrong: boolean, chance: number): number;
  /** Rows are copies of this many texts. */
  texts?: number;
  /** The share of the wrong rows that the reviewer skips. */
  skips?: number;
  /** The texts teach. Their words hint at the right label, or at none. */
  words?: "hinting" | "shuffled";
  /** An earlier file had texts like these, with each label swapped for the next. */
  isMisled?: boolean;
}

const useful = (isWrong: boolean, chance: number) => (isWrong ? 0 : 0.4) + 0.6 * chance;
const CASES: Record<string, Case> = {
  "a useless confidence": { confidence: (_, chance) => chance },
  "a reversed one": { confidence: (isWrong, chance) => 1 - useful(isWrong, chance) },
  "all tied": { confidence: () => 0.9 },
  "repeats of 50 texts": { confidence: useful, texts: 50 },
  "just over the bound": { confidence: () => 0.9, error: 0.07 },
  "a tenth of the wrong rows skipped": { confidence: useful, skips: 0.1 },
  "learned answers": { confidence: (_, chance) => chance, words: "hinting" },
  "learned from shuffled texts": { confidence: (_, chance) => chance, words: "shuffled" },
  "learned from misleading earlier labels": { confidence: (_, chance) => chance, words: "hinting", isMisled: true },
};

function rowsOf({ error = 0.2, confidence, texts = ROWS, skips = 0, words }: Case, file = 0) {
  return range(ROWS).map((row) => {
    const random = seededRandom("review", (row % texts) + file * ROWS);
    const [place, isWrong] = [Math.floor(3 * random() ** 2), random() < error];
    const word = () => {
      const topic = words === "hinting" && random() < 0.5 ? place : randomInt(random, 3);
      return seededRandom("word", topic, randomInt(random, 20))().toString(36).slice(2, 7);
    };
    return {
      question: words ? range(4).map(word).join(" ") : `Text ${row % texts}`,
      // The mistakes lean one way, so the model's own shares are off.
      answer: LABELS[isWrong ? +(place === 0) : place],
      confidence: confidence(isWrong, random()),
      gold: LABELS[place],
      isSkipped: isWrong && random() < skips,
    };
  });
}

export async function run(): Promise<object[]> {
  const table = [];
  for (const [name, one] of Object.entries(CASES)) {
    if (!isWanted(name)) continue;
    const rows = rowsOf(one);
    const swapped = rowsOf(one, 1).map(({ question, gold = "" }) => ({
      question,
      answer: LABELS[(LABELS.indexOf(gold) + 1) % 3],
      answeredBy: "reviewer" as const,
    }));
    const [broken, missed, unread] = [[], [], []] as [number[], number[], number[]];
    for (const seed of range(RUNS)) {
      const done = await review(rows, {
        maxError: 0.05,
        seed,
        similar: one.words !== undefined,
        learnFrom: one.isMisled ? swapped : undefined,
        reviewer: ({ gold, isSkipped }) => (isSkipped ? null : gold),
      });
      broken.push(+(done.certified && done.rows.filter(({ answer, gold }) => answer !== gold).length > 0.05 * ROWS));
      unread.push(1 - (done.read + done.skipped) / ROWS);
      for (const { label, low, high } of done.shares) {
        const truth = rows.filter(({ gold }) => gold === label).length / ROWS;
        missed.push(+(truth < low || truth > high));
      }
    }
    const percent = (values: number[]) => rounded(100 * mean(values));
    table.push({
      file: name,
      "unread, %": percent(unread),
      "bound broken, %": percent(broken),
      "intervals missed, %": percent(missed),
    });
  }
  return table;
}
