// The parts of a profile that change the raw score itself. An older release would ignore them, so they make it version 2.
import { z } from "zod";
import { share } from "../core/method.js";

const viewSchema = z.object({
  /** For character n-grams: a byte for each bucket. Without it, the view is of embeddings. */
  rarity: z.base64().optional(),
  sharpness: z.number().min(0),
  /** For each answer: how many rows its sum holds, and the largest value in that sum. */
  counts: z.array(z.int().min(0)),
  largest: z.array(z.number().min(0)),
  /** A signed byte for each value: 127 times the root of its share of the largest. */
  sums: z.base64(),
});

const bytesIn = (base64: string) => Math.floor((base64.replace(/=+$/, "").length * 3) / 4);

export const centresSchema = z
  .object({
    answers: z.array(z.string()).min(2),
    /** For each answer, the hashes of its rows' texts, parted by spaces, so that a row is no support for itself. */
    rows: z.array(z.string()),
    views: z.array(viewSchema).min(1),
    strength: share,
    usualSupport: z.number(),
    readsContext: z.boolean(),
    embedder: z.string().optional(),
  })
  .refine(({ answers: { length }, rows, views, embedder }) => {
    const fits = ({ rarity, counts, largest, sums }: z.infer<typeof viewSchema>) =>
      [rows, counts, largest].every((list) => list.length === length) &&
      (rarity ? bytesIn(sums) === bytesIn(rarity) * length : embedder && bytesIn(sums) % length === 0);
    return views.every(fits);
  }, "its centres are not whole");
export type StoredCentres = z.infer<typeof centresSchema>;

const memberSchema = z.object({
  /** The mean and the spread of the log-odds of its confidence, by which that is put on a common scale. */
  usual: z.number(),
  spread: z.number().positive(),
  /** What an answer gains if this member gives it, for each unit of its confidence then, and if it gives another. */
  backs: z.number(),
  sure: z.number(),
  against: z.number(),
});

/** Each adds to the log-odds that an answer is right. */
export const weightsSchema = z.object({
  intercept: z.number(),
  members: z.array(memberSchema).min(1),
  similar: z.number(),
  answers: z.array(z.tuple([z.string(), z.number()])),
});
export type Weights = z.infer<typeof weightsSchema>;
