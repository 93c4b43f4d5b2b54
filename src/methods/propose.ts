import { display } from "../core/json.js";
import { at, sum, uniqueBy } from "../core/lists.js";
import type { Method } from "../core/method.js";
import type { Reply } from "../core/model.js";
import { answersOf, pool, sameAnswer } from "../core/pool.js";
import type { Answer, Choice, Question, Variant } from "../core/question.js";
import type { Evidence, Reading } from "../core/result.js";
import { type Session, startingWith } from "../core/session.js";
import { candidatesIn } from "../read/candidates.js";
import { parseNumber } from "../read/extract-number.js";
import type { Meanings } from "../read/meaning.js";
import { readRound, readTexts } from "../read/readers.js";
import { renderVariant } from "../vary/prompt.js";
import { LABEL_TEMPLATE, OPEN_TEMPLATES } from "../vary/templates.js";
import { makeVariants } from "../vary/variants.js";

export interface Proposal {
  /** With the choices that the variants will show. */
  question: Question;
  /** The weight that stays with choices outside a shortlist, and the share left for those inside. */
  outside?: { chances: Reading; inside: number };
  /** Set when there is nothing left to compare, so the proposal's own readings are the result. */
  settled?: Evidence[];
}

const NONE_OF_THESE: Choice = { label: "None of the other options is right", answer: null };
/** A choice e^-7 times as likely as the best, about a thousandth, can't make the shortlist count. */
const HOPELESS = 7;
const TOKENS_PER_CANDIDATE = 32;

/** How a question gets the choices that its variants show, if not from the user. */
export function proposalKind({ choices }: Question, method: Method) {
  if (choices.length === 0) return method.propose;
  return choices.length > (method.shortlistAbove ?? Infinity) ? "shortlist" : undefined;
}

function scoresLabels(method: Method, session: Session): boolean {
  return method.read === "text" || (method.read !== "vote" && session.model.capabilities?.sharedScoring === true);
}

/** The method that the proposal's own prompts follow. */
function proposingMethod(question: Question, method: Method, session: Session): Method {
  const plain: Method = { ...method, read: "vote", reasoning: false, vary: [], templates: undefined };
  if (question.choices.length === 0) return { ...plain, n: method.candidates };
  const templates = [LABEL_TEMPLATE];
  if (scoresLabels(method, session)) return { ...plain, templates, read: "text", n: 1, softmaxTemperature: 1 };
  return { ...plain, templates, vary: ["rotation"], n: method.shortlist };
}

/** The prompts that ask for the choices. */
export async function proposalVariants(question: Question, method: Method, session: Session): Promise<Variant[]> {
  const proposing = proposingMethod(question, method, session);
  if (proposalKind(question, method) !== "distinct") return makeVariants(question, proposing, session);
  const format =
    `List up to ${method.candidates} possible answers that differ in meaning, the likeliest first. ` +
    `Number them, one on each line, each ${question.type === "number" ? "only a number" : "in as few words as possible"}, with no explanation.`;
  const layout = { text: question.text, choices: [], examples: [], template: at(OPEN_TEMPLATES, 1), format };
  return [renderVariant(question, layout, proposing)];
}

export async function propose(
  question: Question,
  method: Method,
  meanings: Meanings,
  session: Session,
): Promise<Proposal> {
  const kind = proposalKind(question, method);
  if (!kind) return { question };
  const variants = await proposalVariants(question, method, session);
  const evidence =
    kind === "distinct"
      ? await listCandidates(question, at(variants, 0), method, session)
      : await readProposals(question, variants, method, session);
  const proposal =
    kind === "shortlist"
      ? shortlist(question, evidence, method)
      : await contrast(question, evidence, method, meanings, session);
  if (!proposal.settled) {
    for (const { messages, reply, reading } of evidence) {
      const best = pool([reading]).distribution.slice(0, method.shortlist);
      session.steps.push({
        purpose: "propose",
        messages,
        reply:
          reply ?? best.map(({ answer, probability }) => `${display(answer)} ${probability.toFixed(2)}`).join(", "),
      });
    }
  }
  return proposal;
}

