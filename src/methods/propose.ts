import { display } from "../core/json.js";
import { LETTERS } from "../core/limits.js";
import { at } from "../core/lists.js";
import type { Method } from "../core/method.js";
import { pool } from "../core/pool.js";
import type { Question, Variant } from "../core/question.js";
import type { Session } from "../core/session.js";
import type { Meanings } from "../read/meaning.js";
import { type RoundResult, readRound, readTexts } from "../read/readers.js";
import { renderVariant } from "../vary/prompt.js";
import { CHOICE_TEMPLATES, LABEL_TEMPLATE, OPEN_TEMPLATES } from "../vary/templates.js";
import { chooseExamples, makeVariants } from "../vary/variants.js";
import type { Proposal } from "./proposal.js";
import { contrast, listCandidates } from "./self-contrast.js";
import { shortlist } from "./shortlist.js";

/** A label whose first tokens are e^-4 times as likely as the best whole label, under 2%, is left unscored. */
const HOPELESS = 4;

/** How a question gets the choices that its variants show, if not from the user. */
export function proposalKind({ choices }: Question, method: Method) {
  if (choices.length === 0) return method.propose;
  return choices.length > (method.shortlistAbove ?? Infinity) ? "shortlist" : undefined;
}

function scoresLabels(method: Method, session: Session): boolean {
  const wantsLetters = method.read === "letters" || method.read === "auto";
  return method.read === "text" || (wantsLetters && session.model.capabilities?.sharedScoring === true);
}

/** A user's template may hold the rules of the task, so a proposal follows it too. A profile lists the built-in ones. */
function ownTemplates({ templates = [] }: Method): string[] | undefined {
  const own = templates.filter((template) => !CHOICE_TEMPLATES.includes(template));
  return own.length > 0 ? own : undefined;
}

/** The method that the proposal's own prompts follow. */
function proposingMethod(question: Question, method: Method, session: Session): Method {
  const plain: Method = { ...method, read: "vote", reasoning: false, vary: [], templates: ownTemplates(method) };
  if (question.choices.length === 0) return { ...plain, n: method.candidates };
  const templates = plain.templates ?? [LABEL_TEMPLATE];
  if (scoresLabels(method, session)) return { ...plain, templates, read: "text", n: 1, softmaxTemperature: 1 };
  const canRead = typeof method.read === "function" || question.choices.length <= LETTERS.length;
  // Votes that all agree are the result, so there are as many as were asked for.
  const n = Math.max(method.shortlist, method.n === "balanced" ? 0 : method.n);
  return { ...plain, templates, vary: ["rotation"], n, read: canRead ? method.read : "vote" };
}

/** The prompts that ask for the choices. */
export async function proposalVariants(question: Question, method: Method, session: Session): Promise<Variant[]> {
  const proposing = proposingMethod(question, method, session);
  if (proposalKind(question, method) !== "distinct") return makeVariants(question, proposing, session);
  const format =
    `List up to ${method.candidates} possible answers that differ in meaning, the likeliest first. ` +
    `Number them, one on each line, each ${question.type === "number" ? "only a number" : "in as few words as possible"}, with no explanation.`;
  const examples = chooseExamples(question, 0, proposing, session);
  const template = proposing.templates?.[0] ?? at(OPEN_TEMPLATES, 1);
  const layout = { text: question.text, choices: [], examples, template, format };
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
  const { evidence, read }: RoundResult =
    kind === "distinct"
      ? { evidence: await listCandidates(question, at(variants, 0), method, session), read: "vote" }
      : await readProposals(question, variants, method, session);
  const proposal =
    kind === "shortlist"
      ? shortlist(question, evidence, method)
      : await contrast(question, evidence, method, meanings, session);
  if (!proposal) return { question, settled: { evidence, read } };
  for (const { messages, reply, reading } of evidence) {
    const best = pool([reading]).distribution.slice(0, method.shortlist);
    session.steps.push({
      purpose: "propose",
      messages,
      reply: reply ?? best.map(({ answer, probability }) => `${display(answer)} ${probability.toFixed(2)}`).join(", "),
    });
  }
  return proposal;
}

async function readProposals(
  question: Question,
  variants: Variant[],
  method: Method,
  session: Session,
): Promise<RoundResult> {
  const round = {
    question,
    variants,
    offset: 0,
    method: proposingMethod(question, method, session),
    session,
    purpose: "propose",
  };
  return round.method.read === "text" ? { evidence: await readTexts(round, HOPELESS), read: "text" } : readRound(round);
}
