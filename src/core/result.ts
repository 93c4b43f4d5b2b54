import type { Json } from "../util/json.js";
import type { Method } from "./method.js";
import type { Message, Warning } from "./model.js";
import { addCost } from "./price.js";
import type { Answer } from "./question.js";
import type { Usage } from "./usage.js";

export type { Usage };

export interface Chance<T = Answer> {
  answer: T;
  probability: number;
}

/**
 * One variant's distribution over the answers. What it lacks of 1 went to no answer, and an `answer` of null
 * is the choice that rejects every candidate.
 */
export type Reading = (Chance<Answer | null> & { logLikelihood?: number })[];

export interface Evidence {
  /** Which model was asked, where there are several. */
  model?: string;
  question: string;
  /** In the order shown. */
  choices: string[];
  messages: Message[];
  /** Null where the model was scored and wrote nothing. */
  reply: string | null;
  reading: Reading;
  /** Where tools were offered: the names of those that the reply called. Absent if it was cut off or refused. */
  called?: string[];
  /** Why the reading is empty. */
  problem?: "cut-off" | "refusal" | "unreadable" | "tool-call";
  /** The share of the next token's probability that the letters held. */
  letterMass?: number;
  /** With the stated reader: the confidence that the reply gave, or why there is none. */
  stated?: number | "missing" | "unreadable";
  /** The unit that the reply gave its number. */
  unit?: string;
  /** With the stated reader: the reply's length, with any hidden reasoning. */
  outputTokens?: number;
  /** Of the whole reply, for the entropy baselines. */
  likelihood?: { log: number; tokens: number };
}

/** All that the model's calls showed. The later stages work from this alone. */
export interface Findings {
  evidence: Evidence[];
  /** The reader that really ran. */
  read: Method["read"];
  /** For a baseline: the answer that it scores, and the model's own rating or probability of that answer. */
  answer?: Answer | null;
  rating?: number;
  /** For a long answer: its claims, and how many of the sources bear all of them out. */
  checked?: { claims: Claim[]; agreed: number };
}

/** A call other than a variant's, such as a rewrite, a proposal or a judgement. */
export interface Step {
  purpose: string;
  /** Which model was asked, where there are several. */
  model?: string;
  messages: Message[];
  reply: string;
}

export type Decision = "accept" | "review";

/** A place in a text: `text.slice(start, end)`. */
export interface Span {
  start: number;
  end: number;
}

/** One sentence of a long answer, with its place in that answer. */
export interface Claim extends Span {
  text: string;
  confidence: number;
  /** "conflicting" when one passage supports it and another contradicts it. */
  verdict: "supported" | "contradicted" | "not-mentioned" | "conflicting";
  /** The passage of the context that the verdict rests on. Null if none does, or if there is no context. */
  source: Span | null;
  /** For a conflict, the passage that contradicts it. */
  conflict?: Span;
}

export interface FieldResult {
  answer: Json;
  confidence: number;
  /** The confidence before calibration, when a profile calibrated it. */
  rawConfidence?: number;
  decision?: Decision;
  certified?: boolean;
  /** False where `fields` leaves it out. It then has no part in the answer's confidence, and no decision. */
  counts?: false;
  /** Where the value stands in the context. Null if it isn't there, and absent if that can't be checked. */
  source?: Span | null;
  /** Up to three values that other variants gave it, the commonest first. Absent where there were none. */
  others?: Json[];
}

/** What results, traces and profiles give as the model where the rows brought their own answers, and none was asked. */
export const UNASKED = "none";

export interface ModelUsed {
  id: string;
  /** The names that the server gave to the model that answered. */
  servedBy: string[];
}

export interface Result<T = Answer> {
  /** Null if there was none. */
  answer: T | null;
  confidence: number;
  /** A "rank" orders answers but is no probability. */
  scale: "raw" | "calibrated" | "rank";
  rawConfidence?: number;
  /** Where similar rows or learned weights had a part: the answer and the score without them. */
  plain?: { answer: Answer | null; confidence: number };
  /** How much similar rows can tell on such rows, and the share of their support that goes to this answer. */
  similar?: { strength: number; support: number | null };
  decision?: Decision;
  /** Whether a guarantee stands behind the decision. */
  certified?: boolean;
  /** The answers that can't be ruled out. */
  answerSet?: Answer[];
  /** How many variants put this answer first. */
  agreed: number;
  /** The share of the pool that gave no answer. */
  unanswered: number;
  /** The share that rejected every candidate. */
  noneOfThese: number;
  /** The variance, across the readings, of the answer's probability. */
  ambiguity: number;
  stoppedEarly: boolean;
  /** With a model to escalate to: whether this is its answer. */
  escalated?: boolean;
  /** A reply was asked for its confidence, and gave none that could be read. No profile accepts such a result. */
  confidenceUnread?: boolean;
  /** Highest first. */
  distribution: Chance[];
  /** The unit that the replies gave a number, if any did. */
  unit?: string;
  /** On a scale: the mean of the ratings, weighted by `distribution`. Null if there was none. */
  mean?: number | null;
  /** With a schema: each field, by its path. With several labels: whether each applies. */
  fields?: Record<string, FieldResult>;
  /** With `claims`: each claim of the answer, in order. It is empty if there was nothing to check. */
  claims?: Claim[];
  evidence: Evidence[];
  steps: Step[];
  /** The method as it ran, with the real number of variants and the real reader. */
  method: Method & { n: number };
  model: ModelUsed & { panel?: ModelUsed[]; escalate?: ModelUsed };
  usage: Usage;
  warnings: Warning[];
}

/** A result without its prompts and replies, for files and HTTP replies. */
export type BriefResult = Omit<Result, "evidence" | "steps">;

export function brief({ evidence: _, steps: __, ...rest }: Result): BriefResult {
  return rest;
}

export function noUsage(): Usage {
  return { calls: 0, cachedCalls: 0, inputTokens: 0, reusedInputTokens: 0, outputTokens: 0, cost: 0 };
}

export function addUsage(total: Usage, more: Partial<Usage>): void {
  for (const key of ["calls", "cachedCalls", "inputTokens", "reusedInputTokens", "outputTokens"] as const)
    total[key] += more[key] ?? 0;
  if (more.cacheWriteTokens) total.cacheWriteTokens = (total.cacheWriteTokens ?? 0) + more.cacheWriteTokens;
  total.cost = addCost(total.cost, more.cost);
}

/** `items[2].price` as `items[].price`: the same field of any item. */
export function fieldKind(path: string): string {
  return path.replace(/\[\d+\]/g, "[]");
}
