import type { Method } from "./method.js";
import type { Purpose } from "./model.js";
import type { Answer } from "./question.js";

/** A method as it applies to one question. Each stage gets its own record, which holds only what that stage uses. */
export interface Plan extends Pass {
  select: SelectPlan;
  pool: PoolPlan;
  /** How labelled rows of free text are graded, unless the user says. */
  grade: "alias" | "rouge";
}

/** One set of prompts and the way to read them. Besides the main pass, a plan may have some that prepare or check it. */
export interface Pass {
  vary: VaryPlan;
  read: ReadPlan;
}

export interface SelectPlan {
  /** An answer that the user already has. It is always among the candidates. */
  given?: Answer;
  /** Which pairs of free-text answers a judge compares. */
  group: Method["group"];
  /** Whether an entailment model must find that each of two answers implies the other, as in the papers. */
  bothWays?: true;
  /** Asks for the answer that a baseline scores. */
  greedy?: Pass;
  /** Asks for the choices that the main pass will show, and keeps the `most` likeliest. */
  propose?: Pass & {
    kind: "shortlist" | "distinct" | "sampled";
    most: number;
    noneOfThese?: boolean;
    seeksRivals?: boolean;
  };
}

export type Propose = NonNullable<SelectPlan["propose"]>;

export interface VaryPlan extends Pick<Method, "n" | "vary" | "templateCount" | "shots"> {
  templates: string[];
  /** Absent when the question's words stay as they are. */
  wording?: WordingPlan;
  /** Whether choices such as "none of the above" keep their meaning in every order. */
  keepsReferences: boolean;
  lettered: boolean;
  reasoning: boolean;
  /** Whether a reply must also state its confidence. */
  stated: boolean;
  /** Whether reading usually ends after one variant. */
  stopsAtOne?: boolean;
  /** How many models the variants are dealt among. */
  members: number;
}

export interface WordingPlan
  extends Pick<Method, "protect" | "englishOnly" | "magnitude">,
    Partial<Pick<Method, "operations" | "policies" | "language">> {
  /** How often an edit is drawn again when it repeats an earlier variant. */
  redraws: number;
  /** Whether a model rewrites the question. */
  rewrites: boolean;
  /** Replies are not sampled, so variants that failed to change would agree whatever the answer. */
  mustDiffer: boolean;
}

export interface ReadPlan extends Pick<Method, "temperature" | "softmaxTemperature" | "reasoning" | "maxTokens"> {
  /** "whole" takes each reply as one long answer. */
  reader: Method["read"] | "whole";
  purpose: Purpose;
  /**
   * Asks again for a missing answer, counts a choice's word as its letter, and trusts letters less where they hold
   * little. Published methods and older profiles do none of that.
   */
  recoversAnswers: boolean;
  /** For the text reader, as in a `ScoreRequest`. */
  scoring?: { end: boolean; skipBelow?: number };
  /** Whether the pooling prefers to have the likelihood of each whole reply, needs it, or rests on it alone. */
  likelihoods?: "wanted" | "needed" | "alone";
  /** The last calls: a baseline's model rates the answer itself, or a judge checks its claims. */
  check?: { kind: "stated" | "claims" } | ({ kind: "p-true" } & Pass);
  /** Another plan can run if the model has no log-probabilities, so the reader then gives up. */
  hasFallback?: boolean;
  /** With `threshold`, reading stops once that threshold's decision is settled. */
  stop?: Exclude<Method["stop"], "decided"> | { threshold: number };
}

export interface PoolPlan {
  kind: Method["pool"];
  /** The answer to rate, in place of the one with the most weight. */
  given?: Answer;
  /** When the model rejects every candidate, the confidence is that of the rejection, and not 0. */
  ratesRejection?: boolean;
  /** The power that the mean is raised to. */
  sharpen?: number;
  /** A field whose value is not in the source gets a confidence of 0. */
  sourced?: true;
}
