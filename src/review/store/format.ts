// A store is JSON Lines: a header, and then one line for each entry. Lines are only ever added.
import { z } from "zod";
import { relabelSchema } from "../relabel.js";
import { givenSchema, stepSchema } from "../state.js";

export const FORMAT = "howsure-review";
export const VERSION = 2;

export const headerSchema = z.object({
  format: z.literal(FORMAT),
  version: z.literal(VERSION),
  seed: z.int(),
  /** The columns that its records' ids follow from, besides the question's own. */
  asked: z.array(z.string()),
  /** Names the order of a table that nobody drew a sample from. */
  draw: z.string(),
});

/** An output's name, and its digest once it is in place. */
export const outputSchema = z.object({ type: z.literal("output"), name: z.string(), digest: z.string().optional() });

/** Where its page was last served. A person who works alone has a seat with no name. */
const addressesSchema = z.object({
  port: z.int(),
  seats: z.array(z.object({ reviewer: z.string().optional(), token: z.string().regex(/^[0-9a-f]{32}$/) })),
});

export const entrySchema = z.discriminatedUnion("type", [
  /** `judged` is the `answerPrint` of the model's answer at the time. An answer of null is a skip. A model's has its `prompt`. */
  givenSchema.extend({
    type: z.enum(["label", "second"]),
    id: z.string(),
    answer: z.json(),
    judged: z.string(),
    prompt: z.string().optional(),
  }),
  z.object({ type: z.literal("undo"), id: z.string(), by: givenSchema.shape.by }),
  /** It holds only for the rows and answers with this salt. Its rows are places among the ids in sorted order. */
  stepSchema.extend({ salt: z.string() }),
  relabelSchema,
  outputSchema,
  addressesSchema.extend({ type: z.literal("addresses") }),
]);

export type Header = z.infer<typeof headerSchema>;
export type Entry = z.infer<typeof entrySchema>;
export type Addresses = z.infer<typeof addressesSchema>;
export type Seat = Addresses["seats"][number];
