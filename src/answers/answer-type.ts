import type { Session } from "../calls/session.js";
import type { Meanings } from "../compare/meaning.js";
import type { TextMetric } from "../compare/metric.js";
import type { Reply } from "../core/model.js";
import type { PoolPlan } from "../core/plan.js";
import type { Answer, Choice, Question } from "../core/question.js";
import type { Chance, Reading, Result } from "../core/result.js";
import type { Shown } from "../parse/choice.js";
import type { Score } from "../pool/mean.js";
import type { Prompts } from "../prompts/versions.js";
import type { Json } from "../util/json.js";
/** Everything that differs between the kinds of answer: how to ask for one, parse it, compare two and grade one. */
export interface AnswerType {
  /** The part of a question that implies this type, and that it can't do without. */
  needs?: "choices" | "schema" | "scale";
  /** The choices of a type that always has the same ones. */
  choices?: Choice[];

  /** Its built-in templates. By default, those for a question with or without choices. */
  templates?(prompts: Prompts): string[];
  /** Its choices are ratings, which a prompt doesn't list and a reply gives as they are. */
  hidesChoices?: boolean;
  /** False where no single token can give the answer, so that methods that read letters count votes. */
  fitsOneToken?(question: Question): boolean;
  /** An example's answer, where that is not simply one choice or one value. */
  show?(answer: Answer, choices: Choice[], lettered: boolean): string;
  /** The line of a prompt that says how to reply. */
  format(asking: Asking): string;
  /** For an open question: how to ask for a list of candidates, and how to parse one of them. */
  candidates?: { form(prompts: Prompts): string; parse(text: string): Answer | null };

  /** Undefined if the reply holds no answer, since null is the choice that rejects every candidate. */
  fromReply(text: string, variant: Shown, question: Question): Answer | null | undefined;
  /** The unit of the answer that a text gives, for a type whose answers have one. */
  unitIn?(text: string, question: Question, input?: string): string | undefined;
  /** The answer of a reply that calls tools. Where this is absent, such a reply gives none. */
  fromCalls?(calls: NonNullable<Reply["toolCalls"]>): Answer | undefined;
  /** An answer as a user wrote it. Where it is none, the error says that it is not `expected`. */
  fromUser(value: Json, choices: Choice[]): Answer | null | undefined;
  expected: string;

  /** Gives answers that mean the same one form, so that they pool together. Null if it is no answer after all. */
  unify?(answer: Answer, question: Question, meanings: Meanings): Answer | null | Promise<Answer | null>;
  /** Whether two unified answers are the same, for a type whose equal answers can still differ in form. */
  same?(a: Json, b: Json): boolean;
  /** Pools answers that have parts, in place of the mean of the readings. */
  pool?(readings: Reading[], question: Question, plan: PoolPlan): Promise<Score>;

  /** What its results have besides the usual fields. */
  extras?(distribution: Chance[]): Pick<Result, "mean">;

  /** The name of the rule that grades it. Free text has several, and the user chooses. */
  grading?: string;
  isRight(answer: Answer, grading: Grading): boolean | Promise<boolean>;
  gradeFields?(
    result: Pick<Result, "answer" | "fields">,
    grading: Grading,
  ): Record<string, { confidence: number; correct: boolean }> | undefined;
}

export interface Asking {
  question: Question;
  lettered: boolean;
  reasoning: boolean;
  stated: boolean;
  prompts: Prompts;
}

/** A labelled row's right answers, in the form that the question's own answers take, and the rule to grade by. */
export interface Grading {
  right: Answer[];
  wrong: string[];
  /** For numbers: the unit that each right answer names, and the unit of the answer to grade. */
  rightUnits?: (string | undefined)[];
  unit?: string;
  rule: string;
  /** For free text, where the rule is a learned metric. */
  metric?: TextMetric;
  question: Question;
  session: Session;
}

/** The usual line on how to reply, for an answer that fits on one line. */
export function replyWith(form: string, { reasoning, stated, prompts }: Asking): string {
  if (stated) return reasoning ? prompts.reasonedStated(form) : prompts.shortStated(form);
  return reasoning ? prompts.reasonedReply(form) : prompts.shortReply(form);
}
