import type { Session } from "../calls/session.js";
import type { READERS } from "../core/names.js";
import type { Pass, ReadPlan } from "../core/plan.js";
import type { Question } from "../core/question.js";
import type { Evidence, Findings } from "../core/result.js";
import { allFinished } from "../util/async.js";
import { at, groupBy } from "../util/lists.js";
import { makeVariants } from "../vary/variants.js";
import { customReader } from "./custom.js";
import { LETTER_READER } from "./letters.js";
import { WHOLE_READER } from "./long-answers.js";
import type { Reader, Round } from "./round.js";
import { STATED_READER } from "./stated.js";
import { TEXT_READER } from "./texts.js";
import { VOTE_READER } from "./votes.js";

const TABLE: Record<(typeof READERS)[number] | "whole", Reader> = {
  auto: LETTER_READER,
  letters: LETTER_READER,
  text: TEXT_READER,
  vote: VOTE_READER,
  stated: STATED_READER,
  whole: WHOLE_READER,
};

export function readerFor(read: ReadPlan["reader"]): Reader {
  return typeof read === "function" ? customReader(read) : TABLE[read];
}

/** Deals the variants among the panel's members in turn. If any member fails, the round fails. */
export async function readRound(round: Round): Promise<Findings> {
  const { variants, plan, session } = round;
  const reader = readerFor(plan.reader);
  if (session.members.length === 1) return reader.read(round);
  const hands = [...groupBy(variants, ({ index }) => index % session.members.length)];
  const evidence: Evidence[] = [];
  const readers = await allFinished(
    hands.map(async ([member, hand]) => {
      const model = at(session.members, member);
      const found = await reader.read({ ...round, variants: hand, session: session.on(model) });
      for (const [place, entry] of found.evidence.entries())
        evidence[variants.indexOf(at(hand, place))] = { model: model.id, ...entry };
      return found.read;
    }),
  );
  return { evidence, read: readers.includes("vote") ? "vote" : at(readers, 0) };
}

/** Varies the question and reads every variant. It serves the small passes that prepare or check the main one. */
export async function runPass(question: Question, { vary, read: plan }: Pass, session: Session): Promise<Findings> {
  const variants = await makeVariants(question, vary, session);
  const { evidence, read } = await readRound({ question, variants, plan, session });
  return { evidence: readerFor(plan.reader).finish?.(evidence, session) ?? evidence, read };
}

/** A pass of one prompt, which the result lists among its steps under this name. */
export async function runStep(name: string, question: Question, pass: Pass, session: Session): Promise<Evidence> {
  const only = at((await runPass(question, pass, session)).evidence, 0);
  session.ledger.steps.push({ purpose: name, messages: only.messages, reply: only.reply ?? "" });
  return only;
}
