import type { Method } from "../core/method.js";
import type { Question, Variant } from "../core/question.js";
import type { Session } from "../core/session.js";

/** Some of a question's variants, to be read together. */
export interface Round {
  question: Question;
  variants: Variant[];
  /** How many variants came before these. */
  offset: number;
  method: Method;
  session: Session;
  /** Keeps these samples apart from other rounds of the same question. */
  purpose?: string;
}

/** What the evidence says of a variant before it is read. */
export function evidenceOf({ question, choices, messages }: Variant, reply: string | null) {
  return { question, choices: choices.map(({ label }) => label), messages, reply };
}
