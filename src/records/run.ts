import { z } from "zod";
import { methodSchema, share } from "../core/method.js";
import type { PoolPlan } from "../core/plan.js";
import type { Answer } from "../core/question.js";
import type { Evidence } from "../core/result.js";
import { parseStored } from "../core/validate.js";
import type { Json } from "../util/json.js";

/** This is not `z.json()`, which would walk every value of a large run for nothing. */
const json = z.custom<Json>();

/** `question` is absent where it is the row's own. */
type SavedVariant = Pick<Evidence, "choices" | "reply" | "reading" | "model" | "stated" | "outputTokens"> & {
  question?: string;
};

/** Variants are most of a run, so they are checked by hand: a schema would copy them all. */
function isVariant(value: unknown): boolean {
  const { choices, reply, reading } = Object(value);
  const isReading = Array.isArray(reading) && reading.every((entry) => typeof entry?.probability === "number");
  return Array.isArray(choices) && (reply === null || typeof reply === "string") && isReading;
}

const outcomeSchema = z.object({
  /** Null if there was none, which counts as wrong. Absent in a table that doesn't give it. */
  answer: json.optional(),
  confidence: share,
  correct: z.boolean(),
  decision: z.enum(["accept", "review"]).optional(),
  certified: z.boolean().optional(),
  ambiguity: z.number().optional(),
  /** Similar rows or learned weights had a part in the score, so pooling the readings again would not give it. */
  isRanked: z.boolean().optional(),
  escalated: z.boolean().optional(),
  /** A reply gave no confidence that could be read. */
  confidenceUnread: z.boolean().optional(),
  /** The answer was the user's, so it stays when the readings are pooled again. */
  given: z.boolean().optional(),
  /** A none-of-these choice that wins keeps its probability. */
  asPublished: z.boolean().optional(),
  /** The power that the mean was raised to. */
  sharpen: z.number().optional(),
  /** Which of the answers in the readings are right, so that other ensembles can be graded with no new call. */
  rightAnswers: z.array(json).optional(),
  variants: z
    .custom<SavedVariant[]>(
      (value) => Array.isArray(value) && value.every(isVariant),
      "expected variants with readings",
    )
    .optional(),
  fields: z.record(z.string(), z.object({ confidence: share, correct: z.boolean() })).optional(),
  /** Each claim, or each field that was looked for in the source, with the passages that bear on it. */
  checks: z
    .array(z.object({ text: z.string(), confidence: share, verdict: z.string(), passages: z.array(z.string()) }))
    .optional(),
  /** What it costs without a cache. */
  cost: z.object({ calls: z.number(), tokens: z.number(), dollars: z.number().nullable().optional() }).optional(),
});

const runSchema = z.object({
  format: z.literal("howsure-run"),
  version: z.literal(1),
  /** The data's name. */
  source: z.string().optional(),
  created: z.string().optional(),
  model: z
    .object({
      id: z.string(),
      servedBy: z.array(z.string()),
      panel: z.array(z.string()).optional(),
      escalate: z.string().optional(),
    })
    .optional(),
  seeds: z.array(z.number()).optional(),
  grading: z.string().optional(),
  /** What the profile that made the decisions promises. */
  bound: z.object({ maxError: share, certainty: share }).optional(),
  /** The threshold that made the decisions, if one was given. */
  threshold: share.optional(),
  /** The first is the baseline. `settings` is absent for a table, and for a method that holds a function. */
  methods: z
    .array(
      z.object({
        name: z.string(),
        scale: z.enum(["raw", "calibrated", "rank"]),
        settings: methodSchema.optional(),
        /** How much similar rows could tell. */
        similar: share.optional(),
      }),
    )
    .min(1),
  warnings: z.array(z.object({ code: z.string(), message: z.string() })).optional(),
  rows: z.array(
    z.object({
      place: z.string(),
      question: z.string().optional(),
      expected: json.optional(),
      group: z.string().optional(),
      /** An earlier row asks the same question, so this one is no further evidence on the bound. */
      isRepeat: z.boolean().optional(),
      /** For each method, one for each seed. A failed call is an error, never a score. */
      outcomes: z.array(z.array(z.union([z.object({ error: z.string() }), outcomeSchema]))),
    }),
  ),
});

/** What `eval` saves: the settings and every reading. */
export type Run = z.infer<typeof runSchema>;
export type GradedAnswer = z.infer<typeof outcomeSchema>;

/** What an outcome must store of its plan, so that `poolingOf` can pool its readings again. */
export function storedPooling({ given, ratesRejection, sharpen }: PoolPlan): Partial<GradedAnswer> {
  return { given: given !== undefined || undefined, asPublished: ratesRejection || undefined, sharpen };
}

export function poolingOf({ answer, given, asPublished, sharpen }: GradedAnswer): Omit<PoolPlan, "kind"> {
  return { given: given ? (answer as Answer) : undefined, ratesRejection: asPublished, sharpen };
}

export function parseRun(value: unknown, what = "The run"): Run {
  return parseStored(runSchema, value, "howsure-run", what);
}
