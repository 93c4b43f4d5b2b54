import type { Session } from "../calls/session.js";
import { Meanings } from "../compare/meaning.js";
import type { Plan, SelectPlan } from "../core/plan.js";
import type { Question, Variant } from "../core/question.js";
import { pool } from "../pool/mean.js";
import { unify } from "../read/read.js";
import { runPass, runStep } from "../read/readers.js";
import type { Selected } from "../read/round.js";
import { display } from "../util/json.js";
import { makeVariants } from "../vary/variants.js";
import { contrast, listCandidates, listingVariant, shortlist } from "./candidates.js";
/** The select stage: it settles which answers the variants will choose among. */
export async function select(question: Question, plan: SelectPlan, session: Session): Promise<Selected> {
  const { given, propose } = plan;
  const meanings = new Meanings(question, plan, session);
  const selection: Selected = { question, meanings, given };
  if (plan.greedy) {
    // It comes before the samples so that it leads its group. A judge's mistake then can't swap it for a sample's answer.
    const { reading, likelihood } = await runStep("greedy answer", question, plan.greedy, session);
    selection.greedy = (await unify(reading, question, meanings))[0]?.answer ?? null;
    selection.greedyChance = likelihood && Math.exp(likelihood.log);
  }
  if (!propose) return selection;
  const found = await (propose.kind === "distinct" ? listCandidates : runPass)(question, propose, session);
  const readings = found.evidence.map(({ reading }) => reading);
  const narrowed =
    propose.kind === "shortlist"
      ? await shortlist(selection, readings, propose, session)
      : await contrast(selection, readings, propose, session);
  if (!narrowed) return { ...selection, settled: found };
  for (const { messages, reply, reading } of found.evidence) {
    const best = pool([reading]).distribution.slice(0, propose.most);
    const scores = best.map(({ answer, probability }) => `${display(answer)} ${probability.toFixed(2)}`);
    session.ledger.steps.push({ purpose: "propose", messages, reply: reply ?? scores.join(", ") });
  }
  return narrowed;
}

/** The first prompts that a plan sends, other than a baseline's greedy one. */
export async function firstVariants(question: Question, { select, vary }: Plan, session: Session): Promise<Variant[]> {
  if (select.propose?.kind === "distinct") return [listingVariant(question, select.propose, session)];
  return makeVariants(question, select.propose?.vary ?? vary, session);
}
