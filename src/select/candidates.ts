import { answerType } from "../answers/table.js";
import { type Session, startingWith } from "../calls/session.js";
import { type GenerateRequest, LIKELY_REPLY } from "../core/model.js";
import type { Propose } from "../core/plan.js";
import type { Answer, Choice, Question, Variant } from "../core/question.js";
import type { Findings, Reading } from "../core/result.js";
import { candidatesIn } from "../parse/candidates.js";
import { answersOf, pool, sameAnswer } from "../pool/mean.js";
import { runPass } from "../read/readers.js";
import { evidenceOf, type Selected } from "../read/round.js";
import { display } from "../util/json.js";
import { at, range, sum, uniqueBy } from "../util/lists.js";
import { renderVariant } from "../vary/render.js";
import { chooseExamples } from "../vary/variants.js";

const TOKENS_PER_CANDIDATE = 32;

export function listingVariant(question: Question, { vary, most }: Propose, session: Session): Variant {
  const { prompts } = session;
  const format = prompts.listCandidates(most, answerType(question).candidates?.form(prompts) ?? "");
  const examples = chooseExamples(question, 0, vary, session);
  const layout = { index: 0, text: question.text, choices: [], examples, template: at(vary.templates, 0), format };
  return renderVariant(question, layout, vary, prompts);
}

/** The reading lists the candidates with no weight, because being listed is no evidence for one. */
export async function listCandidates(question: Question, plan: Propose, session: Session): Promise<Findings> {
  const variant = listingVariant(question, plan, session);
  const { replyStart = "" } = startingWith(session.model, session.prompts.listStart);
  const request: GenerateRequest = {
    purpose: "propose",
    messages: variant.messages,
    ...(replyStart && { replyStart }),
    temperature: 0,
    maxTokens: plan.read.maxTokens ?? plan.most * TOKENS_PER_CANDIDATE,
    sample: 0,
    completeWhen: String.raw`(?:^|\n)${plan.most}[.)] .+\n`,
    [LIKELY_REPLY]: range(plan.most)
      .map((index) => `${index + 1}. ${index}`)
      .join("\n")
      .slice(replyStart.length),
  };
  const { text, finish } = at(await session.generate([request]), 0);
  const reading = candidatesIn({ text: replyStart + text, finish })
    .flatMap((one) => answerType(question).candidates?.parse(one) ?? [])
    .map((answer) => ({ answer, probability: 0 }));
  const problem = finish === "length" ? "cut-off" : finish === "refusal" ? "refusal" : "unreadable";
  const shown = evidenceOf(variant, replyStart + text);
  return { evidence: [{ ...shown, reading, ...(reading.length === 0 && { problem }) }], read: "vote" };
}

/** Turns an open question into a choice between the model's own candidates, one for each meaning. */
export async function contrast(selection: Selected, readings: Reading[], plan: Propose, session: Session) {
  const { question, given, meanings } = selection;
  const candidates = given === undefined ? [] : [given];
  const proposed = answersOf(readings.flat());
  // With nothing to set against it, a given answer has no evidence either.
  if (proposed.length === 0) return undefined;
  const most = Math.max(plan.most, candidates.length + 1);
  for (const answer of proposed) {
    if (candidates.length === most) break;
    const leader = (await answerType(question).unify?.(answer, question, meanings)) ?? answer;
    if (!candidates.includes(leader)) candidates.push(leader);
  }
  const choices: Choice[] = candidates.map((answer) => ({ label: display(answer).trim(), answer }));
  if (!plan.noneOfThese && choices.length === 1) {
    const message = "The model gave one candidate, which would win unopposed, so the none-of-these choice was added.";
    session.warn("one-candidate", message);
  }
  if (plan.noneOfThese || choices.length === 1) choices.push({ label: session.prompts.noneOfThese, answer: null });
  return { ...selection, question: { ...question, type: "choice" as const, choices } };
}

/** Keeps the likeliest choices of a first pass, and a given answer. Undefined if fewer than two are left to compare. */
export async function shortlist(
  selection: Selected,
  readings: Reading[],
  plan: Propose,
  session: Session,
): Promise<Selected | undefined> {
  const { question, given = null } = selection;
  const { distribution } = pool(readings);
  const kept = uniqueBy(answersOf([{ answer: given }, ...distribution]), display).slice(0, plan.most);
  if (kept.length === 1 && distribution.length > 0 && plan.seeksRivals)
    kept.push(...(await rivalsOf(at(kept, 0), question, plan, session)));
  const isKept = ({ answer }: { answer: Answer | null }) => kept.some((other) => sameAnswer(other, answer));
  if (kept.length < 2) return undefined;
  const inside = sum(distribution.filter(isKept).map(({ probability }) => probability));
  return {
    ...selection,
    question: { ...question, choices: question.choices.filter(isKept) },
    outside: { chances: distribution.filter((entry) => !isKept(entry)), inside },
  };
}

/** Votes that all agree name no runner-up, so the model is asked again without the winner, which is then read against those. */
async function rivalsOf(winner: Answer, question: Question, plan: Propose, session: Session): Promise<Answer[]> {
  const choices = question.choices.filter(({ answer }) => answer !== winner);
  const pass = { vary: { ...plan.vary, n: plan.most - 1 }, read: { ...plan.read, recoversAnswers: false } };
  const { evidence } = await runPass({ ...question, choices }, pass, session);
  for (const { messages, reply } of evidence)
    session.ledger.steps.push({ purpose: "runner-up", messages, reply: reply ?? "" });
  const named = answersOf(pool(evidence.map(({ reading }) => reading)).distribution);
  return named.length > 0 ? named : answersOf(choices).slice(0, plan.most - 1);
}
