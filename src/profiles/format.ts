import { z } from "zod";
import { methodSchema, share } from "../core/method.js";
import { ANSWER_TYPES } from "../core/names.js";
import { parseStored } from "../core/validate.js";
import { centresSchema, weightsSchema } from "./ranking.js";

const calibratorSchema = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("platt"), slope: z.number().positive(), intercept: z.number() }),
  z.object({
    kind: z.literal("isotonic"),
    /** Raw and calibrated confidence, joined by straight lines. */
    points: z
      .array(z.tuple([share, share]))
      .min(2)
      .refine(
        (points) =>
          points.every(([x, y], index) => x > (points[index - 1]?.[0] ?? -1) && y >= (points[index - 1]?.[1] ?? 0)),
        "the points must rise",
      ),
  }),
]);
export type Calibrator = z.infer<typeof calibratorSchema>;

const guaranteeSchema = z.object({
  maxError: share,
  certainty: share,
  /** On the raw score, so that the calibrator plays no part. Null if none could be certified. */
  rawThreshold: share.nullable(),
  /** The labelled rows that it was tested on, and the share of them that it accepts. */
  rows: z.int(),
  coverage: share,
});
export type Guarantee = z.infer<typeof guaranteeSchema>;

const scoringSchema = z.object({ calibrator: calibratorSchema.nullable(), guarantee: guaranteeSchema.nullable() });
/** How one raw score becomes a confidence and a decision. */
export type Scoring = z.infer<typeof scoringSchema>;

const modelUsedSchema = z.object({ id: z.string(), servedBy: z.array(z.string()) });

export const conditionsSchema = z.object({
  model: z.string(),
  servedBy: z.array(z.string()),
  panel: z.array(modelUsedSchema).optional(),
  escalate: modelUsedSchema.optional(),
  /** The readers that ran, where the method leaves that to the model's replies. */
  readers: z.array(z.string()),
  answers: z.enum(["own", "given"]),
  promptsVersion: z.int(),
  /** A fingerprint of each of the other things that shape a prompt or a score. One that differed between rows is absent. */
  fingerprints: z.record(z.string(), z.string()),
  /** Where the rows had several system prompts: a fingerprint of each. No other is covered. */
  systemPrompts: z.array(z.string()).optional(),
});
export type Conditions = z.infer<typeof conditionsSchema>;

export const taskSchema = z.object({
  type: z.enum(ANSWER_TYPES),
  choices: z.array(z.object({ label: z.string(), description: z.string().optional() })).optional(),
  scale: z.tuple([z.int(), z.int()]).optional(),
  instruction: z.string().optional(),
  system: z.string().optional(),
  /** With these, `system` is a template. They give the most that each of its slots held in the rows. */
  slots: z
    .record(z.string(), z.object({ characters: z.int(), words: z.int(), sentences: z.int(), lines: z.int() }))
    .optional(),
  fields: z.array(z.string()).optional(),
  schema: z.record(z.string(), z.unknown()).optional(),
});

const profileSchema = scoringSchema.extend({
  format: z.literal("howsure-profile"),
  /** 2 if it has a part that changes scores or decisions, and that an older release would ignore. */
  version: z.literal([1, 2]),
  /** Null, like `task` and `pins`, when it was made from a table of another tool's scores. */
  method: methodSchema.nullable(),
  /** What all the rows had in common. A question that leaves these out gets them from here. */
  task: taskSchema.nullable(),
  /** The conditions under which the calibrator and the guarantee hold. */
  pins: conditionsSchema.nullable(),
  /** The centres of similar rows, and what was learned from labels. The raw score is the one that these give. */
  similar: centresSchema.optional(),
  weights: weightsSchema.optional(),
  /** With a schema: each field on its own. */
  fields: z.record(z.string(), scoringSchema).optional(),
  /** The answers of the model to escalate to share the threshold, and have a calibrator of their own. */
  escalation: scoringSchema.pick({ calibrator: true }).optional(),
  /** How many test rows got each label as their answer, for noticing drift. */
  answers: z.record(z.string(), z.int()).optional(),
  /** Most of its rows had no stated confidence, so its threshold covers such rows too. */
  coversUnstated: z.boolean().optional(),
  /** A short hash of each row that it was made from, parted by spaces, so that an audit can leave those out. */
  tunedOn: z.string().optional(),
  /** The reviewers whose answers it takes as right, where the rows named any. */
  labelledBy: z.array(z.string()).optional(),
  /** A set holds every choice with at least this raw probability. */
  answerSet: z.object({ rate: share, minProbability: share }).optional(),
});

/** A method, a calibrator and a threshold, with what they were measured on. */
export type Profile = z.infer<typeof profileSchema>;

/** A server hands its profile to every request, and need not check it each time. */
const PARSED = new WeakSet<Profile>();

export function parseProfile(value: unknown, what = "The profile"): Profile {
  if (PARSED.has(value as Profile)) return value as Profile;
  const profile = parseStored(profileSchema, value, "howsure-profile", what, 2);
  PARSED.add(profile);
  return profile;
}

/** What decides whether an answer is accepted. */
export interface DecisionRule {
  profile?: Profile;
  /** The user's own, which takes the place of the profile's. Nothing certifies it. */
  threshold?: number;
}
