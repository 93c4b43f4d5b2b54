// A store of version 1 knew its rows by their numbers, so it can be migrated only beside the file that it was made for.

import { createHash } from "node:crypto";
import { z } from "zod";
import { inputError } from "../../core/errors.js";
import { validate } from "../../core/validate.js";
import type { FileSource } from "../file/open.js";
import type { Kept } from "../review.js";
import { ERROR } from "../targets/error-check.js";
import { type Entry, outputSchema } from "./format.js";
import { parseEntries } from "./store.js";

const row = z.int().min(0);
/** Of the rows' questions and answers, and of all their cells. */
const digests = { questions: z.string(), cells: z.string() };
const headerSchema = z.object({ seed: z.int(), ...digests });
const entrySchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("round"), rows: z.array(row), unread: z.number().optional() }),
  z.object({ type: z.literal("freeze"), order: z.array(row), check: z.array(row), unread: z.number() }),
  z.object({ type: z.literal("label"), row, answer: z.json() }),
  z.object({ type: z.literal("undo"), row }),
  z.object({ type: z.literal("grown"), ...digests }),
  outputSchema,
]);

/** How many rows from the start have this digest. A sample may have grown at its end. */
function rowsWithDigest({ items, written }: FileSource, digest: string): number {
  const start = createHash("sha256");
  // That version showed no file of an exchange, and took a row with a form of its own for text.
  const print = (
    { question, context, history, turns, files, choices, form, answer }: (typeof items)[number],
    row: number,
  ) => JSON.stringify([question, context, history, turns ? [] : files, choices, form ? written[row] || null : answer]);
  return items.findIndex((item, row) => start.update(print(item, row)).copy().digest("hex") === digest) + 1;
}

/** `entryMaker` gives the function that stores an event, in a review with that seed. */
export function fromVersion1(
  path: string,
  [first, ...lines]: unknown[],
  source: FileSource,
  entryMaker: (seed: number) => (event: Kept) => Entry,
): { seed: number; entries: Entry[] } {
  const header = validate(headerSchema, first, path);
  const old = parseEntries(entrySchema, lines, path);
  const { seed } = header;
  if (!old.some(({ type }) => type === "label")) return { seed, entries: [] };
  const { questions, cells } = old.findLast((entry) => entry.type === "grown") ?? header;
  const known = cells === source.digest ? source.items.length : rowsWithDigest(source, questions);
  if (known === 0)
    throw inputError(
      `An earlier howsure saved the labels in ${path} by row number, and ${source.name} has changed since. Run this command once on the file as it was, and the labels will follow any change after that. Or move ${path} away to start afresh.`,
    );
  const toEntry = entryMaker(seed);
  const entries = old.flatMap((entry, index): Entry | [] => {
    if (entry.type === "output") return entry;
    if (entry.type === "undo") return toEntry(entry);
    if (entry.type === "label") return toEntry({ ...entry, by: "person" });
    if (entry.type === "grown" || known < source.items.length) return [];
    const step = { ...entry, type: "step" as const, target: ERROR };
    if (entry.type === "round") return toEntry({ ...step, rows: entry.rows, isRandom: index === 0 });
    return toEntry({ type: "step", target: ERROR, rows: entry.check, order: entry.order, unread: entry.unread });
  });
  return { seed, entries };
}
