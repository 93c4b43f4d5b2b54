import { at } from "../core/lists.js";
import type { Method } from "../core/method.js";
import type { READERS } from "../core/names.js";
import type { Pass } from "../core/plan.js";
import type { Question } from "../core/question.js";
import type { Evidence, Findings } from "../core/result.js";
import type { Session } from "../core/session.js";
import { makeVariants } from "../vary/variants.js";
import { customReader } from "./custom.js";
import { LETTER_READER } from "./letters.js";
import type { Reader } from "./round.js";
import { TEXT_READER } from "./texts.js";
import { VOTE_READER } from "./votes.js";

const TABLE: Record<(typeof READERS)[number], Reader> = {
  auto: LETTER_READER,
  letters: LETTER_READER,
  text: TEXT_READER,
  vote: VOTE_READER,
};

export function readerFor(read: Method["read"]): Reader {
  return typeof read === "function" ? customReader(read) : TABLE[read];
}

/** Varies the question and reads every variant. It serves the small passes that prepare or check the main one. */
export async function runPass(question: Question, { vary, read: plan }: Pass, session: Session): Promise<Findings> {
  const variants = await makeVariants(question, vary, session);
  return readerFor(plan.reader).read({ question, variants, offset: 0, plan, session });
}

/** A pass of one prompt, which the result lists among its steps under this name. */
export async function runStep(name: string, question: Question, pass: Pass, session: Session): Promise<Evidence> {
  const only = at((await runPass(question, pass, session)).evidence, 0);
  session.steps.push({ purpose: name, messages: only.messages, reply: only.reply ?? "" });
  return only;
}