async function readProposals(
  question: Question,
  variants: Variant[],
  method: Method,
  session: Session,
): Promise<Evidence[]> {
  const round = {
    question,
    variants,
    offset: 0,
    method: proposingMethod(question, method, session),
    session,
    purpose: "propose",
  };
  return round.method.read === "text" ? readTexts(round, HOPELESS) : (await readRound(round)).evidence;
}

/** The reading lists the candidates with no weight: being listed is no evidence for one. */
async function listCandidates(
  question: Question,
  { messages }: Variant,
  method: Method,
  session: Session,
): Promise<Evidence[]> {
  const start = startingWith(session.model, "1.");
  const maxTokens = method.maxTokens ?? method.candidates * TOKENS_PER_CANDIDATE;
  const completeWhen = String.raw`(?:^|\n)${method.candidates}[.)] .+\n`;
  const replies = await session.generate([{ messages, ...start, temperature: 0, maxTokens, sample: 0, completeWhen }]);
  const reply: Reply = { ...at(replies, 0), text: (start.replyStart ?? "") + at(replies, 0).text };
  const answers = candidatesIn(reply).flatMap((text): Answer[] =>
    question.type === "number" ? [parseNumber(text) ?? []].flat() : [text],
  );
  const problem = reply.finish === "length" ? "cut-off" : reply.finish === "refusal" ? "refusal" : "unreadable";
  const reading = answers.map((answer) => ({ answer, probability: 0 }));
  return [
    {
      question: question.text,
      choices: [],
      messages,
      reply: reply.text,
      reading,
      ...(answers.length === 0 && { problem }),
    },
  ];
}

function shortlist(question: Question, evidence: Evidence[], method: Method): Proposal {
  const { distribution } = pool(evidence.map(({ reading }) => reading));
  const wanted = [
    ...(question.given === undefined ? [] : [question.given]),
    ...distribution.map(({ answer }) => answer),
  ];
  const kept = uniqueBy(wanted, display).slice(0, method.shortlist);
  const isKept = ({ answer }: { answer: Answer | null }) => kept.some((other) => sameAnswer(other, answer));
  if (kept.length < 2) return { question, settled: evidence };
  const inside = sum(distribution.filter(isKept).map(({ probability }) => probability));
  return {
    question: { ...question, choices: question.choices.filter(isKept) },
    outside: { chances: distribution.filter((entry) => !isKept(entry)), inside },
  };
}

async function contrast(
  question: Question,
  evidence: Evidence[],
  method: Method,
  meanings: Meanings,
  session: Session,
): Promise<Proposal> {
  const candidates = question.given === undefined ? [] : [question.given];
  const proposed = answersOf(evidence.flatMap(({ reading }) => reading));
  // With nothing to set against it, a given answer has no evidence either.
  if (proposed.length === 0) return { question, settled: evidence };
  for (const answer of proposed) {
    if (candidates.length === Math.max(method.candidates, question.given === undefined ? 1 : 2)) break;
    const leader = typeof answer === "string" ? await meanings.leaderOf(answer) : answer;
    if (!candidates.includes(leader)) candidates.push(leader);
  }
  if (!method.noneOfThese && candidates.length === 1) {
    session.warn(
      "one-candidate",
      "The model gave one candidate, which would win unopposed, so the none-of-these choice was added.",
    );
  }
  const extra = method.noneOfThese || candidates.length === 1 ? [NONE_OF_THESE] : [];
  const choices = [...candidates.map((answer) => ({ label: display(answer).trim(), answer })), ...extra];
  return { question: { ...question, choices } };
}

/** A reading over a shortlist, as one over all the choices. */
export function widen(reading: Reading, { outside }: Proposal): Reading {
  if (!outside || reading.length === 0) return reading;
  return [
    ...reading.map((entry) => ({ ...entry, probability: entry.probability * outside.inside })),
    ...outside.chances,
  ];
}
