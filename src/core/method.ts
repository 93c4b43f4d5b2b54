import { z } from "zod";
import type { Random } from "../util/random.js";
import { LIMITS } from "./limits.js";
import type { Message, Model } from "./model.js";
import { OPERATIONS, READERS, VARIATIONS } from "./names.js";
import type { Answer } from "./question.js";
import { validate } from "./validate.js";

export type Operation = (typeof OPERATIONS)[number];

/** A user's own variation: the wording of variant number `index`. Draw on `random`, so that the seed holds. */
export type CustomVariation = (
  question: string,
  variant: { index: number; random: Random },
) => string | Promise<string>;

/** A user's own reader: one variant's answer, null for none, or chances that sum to at most 1. */
export type CustomReader = (
  variant: { index: number; question: string; choices: string[]; messages: Message[] },
  tools: { model: Model; signal?: AbortSignal },
) => CustomReading | Promise<CustomReading>;
type CustomReading = string | number | boolean | null | { answer: Answer; probability: number }[];

const isFunction = (value: unknown) => typeof value === "function";
export const share = z.number().min(0).max(1);
const count = (max: number) => z.int().min(1).max(max);

const policySchema = z.array(z.strictObject({ operation: z.enum(OPERATIONS), probability: share, magnitude: share }));
/** Steps applied in turn, each with its own probability. */
export type Policy = z.infer<typeof policySchema>;

const stopRuleSchema = z.strictObject({ after: count(LIMITS.n), confidence: share });
/** Stop once at least `after` readings give their answer this confidence. Only labelled rows show what that costs. */
export type StopRule = z.infer<typeof stopRuleSchema>;

export const methodSchema = z.strictObject({
  name: z.string(),
  /** "balanced" is one variant for each position that a choice can take. */
  n: z.union([count(LIMITS.n), z.literal("balanced")], `expected a whole number from 1 to ${LIMITS.n}`),
  vary: z.array(
    z.union(
      [z.enum(VARIATIONS), z.custom<CustomVariation>(isFunction)],
      `expected a function or one of ${VARIATIONS.join(", ")}`,
    ),
  ),
  /** "auto" reads letters where the replies carry log-probabilities, and counts them as votes where not. */
  read: z.union(
    [z.enum(READERS), z.custom<CustomReader>(isFunction)],
    `expected a function or one of ${READERS.join(", ")}`,
  ),
  /** How the readings become a score. All but "mean" score the greedy answer. */
  pool: z.enum(["mean", "entropy", "normalized-entropy", "semantic-entropy", "p-true", "stated", "likelihood"]),

  temperature: z.number().min(0).max(2),
  softmaxTemperature: z.number().positive(),
  /** Raises the choices' mean probabilities to this power, and scales them back to their sum. */
  sharpen: z.number().min(1).max(16).optional(),
  /** Whether votes reason step by step before they answer. */
  reasoning: z.boolean(),
  maxTokens: count(1_000_000).optional(),

  magnitude: share,
  /** How many operations RandAugment applies. */
  operations: count(10),
  policies: z.array(policySchema).min(1).optional(),
  /** What back-translation goes through. */
  language: z.string().min(1),
  protect: z.boolean(),
  /** Edit no words in a question that isn't English. */
  englishOnly: z.boolean(),

  /** In place of the built-in ones. */
  templates: z.array(z.string().includes("{question}", "a template needs a {question} slot")).min(1).optional(),
  /** Makes the ensemble a grid: each order is shown in this many templates. By default, each variant has its own of both. */
  templateCount: count(LIMITS.n).optional(),
  /** How many examples a prompt shows. */
  shots: z.int().min(0).max(100),

  /** With more choices than this, a shortlist is made first. */
  shortlistAbove: z.int().min(2).optional(),
  shortlist: z.int().min(2).max(20),
  /** Turns an open question into a choice between the model's own candidates. */
  propose: z.enum(["distinct", "sampled"]).optional(),
  candidates: count(19),
  /** Which pairs of free-text answers a judge compares: all, those that share a word, or none. */
  group: z.enum(["all", "overlapping", "spelling"]),
  noneOfThese: z.boolean(),

  /**
   * "decided" stops once no remaining reading could change the answer or the decision. With `agree`, that many variants
   * are read first, and the rest only if those disagree. With `lead`, reading stops from halfway on, once the best
   * answer's probabilities add up to that much more than any other's. A rule comes from `tune`.
   */
  stop: z
    .union(
      [
        z.literal("decided"),
        z.strictObject({ agree: count(LIMITS.n) }),
        z.strictObject({ lead: z.number().positive() }),
        stopRuleSchema,
      ],
      'expected "decided", {agree}, {lead}, or a rule from tune',
    )
    .optional(),
  /** Splits a long answer into claims, and checks each against the context or the other variants' answers. */
  claims: z.boolean().optional(),
  /** A field whose value is not in the context gets a confidence of 0. */
  sourced: z.boolean().optional(),
  /** Switches off everything that the papers don't have. */
  asPublished: z.boolean(),
});

/** Plain data, apart from a user's own functions. A new field must be optional, since saved profiles lack it. */
export type Method = z.infer<typeof methodSchema>;

/** The whole method, with a default for each field that neither the preset nor the user's settings give. */
export function completeMethod(preset: Partial<Method>, settings: Partial<Method>): Method {
  const defaults: Method = {
    name: "auto",
    n: 5,
    vary: [],
    read: "vote",
    pool: "mean",
    temperature: 0.7,
    softmaxTemperature: 1,
    reasoning: true,
    magnitude: 0.2,
    operations: 2,
    language: "French",
    protect: !settings.asPublished,
    englishOnly: false,
    shots: 4,
    shortlist: 4,
    candidates: 5,
    group: "all",
    noneOfThese: true,
    asPublished: false,
  };
  return validate(methodSchema, { ...defaults, ...preset, ...settings }, "The method");
}

/** A preset's name, or settings on top of the preset that `name` gives (by default, `auto`). */
export type MethodSpec = string | Partial<Method>;

export function holdsFunction({ vary, read }: Method): boolean {
  return [...vary, read].some((part) => typeof part === "function");
}
